"""Walks a protobuf request by hand, which is several times quicker than converting it to dictionaries."""

import base64
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError
from opentelemetry.proto.common.v1 import common_pb2
from opentelemetry.proto.logs.v1 import logs_pb2
from opentelemetry.proto.resource.v1 import resource_pb2
from opentelemetry.proto.trace.v1 import trace_pb2

from auditor import limits
from auditor.core.spans import Span, SpanEvent
from auditor.readers.otlp import records
from auditor.readers.records import UnreadableError
from auditor.readers.values import too_deep

_LOGS, _TRACES = "opentelemetry.proto.logs.v1.", "opentelemetry.proto.trace.v1."
_RECORDS = ("spans", "log_records")


@cache
def _message(name: str) -> Any:
    """OTLP's messages with text and records left as bytes, so that one bad string or span spoils no other."""
    pool = descriptor_pool.DescriptorPool()
    for module in (common_pb2, resource_pb2, trace_pb2, logs_pb2):
        file = descriptor_pb2.FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)
        for message in file.message_type:
            for field in (field for one in (message, *message.nested_type) for field in one.field):
                if field.type == field.TYPE_STRING or field.name in _RECORDS:
                    field.type = field.TYPE_BYTES
                    field.ClearField("type_name")
        pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))


def readers(body: bytes, signal: str, received: int) -> Iterator[Callable[[], Span | None]]:
    """One function for each record, which reads it or raises `ValueError`."""
    try:
        if signal == "traces":
            for group in _message(_TRACES + "TracesData").FromString(body).resource_spans:
                resource = _attributes(group.resource.attributes)
                for scope in group.scope_spans:
                    yield from (partial(_span, data, resource, received) for data in scope.spans)
        else:
            for group in _message(_LOGS + "LogsData").FromString(body).resource_logs:
                resource = _attributes(group.resource.attributes)
                for scope in group.scope_logs:
                    yield from (partial(_log, data, resource, received) for data in scope.log_records)
    except (DecodeError, ValueError):
        raise UnreadableError(f"not OTLP {signal} in protobuf: the data is damaged or cut short") from None


def _parse(name: str, data: bytes) -> Any:
    try:
        return _message(name).FromString(data)
    except DecodeError:
        raise ValueError("damaged, or nested more deeply than protobuf allows") from None


def _span(data: bytes, resource: dict[str, Any], received: int) -> Span:
    message = _parse(_TRACES + "Span", data)
    trace, status = message.trace_id.hex(), message.status
    span = Span(
        trace=trace,
        id=message.span_id.hex(),
        main_trace=trace,
        name=_text(message.name),
        start=records.microseconds(message.start_time_unix_nano),
        end=records.microseconds(message.end_time_unix_nano),
        received=received,
        parent=message.parent_span_id.hex(),
        error=(_text(status.message) or "error") if status.code == records.STATUS_ERROR else None,
        attributes=_attributes(message.attributes),
        resource=resource,
    )
    # Few spans have either, and even an empty list of protobuf's is slow to walk.
    if events := message.events:
        span.events = [
            SpanEvent(_text(one.name), records.microseconds(one.time_unix_nano), _attributes(one.attributes))
            for one in events
        ]
    if links := message.links:
        span.links = [(link.trace_id.hex(), link.span_id.hex()) for link in links]
    return records.finish_span(span)


def _log(data: bytes, resource: dict[str, Any], received: int) -> Span | None:
    if b"gen_ai.evaluation." not in data:
        return None
    message = _parse(_LOGS + "LogRecord", data)
    attributes = _attributes(message.attributes)
    if not records.is_evaluation(_text(getattr(message, "event_name", b"")), attributes):
        return None
    time = records.microseconds(message.time_unix_nano or message.observed_time_unix_nano)
    return records.evaluation_record(
        message.trace_id.hex(), message.span_id.hex(), time, attributes, resource, received
    )


def _text(data: bytes) -> str:
    return data.decode("utf-8", "replace").replace("\x00", "\ufffd")


def _attributes(pairs: Iterable[Any], level: int = 1) -> dict[str, Any]:
    # Most values are text, and asking for it is quicker than asking for the kind.
    return {
        _text(pair.key): _text(text) if (text := (value := pair.value).string_value) else _value(value, level)
        for pair in pairs
    }


def _value(value: Any, level: int) -> Any:
    if number := value.int_value:
        return number
    kind = value.WhichOneof("value")
    if kind == "string_value":
        return _text(value.string_value)
    if kind in ("int_value", "bool_value"):
        return getattr(value, kind)
    if kind == "double_value":
        return records.safe_number(value.double_value)
    if kind == "bytes_value":
        return base64.b64encode(value.bytes_value).decode()
    if level >= limits.MAX_NESTING:
        raise ValueError(too_deep())
    if kind == "array_value":
        return [_value(member, level + 1) for member in value.array_value.values]
    return _attributes(value.kvlist_value.values, level + 1) if kind == "kvlist_value" else None


def signal_of(body: bytes) -> str | None:
    """Both signals share their outer layout. A span starts with its ids, where a log record has a time."""
    try:
        groups = _message(_TRACES + "TracesData").FromString(body).resource_spans
        members = [data for group in groups for scope in group.scope_spans for data in scope.spans]
    except DecodeError:
        return None
    for data in members:
        with suppress(ValueError):
            span = _parse(_TRACES + "Span", data)
            if (
                len(span.trace_id) == records.TRACE_DIGITS // 2
                or len(span.span_id) == records.SPAN_DIGITS // 2
            ):
                return "traces"
        with suppress(ValueError):
            log = _parse(_LOGS + "LogRecord", data)
            if log.time_unix_nano or log.observed_time_unix_nano or log.attributes:
                return "logs"
    return None
