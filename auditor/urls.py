from django.conf import settings
from django.urls import include, path, re_path

from auditor.api.health import healthz
from auditor.api.otlp import export
from auditor.api.v1 import api, no_such_route
from auditor.web.views.metrics import metrics

urlpatterns = [
    path("api/v1/", api.urls),
    re_path("^api/", no_such_route),
    re_path(r"^v1/(?P<signal>traces|logs)$", export),
    path("healthz", healthz),
    path("metrics", metrics),
    path("", include("auditor.web.urls")),
]
if settings.OIDC:
    urlpatterns.append(path("", include("auditor.web.sso.urls")))
