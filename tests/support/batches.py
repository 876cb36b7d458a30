"""One trace as one request, in each of the three forms that are safe to send again."""

import hashlib
from typing import NamedTuple

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.inputs import event, shared_pair


class Batch(NamedTuple):
    path: str
    options: dict
    trace: str
    # Of the events that it must leave in the store.
    kinds: list[str]
    ids: tuple[str, ...] = ()

    def send(self, api):
        return api.post(self.path, **self.options)


def with_ids(point, number, second):
    """A repair loop."""
    place = {"point": point, "trace": f"{point}-{number}", "time": second}
    events = [
        *shared_pair(**place),
        event("verdict", "examiner", "gpt-4o", verdict=number % 3 > 0, **place),
        event("end", outcome="finished", **place),
    ]
    events = [one | {"id": f"{place['trace']}-{seq}", "seq": seq} for seq, one in enumerate(events)]
    kinds, ids = [one["kind"] for one in events], tuple(one["id"] for one in events)
    return Batch("/api/v1/events", {"json": events}, place["trace"], kinds, ids)


def with_key(point, number, second):
    """A panel's votes, and two identical tool calls that are both real."""
    place = {"point": point, "trace": f"{point}-{number}", "time": second}
    events = [
        *[event("tool", "agent", "gpt-4o", tool="search", **place)] * 2,
        *(
            event("verdict", f"judge-{judge}", "gpt-4o", verdict=number % judge > 0, truth=True, **place)
            for judge in (2, 3, 4)
        ),
        event("end", outcome="finished", **place),
    ]
    options = {"json": events, "headers": {"Idempotency-Key": place["trace"]}}
    return Batch("/api/v1/events", options, place["trace"], [one["kind"] for one in events])


def as_spans(point, number, second):
    """A draft and its repair."""
    trace, request = hashlib.sha256(f"{point}-{number}".encode()).digest()[:16], ExportTraceServiceRequest()
    resource = request.resource_spans.add()
    resource.resource.attributes.add(key="service.name").value.string_value = point
    spans = resource.scope_spans.add().spans
    for step, agent in enumerate(("writer", "fixer"), 1):
        start = second * 10**9 + step * 10**6
        span = spans.add(trace_id=trace, span_id=step.to_bytes(8), name=agent)
        span.start_time_unix_nano, span.end_time_unix_nano = start, start + 10**5
        said = {"operation.name": "chat", "agent.name": agent, "request.model": "gpt-4o"}
        for name, value in said.items():
            span.attributes.add(key=f"gen_ai.{name}").value.string_value = value
    options = {"data": request.SerializeToString(), "headers": {"Content-Type": "application/x-protobuf"}}
    return Batch("/v1/traces", options, trace.hex(), ["output", "repair"])


FORMS = (with_ids, with_key, as_spans)
