from django.urls import path, re_path

from auditor.oidc import PROVIDER_ID
from auditor.web.sso import views

urlpatterns = [
    path("sso/start/", views.start, name="sso-start"),
    path("sso/connect/", views.connect, name="sso-connect"),
    path("sso/disconnect/", views.disconnect, name="sso-disconnect"),
    # Allauth looks this one up by its name and its argument.
    re_path(rf"^(?P<provider_id>{PROVIDER_ID})/callback/$", views.callback, name="openid_connect_callback"),
]
