import gzip
import io
import json

import pytest

from auditor.readers.files import read_file
from auditor.readers.otlp.scores import read_batch, read_scores
from auditor.readers.records import Accepted, AcceptedSpan, Rejected, UnreadableError

LABEL, VALUE = "gen_ai.evaluation.score.label", "gen_ai.evaluation.score.value"
SCORE = {"id": "s1", "traceId": "ab" * 16, "observationId": "cd" * 8, "name": "tone", "value": 0.25}
OTHER = SCORE | {"id": "s2", "comment": "Too curt. " * 900}


def read(received=5, **changes):
    (record,) = read_scores([SCORE | changes], received)
    return record


def from_file(data):
    return list(read_file(io.BytesIO(data), "saved.json", received=5))


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"value": 0}, {VALUE: 0}),
        ({"value": "0.5", "dataType": "NUMERIC"}, {VALUE: 0.5}),
        ({"value": 1.0, "dataType": "BOOLEAN"}, {LABEL: "true"}),
        ({"value": 0.0, "dataType": "BOOLEAN"}, {LABEL: "false"}),
        ({"value": False}, {LABEL: "false"}),
        ({"value": "rude"}, {LABEL: "rude"}),
        ({"value": 2, "stringValue": "rude", "dataType": "CATEGORICAL"}, {LABEL: "rude"}),
    ],
)
def test_each_data_type_gives_a_score_or_a_label(given, said):
    assert read(**given).span.attributes == {
        "gen_ai.evaluation.name": "tone",
        "langfuse.score.id": "s1",
        **said,
    }


def test_a_score_names_its_span_its_reason_and_whether_a_person_gave_it():
    span = read(comment="Curt.", source="ANNOTATION", timestamp="1970-01-01T00:00:09Z").span
    assert (span.main_trace, span.parent, span.start, span.is_log) == ("ab" * 16, "cd" * 8, 9_000_000, True)
    assert span.attributes["gen_ai.evaluation.explanation"] == "Curt."
    assert span.attributes["annotator_kind"] == "HUMAN"
    assert read(observationId=None).span.parent is None


def test_a_retry_is_the_same_record_and_a_new_value_is_a_later_one():
    first, retry, update = read(5).span, read(6).span, read(7, value=1).span
    assert first.id == retry.id != update.id
    assert update.start > first.start
    first, update = (record.span for record in read_scores([SCORE, SCORE | {"value": 1}], 5))
    assert update.received > first.received


def test_a_score_in_a_batch_has_its_events_time():
    event = {"type": "score-create", "timestamp": "1970-01-01T00:00:09Z", "body": SCORE}
    (record,) = read_batch({"batch": [event]}, 5)
    assert record.span.start == 9_000_000


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"traceId": None, "sessionId": "chat-1"}, "scores of sessions"),
        ({"traceId": "0" * 32}, "traceId: missing"),
        ({"traceId": "order-17"}, "32 hex digits"),
        ({"observationId": "step-2"}, "16 hex digits"),
        ({"name": ["tone"]}, "name: expected text"),
        ({"value": None}, "value: missing"),
        ({"value": float("nan")}, "not a finite number"),
        ({"value": "high", "dataType": "NUMERIC"}, "value: expected a number"),
        ({"value": 0.5, "dataType": "BOOLEAN"}, "value: expected"),
        ({"value": "Say sorry.", "dataType": "CORRECTION"}, "holds no verdict"),
        ({"timestamp": "noon"}, "timestamp: expected"),
    ],
)
def test_a_bad_score_says_why(given, reason):
    assert reason in read(**given).message


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([OTHER, SCORE]),
        "\ufeff" + json.dumps([SCORE, OTHER], indent=2).replace("\n", "\r\n"),
        json.dumps(
            {"batch": [{"type": "score-create", "body": one} for one in (SCORE, OTHER)], "metadata": {}}
        ),
        f"{json.dumps(SCORE)}\n\n{json.dumps(OTHER)}\n",
        f"{json.dumps([SCORE])}\n{json.dumps([OTHER])}\n",
    ],
    ids=["list", "edited", "batch", "lines", "bodies"],
)
def test_saved_bodies_are_read_as_files(text):
    for data in text.encode(), gzip.compress(text.encode()):
        assert {record.span.attributes["langfuse.score.id"] for record in from_file(data)} == {"s1", "s2"}


def test_damage_in_a_saved_file_is_reported():
    nameless = {"traceId": "ab" * 16, "value": 1, "dataType": "NUMERIC"}
    records = from_file(json.dumps([nameless, SCORE, 7]).encode())
    assert [type(record) for record in records] == [Rejected, AcceptedSpan, Rejected]
    with pytest.raises(UnreadableError, match="not valid JSON"):
        from_file(json.dumps([SCORE, OTHER]).encode()[:-50])


def test_an_event_with_the_fields_of_a_score_stays_an_event():
    records = from_file(json.dumps([SCORE | {"kind": "verdict", "verdict": "pass"}]).encode())
    assert isinstance(records[-1], Accepted)
