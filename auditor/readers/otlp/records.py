"""Checks and completes the spans and log records that either encoding gave."""

import hashlib
import math
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec

from auditor import limits
from auditor.core.clock import LATEST
from auditor.core.events import canonical_json
from auditor.core.spans import Span
from auditor.readers.otlp.calls import response_id
from auditor.readers.otlp.conventions import NOTES, RESPONSE_ID, first_name
from auditor.readers.otlp.evaluations import EVENT_NAME, NAME, feedback_target
from auditor.readers.records import AcceptedSpan, Rejected
from auditor.readers.text import shorten, storable

TRACE_DIGITS, SPAN_DIGITS = 32, 16
STATUS_ERROR = 2

_HEX = re.compile("[0-9a-f]+")
_encode = msgspec.json.Encoder().encode


def read_each(readers: Iterable[Callable[[], Span | None]]) -> Iterator[AcceptedSpan | Rejected]:
    for place, read in enumerate(readers, 1):
        try:
            span = read()
        except ValueError as error:
            yield Rejected(place, None, storable(str(error)))
        else:
            if span is not None:
                yield AcceptedSpan(place, span)


def microseconds(nanoseconds: int) -> int:
    return max(0, min(LATEST, nanoseconds // 1000))


def safe_number(number: float) -> float | str:
    """JSON cannot hold NaN or infinity. As text, such a score still reads as unusable rather than absent."""
    return number if math.isfinite(number) else str(number)


def is_id(text: str, digits: int) -> bool:
    return len(text) == digits and bool(text.strip("0")) and bool(_HEX.fullmatch(text))


def is_evaluation(event_name: str, attributes: dict[str, Any]) -> bool:
    named = event_name or attributes.get("event.name")
    return named == EVENT_NAME or (not named and NAME in attributes)


def finish_span(span: Span) -> Span:
    _require_id("trace", span.trace, TRACE_DIGITS)
    _require_id("span", span.id, SPAN_DIGITS)
    span.parent = _optional_id("parent span", span.parent, SPAN_DIGITS)
    span.name = span.name[: limits.MAX_NAME_CHARS]
    span.attributes = _without_notes(span.attributes)
    if span.links:
        span.links = [
            link for link in span.links if is_id(link[0], TRACE_DIGITS) and is_id(link[1], SPAN_DIGITS)
        ]
        if target := feedback_target(span):
            span.main_trace = target[0]
    span.response_id = response_id(span)
    return _within_limit(span)


def evaluation_record(
    trace: str, parent: str, time: int, attributes: dict[str, Any], resource: dict[str, Any], received: int
) -> Span:
    trace = _optional_id("trace", trace, TRACE_DIGITS) or ""
    named = _optional_id("span", parent, SPAN_DIGITS) if trace else None
    digest = hashlib.sha256(canonical_json([trace, named, time, attributes, resource])).hexdigest()[
        :TRACE_DIGITS
    ]
    response = first_name(attributes, RESPONSE_ID)
    if not trace and not response:
        # Nothing can ever claim it, so it is a trace of its own.
        trace = digest
    span = Span(
        trace=trace,
        id=digest,
        main_trace=trace,
        name=EVENT_NAME,
        start=time or received,
        end=time or received,
        received=received,
        parent=named,
        is_log=True,
        response_id=response,
        attributes=_without_notes(attributes),
        resource=resource,
    )
    return _within_limit(span)


def _without_notes(attributes: dict[str, Any]) -> dict[str, Any]:
    """The reader trusts its own notes, and keeps them where text is dropped. A sender's could hold anything."""
    return {key: value for key, value in attributes.items() if not key.startswith(NOTES)}


def _require_id(what: str, text: str, digits: int) -> None:
    if not is_id(text, digits):
        raise ValueError(f"the {what} id must be {digits} hex digits, not all zero, but is {shorten(text)!r}")


def _optional_id(what: str, text: str | None, digits: int) -> str | None:
    if not text or not text.strip("0"):
        return None
    _require_id(what, text, digits)
    return text


def _within_limit(span: Span) -> Span:
    if len(_encode(span)) > limits.MAX_EVENT_BYTES:
        raise ValueError(f"larger than {limits.MAX_EVENT_BYTES:,} bytes (AUDITOR_MAX_EVENT_BYTES)")
    return span
