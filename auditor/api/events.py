import io
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice

import msgspec
from django.http import Http404, HttpResponse, JsonResponse, StreamingHttpResponse
from django.urls import register_converter
from django.urls.converters import StringConverter
from ninja import Router

from auditor import limits
from auditor.api import schemas
from auditor.api.auth import MAY_INGEST, MAY_READ, KeyedRequest
from auditor.api.bodies import read_body
from auditor.api.schemas import NameParameter
from auditor.readers.export import to_fields
from auditor.readers.ids import fresh_ids, idempotent_ids
from auditor.readers.jsonl import read_json_events
from auditor.readers.parsing import parse_rows
from auditor.store.events import all_events, trace_events
from auditor.store.ingest import ingest
from auditor.store.results import now


class AnyText(StringConverter):
    regex = r"[^\x00]+"


register_converter(AnyText, "anytext")
router = Router(tags=["events"])

_EVENT = schemas.reference("Event")
_LINES = {"application/x-ndjson": {"type": "string", "description": "One `Event` on each line."}}
_SENT = schemas.content(
    "JSON Lines, a JSON array or one event; plain or gzip.",
    {"application/json": {"anyOf": [{"type": "array", "items": _EVENT, "minItems": 1}, _EVENT]}, **_LINES},
)
_RETRY_KEY = {"in": "header", "name": "Idempotency-Key", "schema": {"type": "string"}}


@router.post(
    "/events",
    auth=MAY_INGEST,
    response={200: schemas.Receipt, 400: schemas.EmptyReceipt | schemas.Failure},
    openapi_extra={"requestBody": {"required": True, **_SENT}, "parameters": [_RETRY_KEY]},
)
def send_events(request: KeyedRequest, point: NameParameter | None = None) -> HttpResponse:
    """Answers after the events are committed. An `Idempotency-Key` header makes a retry safe without ids."""
    retry_key = request.headers.get("Idempotency-Key")
    rows = read_json_events(io.BytesIO(read_body(request)))
    new_id = idempotent_ids(retry_key) if retry_key else fresh_ids()
    receipt = ingest(request.auth.project, parse_rows(rows, new_id=new_id, received=now(), point=point))
    answer = {
        "accepted": receipt.accepted,
        "duplicates": receipt.duplicates,
        "rejected": [asdict(one) for one in receipt.rejected[: limits.MAX_LISTED_PROBLEMS]],
        "rejected_count": len({one.line for one in receipt.rejected}),
        "warnings": [asdict(one) for one in receipt.notes[: limits.MAX_LISTED_PROBLEMS]],
        "warning_count": len(receipt.notes),
    }
    if receipt.accepted or receipt.duplicates:
        return JsonResponse(answer)
    return JsonResponse({"detail": "The body holds no usable event.", **answer}, status=400)


@router.get("/events", auth=MAY_READ, openapi_extra={"responses": {200: schemas.content("OK", _LINES)}})
def export_events(request: KeyedRequest) -> StreamingHttpResponse:
    """Every stored event as JSON Lines, in a form that `auditor load` reads back."""

    def chunks() -> Iterator[bytes]:
        events = map(to_fields, all_events(request.auth.project_id))
        while batch := list(islice(events, 100)):
            yield msgspec.json.Encoder().encode_lines(batch)

    return StreamingHttpResponse(chunks(), content_type="application/x-ndjson")


@router.get(
    "/traces/{anytext:trace}", auth=MAY_READ, response={200: schemas.TraceEvents, 404: schemas.Failure}
)
def get_trace(request: KeyedRequest, trace: str) -> HttpResponse:
    """One trace's events, in order."""
    events = trace_events(request.auth.project_id, trace)
    if not events:
        raise Http404("This project has no such trace.")
    body = msgspec.json.encode({"events": [to_fields(event) for event in events]})
    return HttpResponse(body, content_type="application/json")
