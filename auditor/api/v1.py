"""Version 1 of the API: its routes, and how errors become statuses."""

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from ninja.errors import AuthenticationError, HttpError, ValidationError

from auditor import __version__
from auditor.api import config, events, reports, results
from auditor.api.openapi import DocumentedApi
from auditor.readers.records import TooLargeError, UnreadableError

# A proxy gives the same statuses, and a client must keep the events that never got here.
_OUR_REFUSAL = {"Auditor-Refused": "true"}

api = DocumentedApi(title="Byzantine Auditor", version=__version__, urls_namespace="api", docs_url=None)
for module in (events, config, results, reports):
    api.add_router("", module.router)


@api.exception_handler(UnreadableError)
def _unreadable(request: HttpRequest, error: UnreadableError) -> HttpResponse:
    status = 413 if isinstance(error, TooLargeError) else 400
    return JsonResponse({"detail": str(error), "line": error.line}, status=status, headers=_OUR_REFUSAL)


@api.exception_handler(AuthenticationError)
def _no_key(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    detail = (
        "Send a project's API key as `Authorization: Bearer KEY`. This one is missing, unknown or revoked."
    )
    return JsonResponse(
        {"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer", **_OUR_REFUSAL}
    )


@api.exception_handler(HttpError)
def _refused(request: HttpRequest, error: HttpError) -> HttpResponse:
    return JsonResponse({"detail": str(error)}, status=error.status_code, headers=_OUR_REFUSAL)


@api.exception_handler(Http404)
def _not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    return JsonResponse({"detail": str(error)}, status=404)


@api.exception_handler(ValidationError)
def _bad_parameter(request: HttpRequest, error: ValidationError) -> HttpResponse:
    detail = "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors)
    return JsonResponse({"detail": detail}, status=400)


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    detail = "There is no such route. /api/v1/openapi.json lists them."
    if request.path.startswith("/api/public/"):
        detail = "This is Byzantine Auditor. It takes Langfuse's spans and scores, and keeps no prompts or datasets."
    return _not_found(request, Http404(detail))
