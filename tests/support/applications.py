"""Applications that say nothing of their judges: a simulated one as spans, and captured ones as requests."""

import gzip
import json
import random
from pathlib import Path
from typing import NamedTuple

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from auditor.core.spans import Span
from tests.shared_data import SHARED
from tests.support.inputs import NOW, found

CAPTURED = SHARED / "cases" / "apps"
JSON, PROTOBUF = "application/json", "application/x-protobuf"
# No list of words knows these, so only what the application does next can tell.
AGAIN, ONWARD = "zorp", "blick"


def call(trace, place, agent, text, response=None, model="gpt-4o"):
    """A model call under the root span of trace number `trace`."""
    output = [{"role": "assistant", "parts": [{"type": "text", "content": text}]}]
    said = {"operation.name": "chat", "agent.name": agent, "request.model": model, "response.id": response}
    attributes = {f"gen_ai.{key}": value for key, value in said.items() if value}
    trace_id, start = f"{trace:032x}", NOW + trace * 10**6 + place * 1000
    return Span(
        trace=trace_id,
        main_trace=trace_id,
        id=f"{place:016x}",
        parent="f" * 16,
        name="chat",
        start=start,
        end=start + 900,
        response_id=response,
        attributes=attributes | {"gen_ai.output.messages": json.dumps(output)},
        resource={"service.name": "bot"},
    )


def run(trace, fails, judge="second_look", words=(AGAIN, ONWARD)):
    """The writer drafts again after each of `fails` failed checks. The root span comes last."""
    spans = []
    for attempt in range(fails + 1):
        answer = json.dumps({"mark": words[attempt == fails]})
        for place, agent, text in (1, "writer", f"Draft {attempt} of reply {trace}."), (2, judge, answer):
            spans.append(call(trace, 2 * attempt + place, agent, text, f"r-{trace}-{attempt}-{place}"))
    first = spans[0]
    place = {"trace": first.trace, "main_trace": first.main_trace, "resource": first.resource}
    return [*spans, Span(**place, id="f" * 16, name="ticket", start=first.start - 10, end=spans[-1].end + 10)]


def runs(numbers, **options):
    return [span for number in numbers for span in run(number, number % 3, **options)]


def echo(span, trace):
    """The model client's own report of a call, in a trace of its own."""
    trace_id = f"{trace:032x}"
    attributes = {key: value for key, value in span.attributes.items() if key != "gen_ai.agent.name"}
    return Span(
        trace=trace_id,
        main_trace=trace_id,
        id="e" * 16,
        name="messages.create",
        start=span.start + 10,
        end=span.end - 10,
        response_id=span.response_id,
        attributes=attributes,
        resource=span.resource,
    )


def as_request(spans):
    request = ExportTraceServiceRequest()
    group = request.resource_spans.add()
    group.resource.attributes.add(key="service.name").value.string_value = "bot"
    scope = group.scope_spans.add()
    for span in spans:
        added = scope.spans.add(
            trace_id=bytes.fromhex(span.trace),
            span_id=bytes.fromhex(span.id),
            parent_span_id=bytes.fromhex(span.parent or ""),
            name=span.name,
            start_time_unix_nano=span.start * 1000,
            end_time_unix_nano=span.end * 1000,
        )
        for key, value in span.attributes.items():
            added.attributes.add(key=key).value.string_value = value
    return Request("/v1/traces", request.SerializeToString(), PROTOBUF)


class Request(NamedTuple):
    path: str
    body: bytes
    media_type: str


def captured_folders():
    folders = sorted(CAPTURED.glob("*/"))
    absent = pytest.param(None, marks=pytest.mark.skip(f"there is no {CAPTURED}; set AUDITOR_TEST_DATA"))
    return [pytest.param(folder, id=folder.name) for folder in folders] or [absent]


def captured_requests(folder: Path):
    for file in sorted(folder.glob("*.gz")):
        body, path = gzip.decompress(file.read_bytes()), "/v1/traces"
        if "scores" in file.name:
            path = "/api/public/ingestion" if "batch" in json.loads(body) else "/api/public/scores"
        yield Request(path, body, JSON if ".json" in file.name else PROTOBUF)


def scattered(requests, count, seed):
    """The same spans, dealt at random into `count` requests for each, in a random order."""
    rng, dealt = random.Random(seed), []
    for request in requests:
        if request.media_type == JSON and request.path != "/v1/traces":
            dealt.append(request)
        else:
            dealt += (request._replace(body=body) for body in _deal(request, count, rng.random()))
    rng.shuffle(dealt)
    return dealt


def _deal(request, count, seed):
    for share in range(count):
        rng = random.Random(seed)
        if request.media_type == JSON:
            whole = json.loads(request.body)
            lists = [scope["spans"] for group in whole["resourceSpans"] for scope in group["scopeSpans"]]
        else:
            whole = ExportTraceServiceRequest.FromString(request.body)
            lists = [scope.spans for group in whole.resource_spans for scope in group.scope_spans]
        for spans in lists:
            for place in reversed(range(len(spans))):
                if rng.randrange(count) != share:
                    del spans[place]
        yield json.dumps(whole).encode() if request.media_type == JSON else whole.SerializeToString()


def summary(document):
    """What a captured application's `truth.json` counts."""
    (point,) = document["points"].values()
    coverage, repair = point["coverage"], point.get("repair", {})
    return {
        "verdicts": (coverage["passed"], coverage["failed"], coverage["unread"]),
        "loops": (repair.get("loops", 0), repair.get("classes", {}).get("converged", 0)),
        "shared-model": bool(found(document, "shared-model")),
        "self-grading": bool(found(document, "self-grading")) and not found(document, "shared-model"),
    }


def truth_of(folder):
    truth = json.loads((folder / "truth.json").read_text())
    verdicts, loops, can_tell = truth["verdicts"], truth["loops"], not truth.get("cannot_tell")
    return {
        "verdicts": tuple(verdicts.get(name, 0) * can_tell for name in ("pass", "fail", "unreadable")),
        "loops": (loops["total"] * can_tell, loops["converged"] * can_tell),
        "shared-model": folder.name.endswith("-shared") and can_tell,
        "self-grading": False,
    }
