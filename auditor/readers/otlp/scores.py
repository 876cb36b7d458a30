"""Reads the scores that Langfuse's SDKs send beside their spans. Each becomes an evaluation record."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from auditor.core.spans import Span
from auditor.readers import values
from auditor.readers.otlp.evaluations import HUMAN, LABEL, NAME, SCORE
from auditor.readers.otlp.records import evaluation_record, read_each
from auditor.readers.records import AcceptedSpan, Rejected, UnreadableError
from auditor.readers.text import shorten

NUMERIC, BOOLEAN, CATEGORICAL = DATA_TYPES = ("NUMERIC", "BOOLEAN", "CATEGORICAL")
SCORE_CREATE = "score-create"

_composed_name = values.composed(values.name)
_FIRST_MEMBER = re.compile(r'\s*(?:\[|(\{\s*"batch"\s*:\s*\[))?\s*(?=\{)')


def read_scores(body: Any, received: int) -> Iterator[AcceptedSpan | Rejected]:
    """One score or a list of them, as `/api/public/scores` takes."""
    if not isinstance(body, dict | list):
        raise UnreadableError(str(values.expected("a score or a list of scores", body)))
    return _in_order(_score, body if isinstance(body, list) else [body], received)


def read_batch(body: Any, received: int) -> Iterator[AcceptedSpan | Rejected]:
    """`{"batch": [...]}`, as `/api/public/ingestion` takes. Each member gives exactly one record."""
    if not isinstance(body, dict) or not isinstance(body.get("batch"), list):
        raise UnreadableError('expected an object with a list of events in "batch"')
    return _in_order(_batch_event, body["batch"], received)


def read_saved_scores(body: Any, received: int) -> Iterator[AcceptedSpan | Rejected]:
    return (read_batch if isinstance(body, dict) and "batch" in body else read_scores)(body, received)


def starts_with_score(text: str) -> bool:
    """Whether a file begins like one of these bodies."""
    start = _FIRST_MEMBER.match(text)
    try:
        keys = json.JSONDecoder(strict=False).raw_decode(text, start.end())[0].keys() if start else set()
    except (ValueError, RecursionError):
        return False
    if start and start[1]:
        return keys >= {"type", "body"}
    names_a_subject = not keys.isdisjoint(("traceId", "sessionId", "datasetRunId"))
    # Three of the four, so that a first score that lacks one does not cost the rest.
    return "kind" not in keys and names_a_subject + len(keys & {"name", "value", "dataType"}) >= 3


def _in_order(
    read: Callable[[Any, int], Span], members: list[Any], received: int
) -> Iterator[AcceptedSpan | Rejected]:
    """Each is received a microsecond after the last, so that an update in the same body is the later one."""
    return read_each(partial(read, member, moment) for moment, member in enumerate(members, received))


def _batch_event(event: Any, received: int) -> Span:
    if not isinstance(event, dict):
        raise values.expected("an event, which is an object", event)
    if (kind := _field(event, "type", values.word)) != SCORE_CREATE:
        raise ValueError(
            f"type: only {SCORE_CREATE} events are read, not {shorten(kind or '')!r}; "
            "traces must come as OpenTelemetry spans, which Langfuse's Python SDK sends from version 3 on"
        )
    return _score(event.get("body"), received, _field(event, "timestamp", values.time))


def _score(score: Any, received: int, sent: int | None = None) -> Span:
    if not isinstance(score, dict):
        raise values.expected("a score, which is an object", score)
    trace, observation = (_field(score, key) or "" for key in ("traceId", "observationId"))
    name = _field(score, "name", _composed_name)
    if not trace.strip("0"):
        raise ValueError("traceId: missing; scores of sessions and of dataset runs are not audited")
    if not name:
        raise ValueError("name: missing")
    attributes = {
        NAME: name,
        **_value(score),
        "gen_ai.evaluation.explanation": _field(score, "comment", values.text),
        "annotator_kind": HUMAN if score.get("source") == "ANNOTATION" else None,
        "langfuse.score.id": _field(score, "id"),
    }
    # Not the time of arrival: the record's id is a hash of its content, and a retry must give the same one.
    time = max(0, _field(score, "timestamp", values.time) or sent or 0)
    given = {key: value for key, value in attributes.items() if value is not None}
    return evaluation_record(trace.lower(), observation.lower(), time, given, {}, received)


def _value(score: dict[str, Any]) -> dict[str, Any]:
    implied = {str: CATEGORICAL, bool: BOOLEAN}.get(type(score.get("value")), NUMERIC)
    data_type = (_field(score, "dataType") or implied).upper()
    if data_type == NUMERIC:
        key, value = SCORE, _field(score, "value", values.number)
    elif data_type == BOOLEAN:
        key, value = LABEL, values.word(_field(score, "value", _boolean))
    elif data_type == CATEGORICAL:
        # Langfuse's own copy of such a score has a number in `value`.
        key, value = LABEL, _field(score, "stringValue") or _field(score, "value")
    else:
        raise ValueError(f"dataType: {shorten(data_type)!r} holds no verdict; {', '.join(DATA_TYPES)} do")
    if value is None:
        raise ValueError("value: missing, or not a finite number")
    return {key: value}


def _boolean(value: Any) -> bool | None:
    # The SDKs send 1.0 and 0.0.
    return values.boolean(values.word(value))


def _field(holder: dict[str, Any], key: str, check: values.Check = values.name) -> Any:
    try:
        return None if holder.get(key) is None else check(holder[key])
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None
