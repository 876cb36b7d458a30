"""The OTLP routes for the OpenAPI document, with the parts of OTLP's JSON that are read."""

from typing import Any

from auditor.api.otlp_answers import JSON, PROTOBUF
from auditor.readers.otlp import conventions
from auditor.readers.otlp.evaluations import NAME

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
TRACE_ID: Schema = {**TEXT, "pattern": "^[0-9a-fA-F]{32}$"}
SPAN_ID: Schema = {**TEXT, "pattern": "^[0-9a-fA-F]{16}$"}
_NANOSECONDS: Schema = {**TEXT, "pattern": "^[0-9]{1,19}$"}
_MEANINGFUL_KEYS = [
    *(conventions.OPERATION, conventions.KIND, NAME, "service.name"),
    *(*conventions.AGENT_NAME, *conventions.REQUESTED_MODEL, *conventions.SERVED_MODEL),
    *(f"{conventions.OWN}{field}" for field in ("kind", "role", "point", "item", "verdict", "score")),
]


def record(*required: str, **properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, **({"required": list(required)} if required else {})}


def list_of(member: Schema) -> Schema:
    return {"type": "array", "items": member}


_VALUE = record(
    stringValue=TEXT,
    boolValue={"type": "boolean"},
    intValue={"type": ["integer", "string"], "pattern": "^-?[0-9]+$"},
    doubleValue={"type": "number"},
    arrayValue=record(values=list_of(record())),
    kvlistValue=record(values=list_of(record())),
)
_ATTRIBUTES = list_of(record("key", "value", key={"anyOf": [{"enum": _MEANINGFUL_KEYS}, TEXT]}, value=_VALUE))
_SPAN = record(
    *("traceId", "spanId", "startTimeUnixNano"),
    traceId=TRACE_ID,
    spanId=SPAN_ID,
    parentSpanId=SPAN_ID,
    name=TEXT,
    startTimeUnixNano=_NANOSECONDS,
    endTimeUnixNano=_NANOSECONDS,
    attributes=_ATTRIBUTES,
    status=record(code={"type": "integer"}, message=TEXT),
    events=list_of(record(name=TEXT, timeUnixNano=_NANOSECONDS, attributes=_ATTRIBUTES)),
    links=list_of(record(traceId=TRACE_ID, spanId=SPAN_ID)),
)
_LOG = record(
    eventName={"anyOf": [{"const": "gen_ai.evaluation.result"}, TEXT]},
    traceId=TRACE_ID,
    spanId=SPAN_ID,
    timeUnixNano=_NANOSECONDS,
    attributes=_ATTRIBUTES,
)


def _either(description: str, in_json: Schema) -> Schema:
    content = {JSON: {"schema": in_json}, PROTOBUF: {"schema": {"type": "string", "format": "binary"}}}
    return {"description": description, "content": content}


def _route(signal: str, summary: str, layout: tuple[str, str, str], member: Schema, rejected: str) -> Schema:
    groups, scopes, members = layout
    scope = record(members, **{members: list_of(member)})
    group = record(scopes, resource=record(attributes=_ATTRIBUTES), **{scopes: list_of(scope)})
    partly = record(partialSuccess=record(errorMessage=TEXT, **{rejected: TEXT}))
    status = record("message", message=TEXT)
    operation = {
        "operationId": f"export_{signal}",
        "summary": summary,
        "description": "OTLP over HTTP, plain or gzip. The answer is in the encoding of the request.",
        "tags": ["OpenTelemetry"],
        "security": [{"ProjectKey": []}],
        "requestBody": _either("An export request.", record(groups, **{groups: list_of(group)})),
        "responses": {
            200: _either("Committed, except for what `partialSuccess` counts.", partly),
            **{code: _either("", status) for code in (400, 401, 403, 413, 415, 503)},
        },
    }
    return {"post": operation}


def otlp_paths() -> Schema:
    spans, logs = ("resourceSpans", "scopeSpans", "spans"), ("resourceLogs", "scopeLogs", "logRecords")
    metrics = ("resourceMetrics", "scopeMetrics", "metrics")
    return {
        "/v1/metrics": _route(
            "metrics", "Send metrics, which are ignored", metrics, record(name=TEXT), "rejectedDataPoints"
        ),
        "/v1/traces": _route("traces", "Send spans", spans, _SPAN, "rejectedSpans"),
        "/v1/logs": _route("logs", "Send evaluations", logs, _LOG, "rejectedLogRecords"),
    }
