import gzip
import json
from itertools import permutations
from unittest.mock import ANY

import pytest
from django.db import OperationalError
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)

from auditor.audits import shares
from auditor.store import spans as span_store
from auditor.store.models import StoredEvent, StoredSpan
from auditor.store.results import result_document
from tests.shared_data import SAMPLES
from tests.support.inputs import found
from tests.support.stored import configure, run_jobs

CAPTURES = SAMPLES / "otlp"
PROTOBUF = "application/x-protobuf"


def requests_of(capture):
    for line in (CAPTURES / capture / "requests.jsonl").read_text().splitlines():
        request = json.loads(line)
        headers = {name.lower(): value for name, value in request["headers"].items()}
        options = {
            "content_type": headers["content-type"],
            "headers": {"Content-Encoding": headers.get("content-encoding", "")},
        }
        yield request["path"], (CAPTURES / capture / request["file"]).read_bytes(), options


def replay(api, requests):
    for path, body, options in requests:
        assert api.post(path, body, **options).status_code == 200
        run_jobs()


def reads_right(project):
    document = result_document(project)
    (finding,) = found(document, "shared-model")
    repair = document["points"]["support-bot"]["repair"]
    return (finding["components"], repair["loops"], repair["classes"]["converged"]) == (
        ["judge", "repairer"],
        1,
        1,
    )


def batch(*spans):
    request = ExportTraceServiceRequest()
    scope = request.resource_spans.add().scope_spans.add()
    for trace, span in spans:
        added = scope.spans.add(trace_id=trace, span_id=span, name="chat\0", start_time_unix_nano=10**18)
        added.attributes.add(key="gen_ai.operation.name").value.string_value = "chat"
        added.attributes.add(key="gen_ai.request.model").value.string_value = "gpt-4o"
    return request.SerializeToString()


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("capture", sorted(folder.name for folder in CAPTURES.iterdir()))
def test_each_capture_reads_right_in_either_order_and_twice(api, project, capture, step):
    requests = list(requests_of(capture))[::step]
    replay(api, requests)
    status = api.get("/api/v1/status").json()
    replay(api, requests)
    assert reads_right(project)
    assert api.get("/api/v1/status").json() == status | {"analysed_through": ANY}
    assert status["spans"] == (13 if capture == "openinference-py" else 11)


def test_every_order_of_the_span_batches_gives_the_same_events(api, project):
    requests = list(requests_of("otel-py-latest"))
    logs, traces = ([one for one in requests if one[0] == f"/v1/{signal}"] for signal in ("logs", "traces"))
    results = set()
    for order in permutations(traces):
        StoredSpan.objects.all().delete()
        replay(api, [order[0], logs[1], order[1], logs[0], order[2]])
        results.add(frozenset(StoredEvent.objects.values_list("event_id", flat=True)))
    assert len(results) == 1
    assert reads_right(project)


def test_a_bad_span_is_a_partial_success_and_one_id_in_two_traces_is_two_spans(api):
    response = api.post(
        "/v1/traces", batch((b"a" * 16, b"s" * 8), (b"short", b"s" * 8), (b"b" * 16, b"s" * 8)), PROTOBUF
    )
    partial = ExportTraceServiceResponse.FromString(response.content).partial_success
    assert (response.status_code, partial.rejected_spans, "number 2" in partial.error_message) == (
        200,
        1,
        True,
    )
    assert api.get("/api/v1/status").json()["spans"] == 2


@pytest.mark.parametrize(("media_type", "answer"), [(PROTOBUF, b""), ("application/json", b"{}")])
def test_an_empty_request_succeeds_in_its_own_encoding(api, media_type, answer):
    response = api.generic("POST", "/v1/logs", answer, CONTENT_TYPE=media_type, content_type=media_type)
    assert (response.status_code, response["Content-Type"], response.content) == (200, media_type, answer)


def test_failures_are_statuses_and_only_a_busy_database_asks_for_a_retry(api, client, monkeypatch, caplog):
    body = batch((b"a" * 16, b"s" * 8))
    cut = api.post("/v1/traces", gzip.compress(body)[:-9], PROTOBUF, headers={"Content-Encoding": "gzip"})
    assert (cut.status_code, "truncated" in Status.FromString(cut.content).message) == (400, True)
    assert api.post("/v1/traces", b"\xff\xff", PROTOBUF).status_code == 400
    assert api.post("/v1/traces", body, "text/plain").status_code == 415
    assert client.post("/v1/traces", body, PROTOBUF).status_code == 401

    def locked(*_):
        raise OperationalError("database is locked")

    monkeypatch.setattr(span_store, "derive_later", locked)
    busy = api.post("/v1/traces", body, PROTOBUF)
    assert (busy.status_code, busy["Retry-After"], StoredSpan.objects.count()) == (503, "2", 0)
    assert "database is locked" in caplog.text


def test_correcting_a_role_derives_the_past_again(api, project, member, monkeypatch):
    monkeypatch.setattr(shares, "TRACES_A_RUN", 1)
    replay(api, [*requests_of("otel-py-default"), *requests_of("otel-node-json")])
    editor, repairer = member(project), project.roles.get(component="repairer")
    assert "Guessed from its name" in editor.get("/p/acme/connect/roles/").text
    for role, repairs in ("generator", 0), ("", 2):
        editor.post("/p/acme/connect/roles/", {"key": repairer.key, "role": role})
        run_jobs()
        assert StoredEvent.objects.filter(kind="repair").count() == repairs
        assert bool(found(result_document(project), "shared-model")) == bool(repairs)
    configure(project, "points: {support-bot: {components: {repairer: {role: generator}}}}")
    assert project.roles.get(component="repairer").source == "configuration"
