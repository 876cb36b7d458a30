"""Reads OTLP's JSON. Protobuf's own parser will not do: it takes the hex ids for base64."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from auditor import limits
from auditor.core.spans import Span, SpanEvent
from auditor.readers.otlp import records
from auditor.readers.otlp.evaluations import NAME
from auditor.readers.records import UnreadableError
from auditor.readers.text import storable
from auditor.readers.values import expected, too_deep

Object = dict[str, Any]

LAYOUTS = {
    "traces": ("resourceSpans", "scopeSpans", "spans"),
    "logs": ("resourceLogs", "scopeLogs", "logRecords"),
}


def load(body: bytes | str) -> Any:
    try:
        return json.loads(
            body if isinstance(body, str) else body.decode("utf-8-sig", "replace"), strict=False
        )
    except RecursionError:
        raise UnreadableError(too_deep()) from None
    except ValueError as error:
        raise UnreadableError(f"not valid JSON: {error}") from None


def readers(request: Any, signal: str, received: int) -> Iterator[Callable[[], Span | None]]:
    """One function for each record, which reads it or raises `ValueError`."""
    groups, scopes, members = LAYOUTS[signal]
    read = _span if signal == "traces" else _log
    try:
        for group in _list(request, groups):
            inner = _list(group, scopes)
            resource = _attributes(group.get("resource"))
            for scope in inner:
                yield from (partial(read, member, resource, received) for member in _list(scope, members))
    except ValueError as error:
        raise UnreadableError(f"not OTLP {signal} in JSON: {error}") from None


def _span(given: Any, resource: Object, received: int) -> Span:
    given = _object(given)
    trace, status = _text(given, "traceId").lower(), _object(given.get("status"))
    failed = status.get("code") in (records.STATUS_ERROR, "STATUS_CODE_ERROR")
    span = Span(
        trace=trace,
        id=_text(given, "spanId").lower(),
        main_trace=trace,
        name=_text(given, "name"),
        start=_time(given, "startTimeUnixNano"),
        end=_time(given, "endTimeUnixNano"),
        received=received,
        parent=_text(given, "parentSpanId").lower(),
        error=(_text(status, "message") or "error") if failed else None,
        attributes=_attributes(given),
        resource=resource,
        events=[
            SpanEvent(_text(event, "name"), _time(event, "timeUnixNano"), _attributes(event))
            for event in _list(given, "events")
        ],
        links=[
            (_text(link, "traceId").lower(), _text(link, "spanId").lower()) for link in _list(given, "links")
        ],
    )
    return records.finish_span(span)


def _log(given: Any, resource: Object, received: int) -> Span | None:
    name = _text(given, "eventName")
    naming = [pair for pair in _list(given, "attributes") if _text(pair, "key") in ("event.name", NAME)]
    if not records.is_evaluation(name, _attributes({"attributes": naming})):
        return None
    time = _time(given, "timeUnixNano") or _time(given, "observedTimeUnixNano")
    trace, parent = _text(given, "traceId").lower(), _text(given, "spanId").lower()
    return records.evaluation_record(trace, parent, time, _attributes(given), resource, received)


def _object(value: Any) -> Object:
    if value is not None and not isinstance(value, dict):
        raise expected("an object", value)
    return value or {}


def _list(holder: Any, key: str) -> list[Any]:
    value = _object(holder).get(key)
    if value is not None and not isinstance(value, list):
        raise expected(f"a list in {key}", value)
    return [member for member in value or () if member is not None]


def _text(holder: Any, key: str) -> str:
    value = _object(holder).get(key)
    if value is not None and not isinstance(value, str):
        raise expected(f"text in {key}", value)
    return storable(value or "")


def _integer(value: Any, key: str) -> int:
    try:
        return int(float(value) if isinstance(value, str) and not value.lstrip("-").isdecimal() else value)
    except (TypeError, ValueError, OverflowError):
        raise expected(f"a whole number in {key}", value) from None


def _time(holder: Object, key: str) -> int:
    return records.microseconds(_integer(holder.get(key) or 0, key))


def _attributes(holder: Any, key: str = "attributes", level: int = 1) -> Object:
    return {_text(pair, "key"): _value(pair.get("value"), level) for pair in _list(holder, key)}


def _value(value: Any, level: int) -> Any:
    for kind, held in _object(value).items():
        if held is None:
            continue
        if kind in ("stringValue", "bytesValue"):
            return _text(value, kind)
        if kind == "intValue":
            number = _integer(held, kind)
            return number if -(2**63) <= number < 2**63 else str(number)
        if kind == "boolValue":
            return held in (True, "true")
        if kind == "doubleValue":
            try:
                return records.safe_number(float(held))
            except (TypeError, ValueError, OverflowError):
                raise expected("a number in doubleValue", held) from None
        if kind in ("arrayValue", "kvlistValue"):
            if level >= limits.MAX_NESTING:
                raise ValueError(too_deep())
            if kind == "kvlistValue":
                return _attributes(held, "values", level + 1)
            return [_value(member, level + 1) for member in _list(held, "values")]
    return None
