from django.urls import include, path

from auditor.api.health import healthz
from auditor.api.v1 import api

urlpatterns = [
    path("api/v1/", api.urls),
    path("healthz", healthz),
    path("", include("auditor.web.urls")),
]
