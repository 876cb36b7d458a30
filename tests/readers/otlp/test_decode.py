import json

import pytest
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from auditor import limits
from auditor.core.config import Config
from auditor.readers.otlp.decode import decode_request
from auditor.readers.otlp.derive import derive_all
from auditor.readers.records import Rejected, UnreadableError

IDS = {"traceId": "AB" * 16, "spanId": "CD" * 8}


def read(*spans):
    body = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}).encode()
    return list(decode_request(body, "traces", True, 1))


def test_json_takes_either_case_either_kind_of_integer_and_unknown_fields():
    (record,) = read(
        IDS | {"startTimeUnixNano": "5000", "endTimeUnixNano": 7000, "new": 1, "name": "a\0\ud800"}
    )
    span = record.span
    assert (span.trace, span.start, span.end, span.name) == ("ab" * 16, 5, 7, "a\ufffd\ufffd")


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (IDS | {"traceId": "0" * 32}, "trace id"),
        (IDS | {"spanId": "xyz"}, "span id"),
        (IDS | {"attributes": 3}, "a list in attributes"),
        (IDS | {"name": "x" * 500}, "AUDITOR_MAX_EVENT_BYTES"),
        (7, "an object"),
    ],
)
def test_a_bad_span_costs_no_other(bad, cause, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EVENT_BYTES", 400)
    rejected, accepted = read(bad, IDS)
    assert cause in rejected.message
    assert accepted.span.id == "cd" * 8


def test_a_score_that_is_not_a_number_is_a_missing_verdict():
    attributes = [
        {"key": "gen_ai.evaluation.name", "value": {"stringValue": "quality"}},
        {"key": "gen_ai.evaluation.score.value", "value": {"doubleValue": "NaN"}},
    ]
    verdict, _ = derive_all([read(IDS | {"attributes": attributes})[0].span], Config()).events
    assert (verdict.score, verdict.error, verdict.time) == (None, "the score is not a finite number", 0)


def test_protobuf_survives_invalid_text_and_one_span_nested_too_deeply():
    request = TracesData()
    spans = request.resource_spans.add().scope_spans.add().spans
    spans.add(trace_id=b"t" * 16, span_id=b"s" * 8, name="a???")
    value = spans.add(trace_id=b"t" * 16, span_id=b"d" * 8).attributes.add(key="deep").value
    for _ in range(70):
        value = value.array_value.values.add()
    body = request.SerializeToString().replace(b"???", b"\xff\0z")
    accepted, rejected = decode_request(body, "traces", False, 1)
    assert accepted.span.name == "a\ufffd\ufffdz"
    assert isinstance(rejected, Rejected)


@pytest.mark.parametrize(("body", "is_json"), [(b"{", True), (b"[1]", True), (b"\n\x7fshort", False)])
def test_an_undecodable_body_is_refused_before_any_span(body, is_json):
    with pytest.raises(UnreadableError):
        decode_request(body, "traces", is_json, 1)
