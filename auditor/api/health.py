from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from auditor.store.models import Project


@login_not_required
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """A database that is away or not yet migrated makes this 503, as on every route."""
    Project.objects.exists()
    return JsonResponse({"status": "ok"})
