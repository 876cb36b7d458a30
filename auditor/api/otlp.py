"""OTLP over HTTP. Its answers are protobuf or JSON as the request was, so it stands outside the JSON API."""

import logging
from typing import Literal

from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from ninja.errors import HttpError

from auditor.api.auth import NO_LANGFUSE_KEY, sender_key
from auditor.api.bodies import read_body
from auditor.api.otlp_answers import JSON, PROTOBUF, export_answer, status_answer
from auditor.readers.records import TooLargeError, UnreadableError
from auditor.store.ingest import ingest
from auditor.store.results import now

logger = logging.getLogger(__name__)

Signal = Literal["traces", "logs", "metrics"]


def _failure(status: int, message: str, is_json: bool, **headers: str) -> HttpResponse:
    spelled = {name.replace("_", "-"): value for name, value in headers.items()}
    return HttpResponse(
        status_answer(message, is_json), JSON if is_json else PROTOBUF, status, headers=spelled
    )


@csrf_exempt
def export(request: HttpRequest, signal: Signal) -> HttpResponse:
    is_json = request.content_type == JSON
    if request.method != "POST":
        return _failure(405, "Use POST.", is_json, Allow="POST")
    try:
        return _export(request, signal, is_json)
    except HttpError as error:
        return _failure(error.status_code, str(error), is_json)
    except UnreadableError as error:
        return _failure(413 if isinstance(error, TooLargeError) else 400, str(error), is_json)
    except Error as error:
        logger.warning("The database is busy or away: %s", error)
        # Exporters retry a 503, and drop the batch on a 500.
        return _failure(503, "The database is busy or away. Try again.", is_json, Retry_After="2")


def _export(request: HttpRequest, signal: Signal, is_json: bool) -> HttpResponse:
    from auditor.readers.otlp.decode import decode_request

    key = sender_key(request)
    if key is None and request.path.startswith("/api/public/"):
        return _failure(401, NO_LANGFUSE_KEY, is_json, WWW_Authenticate='Basic realm="auditor"')
    if key is None:
        return _failure(
            401,
            "Send a project's API key as `Authorization: Bearer KEY`.",
            is_json,
            WWW_Authenticate="Bearer",
        )
    if request.content_type not in (JSON, PROTOBUF):
        return _failure(415, f"The Content-Type must be {PROTOBUF} or {JSON}.", is_json)
    body = read_body(request)
    rejected = []
    # The standard variables send metrics too, and an exporter logs an error each time that they are refused.
    if body and signal != "metrics":
        rejected = ingest(key.project, decode_request(body, signal, is_json, now())).rejected
    return HttpResponse(export_answer(signal, rejected, is_json), JSON if is_json else PROTOBUF)
