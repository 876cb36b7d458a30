from django.conf import settings
from django.urls import include, path, re_path

from auditor.api import langfuse
from auditor.api.health import healthz
from auditor.api.otlp import export
from auditor.api.v1 import api, no_such_route
from auditor.web.views.metrics import metrics

urlpatterns = [
    path("api/v1/", api.urls),
    path("api/public/otel/v1/traces", export, {"signal": "traces"}),
    path("api/public/scores", langfuse.scores),
    path("api/public/ingestion", langfuse.ingestion),
    path("api/public/projects", langfuse.projects),
    path("api/public/media", langfuse.media),
    re_path("^api/", no_such_route),
    re_path(r"^v1/(?P<signal>traces|logs|metrics)$", export),
    path("healthz", healthz),
    path("metrics", metrics),
    path("", include("auditor.web.urls")),
]
if settings.OIDC:
    urlpatterns.append(path("", include("auditor.web.sso.urls")))
