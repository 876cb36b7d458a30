"""The routes of Langfuse's SDKs, for the OpenAPI document."""

from auditor.api.otlp_answers import JSON
from auditor.api.otlp_schema import SPAN_ID, TEXT, TRACE_ID, Schema, list_of, otlp_paths, record
from auditor.api.schemas import content
from auditor.readers.otlp.scores import DATA_TYPES, SCORE_CREATE

SCHEME = {
    "LangfuseKey": {
        "type": "http",
        "scheme": "basic",
        "description": "Any public key as the user, and a project's API key as the password.",
    }
}

_COMMON = {"tags": ["Langfuse"], "security": [{"LangfuseKey": []}, {"ProjectKey": []}]}
_INTEGER: Schema = {"type": "integer"}
_TIME: Schema = {**TEXT, "format": "date-time"}
_SCORE = record(
    *("traceId", "name", "value"),
    id=TEXT,
    traceId=TRACE_ID,
    observationId=SPAN_ID,
    name=TEXT,
    value={"type": ["number", "string", "boolean"]},
    dataType={"enum": list(DATA_TYPES)},
    comment=TEXT,
    source={"enum": ["API", "EVAL", "ANNOTATION"]},
    timestamp=_TIME,
)
_EVENT = record("type", "body", id=TEXT, type={"const": SCORE_CREATE}, timestamp=_TIME, body=_SCORE)
_OUTCOMES = list_of(record("id", "status", id=TEXT, status=_INTEGER, message=TEXT))


def _route(name: str, summary: str, body: Schema | None, answers: dict[int, tuple[str, Schema]]) -> Schema:
    responses = {status: content(meaning, {JSON: shape}) for status, (meaning, shape) in answers.items()}
    operation = {"operationId": f"langfuse_{name}", "summary": summary, "responses": responses, **_COMMON}
    if body is None:
        return {"get": operation}
    return {
        "post": operation | {"requestBody": {"required": True, **content("Plain or gzip.", {JSON: body})}}
    }


def langfuse_paths() -> Schema:
    spans = otlp_paths()["/v1/traces"]["post"] | {"operationId": "langfuse_traces", **_COMMON}
    partly = record(accepted=_INTEGER, rejected=_INTEGER, errors=list_of(record(message=TEXT)))
    return {
        "/api/public/otel/v1/traces": {"post": spans},
        "/api/public/scores": _route(
            "scores",
            "Send a score, or a list of scores",
            {"anyOf": [list_of(_SCORE), _SCORE]},
            {
                200: ("The one score is committed.", record("id", id=TEXT)),
                202: ("The whole list is committed.", record("message", message=TEXT)),
                207: ("The list is committed, except for the scores in `errors`.", partly),
            },
        ),
        "/api/public/ingestion": _route(
            "ingestion",
            "Send scores as a batch of events",
            record("batch", batch=list_of(_EVENT)),
            {207: ("What became of each event.", record(successes=_OUTCOMES, errors=_OUTCOMES))},
        ),
        "/api/public/projects": _route(
            "projects",
            "Check the key",
            None,
            {
                200: (
                    "The key may send. The answer is the same for every project.",
                    record(data=list_of(record())),
                )
            },
        ),
        "/api/public/media": _route(
            "media",
            "Offer an image or a sound, which is never stored",
            record(),
            {200: ("There is nothing to upload.", record(mediaId=TEXT, uploadUrl={"type": "null"}))},
        ),
    }
