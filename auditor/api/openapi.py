"""Completes the OpenAPI document with what the routes' own signatures do not say."""

from typing import Any

import msgspec
from ninja import NinjaAPI
from ninja.openapi.schema import OpenAPISchema

from auditor.api.event_schema import event_schema
from auditor.api.schemas import Failure, reference
from auditor.core.results.document import ResultDocument

_FAILURES = {
    400: "A parameter or the body cannot be used.",
    401: "The key is missing, unknown or revoked.",
    403: "The key lacks the scope.",
    413: "The body is over a limit, which the answer names.",
    415: "The Content-Type is not one of those listed.",
    503: "The database is busy, away or cannot be written. Send the same request again.",
}
_RETRY_AFTER = {"description": "Seconds to wait.", "required": True, "schema": {"type": "integer"}}


class DocumentedApi(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        # Imported here, since a server that is never asked for the document need not load them.
        from auditor.api.langfuse_schema import SCHEME, langfuse_paths
        from auditor.api.otlp_schema import otlp_paths
        from auditor.readers.config.schema import json_schema

        document = super().get_openapi_schema(**options)
        document["paths"] |= otlp_paths() | langfuse_paths() | {"/healthz": {"get": _health()}}
        document["components"]["securitySchemes"] |= SCHEME
        _, results = msgspec.json.schema_components(
            [ResultDocument], ref_template=reference("{name}")["$ref"]
        )
        document["components"]["schemas"] |= {
            **results,
            "Event": event_schema(),
            "Configuration": {key: value for key, value in json_schema().items() if key != "$schema"},
            "Failure": Failure.model_json_schema(),
        }
        for operations in document["paths"].values():
            for operation in operations.values():
                _add_failures(operation)
        return document


def _health() -> dict[str, Any]:
    ready = {"description": "Ready.", "content": {"application/json": {"schema": {"type": "object"}}}}
    return {"operationId": "healthz", "summary": "Is the database readable?", "responses": {200: ready}}


def _add_failures(operation: dict[str, Any]) -> None:
    """These come from the key check, the body reader and the middleware, so no route declares them."""
    possible = [503]
    if "security" in operation:
        possible += [401, 403]
    if "requestBody" in operation:
        possible += [400, 413]
    if operation.get("parameters"):
        possible += [400]
    responses: dict[int, dict[str, Any]] = {
        status: {"content": {"application/json": {"schema": reference("Failure")}}} for status in possible
    }
    responses |= operation["responses"]
    for status in responses.keys() & _FAILURES.keys():
        responses[status] |= {"description": _FAILURES[status]}
    responses[503] |= {"headers": {"Retry-After": _RETRY_AFTER}}
    operation["responses"] = dict(sorted(responses.items()))
