"""What Langfuse's SDKs call, other than the route for spans. The answers have the shapes that they parse."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from ninja.errors import HttpError

from auditor import limits
from auditor.api.auth import NO_LANGFUSE_KEY, sender_key
from auditor.api.bodies import read_body
from auditor.readers.otlp.from_json import load
from auditor.readers.otlp.scores import read_batch, read_scores
from auditor.readers.records import AcceptedSpan, Rejected, TooLargeError, UnreadableError
from auditor.store.ingest import ingest
from auditor.store.models import Project
from auditor.store.results import now

logger = logging.getLogger(__name__)

View = Callable[[HttpRequest], HttpResponse]
Handler = Callable[[HttpRequest, Project], HttpResponse]


def _failure(status: int, detail: str, headers: dict[str, str] | None = None) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status, headers=headers)


def _route(method: str) -> Callable[[Handler], View]:
    def decorate(handler: Handler) -> View:
        @csrf_exempt
        @wraps(handler)
        def view(request: HttpRequest) -> HttpResponse:
            if request.method != method:
                return _failure(405, f"Use {method}.", {"Allow": method})
            try:
                if key := sender_key(request):
                    return handler(request, key.project)
                return _failure(401, NO_LANGFUSE_KEY, {"WWW-Authenticate": 'Basic realm="auditor"'})
            except HttpError as error:
                return _failure(error.status_code, str(error))
            except UnreadableError as error:
                return _failure(413 if isinstance(error, TooLargeError) else 400, str(error))

        return view

    return decorate


def _store(project: Project, records: list[AcceptedSpan | Rejected]) -> list[Rejected]:
    rejected = ingest(project, records).rejected
    if rejected:
        # Before version 5, the SDK logs a stock sentence in place of our reason.
        reason = rejected[0].message
        logger.warning("Refused %d from Langfuse's SDK for %s: %s", len(rejected), project.slug, reason)
    return rejected


@_route("POST")
def scores(request: HttpRequest, project: Project) -> HttpResponse:
    body = load(read_body(request))
    records = list(read_scores(body, now()))
    rejected = _store(project, records)
    if isinstance(body, dict):
        if isinstance(only := records[0], Rejected):
            return _failure(400, only.message)
        return JsonResponse({"id": _id(body) or only.span.id})
    if not rejected:
        return JsonResponse({"message": "Accepted"}, status=202)
    errors = [
        {"message": f"score {one.line}: {one.message}"} for one in rejected[: limits.MAX_LISTED_PROBLEMS]
    ]
    answer = {"accepted": len(records) - len(rejected), "rejected": len(rejected), "errors": errors}
    return JsonResponse(answer, status=207)


@_route("POST")
def ingestion(request: HttpRequest, project: Project) -> HttpResponse:
    body = load(read_body(request))
    faults = {one.line: one.message for one in _store(project, list(read_batch(body, now())))}
    ids = dict(enumerate(map(_id, body["batch"]), 1))
    successes = [{"id": ids[place], "status": 201} for place in ids if place not in faults]
    errors = [{"id": ids[place], "status": 400, "message": fault} for place, fault in faults.items()]
    return JsonResponse({"successes": successes, "errors": errors[: limits.MAX_LISTED_PROBLEMS]}, status=207)


def _id(member: Any) -> str:
    given = member.get("id") if isinstance(member, dict) else None
    return given if isinstance(given, str) else ""


@_route("GET")
def projects(request: HttpRequest, project: Project) -> HttpResponse:
    """For `auth_check()`. A key that may only send learns nothing here, not even the project's name."""
    anonymous = {"id": "auditor", "name": "Byzantine Auditor"}
    return JsonResponse({"data": [{**anonymous, "organization": anonymous, "metadata": {}}]})


@_route("POST")
def media(request: HttpRequest, project: Project) -> HttpResponse:
    """Images and sound are not audited. Given no address to upload to, the SDK moves on without an error."""
    read_body(request)
    return JsonResponse({"mediaId": "not-stored", "uploadUrl": None})
