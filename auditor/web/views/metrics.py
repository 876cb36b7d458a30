from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from auditor.store.credentials import find_key
from auditor.store.models import Project
from auditor.store.projects import every_project, visible_projects

_TEXT_FORMAT = "text/plain; version=0.0.4; charset=utf-8"


@csrf_exempt
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    """The operator's token reads every project, a key its own, and a member theirs."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    token = token.strip() if scheme.lower() == "bearer" else ""
    if token and constant_time_compare(token, settings.METRICS_TOKEN):
        return _exposition(list(every_project()))
    if token and (key := find_key(token)):
        if not key.allows("read"):
            return JsonResponse({"detail": "This key does not have the read scope."}, status=403)
        return _exposition([key.project])
    if not token and request.user.is_authenticated:
        return _exposition(list(visible_projects(request.user)))
    detail = "Send AUDITOR_METRICS_TOKEN or a project's API key as `Authorization: Bearer KEY`."
    return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})


def _exposition(projects: list[Project]) -> HttpResponse:
    # Imported late, so that a server which nobody scrapes does not hold it in memory.
    from prometheus_client import generate_latest

    from auditor.web.metrics import StoreCollector

    return HttpResponse(generate_latest(StoreCollector(projects)), content_type=_TEXT_FORMAT)
