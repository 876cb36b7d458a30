"""The OTLP routes for the OpenAPI document, with the parts of OTLP's JSON that are read."""

from typing import Any

from auditor.api.otlp_answers import JSON, PROTOBUF
from auditor.readers.otlp import conventions
from auditor.readers.otlp.evaluations import NAME

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_TRACE_ID: Schema = {**_TEXT, "pattern": "^[0-9a-fA-F]{32}$"}
_SPAN_ID: Schema = {**_TEXT, "pattern": "^[0-9a-fA-F]{16}$"}
_NANOSECONDS: Schema = {**_TEXT, "pattern": "^[0-9]{1,19}$"}
_MEANINGFUL_KEYS = [
    *(conventions.OPERATION, conventions.KIND, NAME, "service.name"),
    *(*conventions.AGENT_NAME, *conventions.REQUESTED_MODEL, *conventions.SERVED_MODEL),
    *(f"{conventions.OWN}{field}" for field in ("kind", "role", "point", "item", "verdict", "score")),
]


def _record(*required: str, **properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, **({"required": list(required)} if required else {})}


def _list(member: Schema) -> Schema:
    return {"type": "array", "items": member}


_VALUE = _record(
    stringValue=_TEXT,
    boolValue={"type": "boolean"},
    intValue={"type": ["integer", "string"], "pattern": "^-?[0-9]+$"},
    doubleValue={"type": "number"},
    arrayValue=_record(values=_list(_record())),
    kvlistValue=_record(values=_list(_record())),
)
_ATTRIBUTES = _list(_record("key", "value", key={"anyOf": [{"enum": _MEANINGFUL_KEYS}, _TEXT]}, value=_VALUE))
_SPAN = _record(
    *("traceId", "spanId", "startTimeUnixNano"),
    traceId=_TRACE_ID,
    spanId=_SPAN_ID,
    parentSpanId=_SPAN_ID,
    name=_TEXT,
    startTimeUnixNano=_NANOSECONDS,
    endTimeUnixNano=_NANOSECONDS,
    attributes=_ATTRIBUTES,
    status=_record(code={"type": "integer"}, message=_TEXT),
    events=_list(_record(name=_TEXT, timeUnixNano=_NANOSECONDS, attributes=_ATTRIBUTES)),
    links=_list(_record(traceId=_TRACE_ID, spanId=_SPAN_ID)),
)
_LOG = _record(
    eventName={"anyOf": [{"const": "gen_ai.evaluation.result"}, _TEXT]},
    traceId=_TRACE_ID,
    spanId=_SPAN_ID,
    timeUnixNano=_NANOSECONDS,
    attributes=_ATTRIBUTES,
)


def _either(description: str, in_json: Schema) -> Schema:
    content = {JSON: {"schema": in_json}, PROTOBUF: {"schema": {"type": "string", "format": "binary"}}}
    return {"description": description, "content": content}


def _route(signal: str, summary: str, layout: tuple[str, str, str], member: Schema, rejected: str) -> Schema:
    groups, scopes, members = layout
    scope = _record(members, **{members: _list(member)})
    group = _record(scopes, resource=_record(attributes=_ATTRIBUTES), **{scopes: _list(scope)})
    partly = _record(partialSuccess=_record(errorMessage=_TEXT, **{rejected: _TEXT}))
    status = _record("message", message=_TEXT)
    operation = {
        "operationId": f"export_{signal}",
        "summary": summary,
        "description": "OTLP over HTTP, plain or gzip. The answer is in the encoding of the request.",
        "tags": ["OpenTelemetry"],
        "security": [{"ProjectKey": []}],
        "requestBody": _either("An export request.", _record(groups, **{groups: _list(group)})),
        "responses": {
            200: _either("Committed, except for what `partialSuccess` counts.", partly),
            **{code: _either("", status) for code in (400, 401, 403, 413, 415, 503)},
        },
    }
    return {"post": operation}


def otlp_paths() -> Schema:
    spans, logs = ("resourceSpans", "scopeSpans", "spans"), ("resourceLogs", "scopeLogs", "logRecords")
    return {
        "/v1/traces": _route("traces", "Send spans", spans, _SPAN, "rejectedSpans"),
        "/v1/logs": _route("logs", "Send evaluations", logs, _LOG, "rejectedLogRecords"),
    }
