import logging
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.db import Error, IntegrityError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect

logger = logging.getLogger(__name__)

# Plotly styles its charts inline, and exports them through blob and data addresses.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
# These take a key, not a session.
KEYED_PATHS = ("/api/", "/v1/", "/healthz", "/metrics")


def database_away(request: HttpRequest, error: Exception) -> HttpResponse:
    """503 and never 500, since clients retry the one and drop their batch on the other."""
    logger.warning("The database is busy or away: %s", error)
    headers = {"Retry-After": "2"}
    if request.path.startswith(KEYED_PATHS):
        return JsonResponse(
            {"detail": "The database is busy or away. Try again."}, status=503, headers=headers
        )
    return HttpResponse(render_to_string("errors/503.html"), status=503, headers=headers)


class BrowserPolicy(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        # PostgreSQL refuses NUL even in a query, and no stored name holds one.
        if "%00" in request.META.get("QUERY_STRING", "") and not request.path.startswith(KEYED_PATHS):
            return HttpResponse(render_to_string("404.html"), status=404)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response


class SignInRequired(LoginRequiredMiddleware):
    """Every page needs a signed-in user unless it says otherwise, so a new page cannot forget to ask."""

    def process_view(self, request: HttpRequest, view_func: Callable[..., Any], *rest: Any) -> Any:
        if request.path.startswith(KEYED_PATHS):
            return None
        try:
            response = super().process_view(request, view_func, *rest)
        except Error as error:
            return database_away(request, error)
        if response is None or "HX-Request" not in request.headers:
            return response
        # Leave the whole page, instead of swapping the sign-in form into a corner of it.
        page = urlsplit(request.headers.get("HX-Current-URL", "/"))._replace(scheme="", netloc="").geturl()
        return HttpResponseClientRedirect(redirect_to_login(page).url)


class DatabaseAway(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Error) and not isinstance(error, IntegrityError):
            return database_away(request, error)
        return None
