from django.urls import include, path, re_path

from auditor.api.health import healthz
from auditor.api.v1 import api, no_such_route

urlpatterns = [
    path("api/v1/", api.urls),
    re_path("^api/", no_such_route),
    path("healthz", healthz),
    path("", include("auditor.web.urls")),
]
