from django.contrib.auth.views import LogoutView
from django.urls import include, path

from auditor.web.views import (
    account,
    assets,
    config_editor,
    configuration,
    findings,
    overview,
    point,
    projects,
    reports,
    rules,
    settings,
    trace,
    traces,
)

project_pages = [
    path("", overview.overview, name="overview"),
    path("pulse/", overview.pulse, name="pulse"),
    path("point/", point.point, name="point"),
    path("traces/", traces.traces, name="traces"),
    path("trace/", trace.trace, name="trace"),
    path("event/", trace.raw_event, name="event"),
    path("findings/", findings.findings, name="findings"),
    path("findings/<slug:key>/", findings.finding, name="finding"),
    path("rules/", rules.rules, name="rules"),
    path("configuration/", configuration.configuration, name="configuration"),
    path("configuration/<int:number>/", configuration.version, name="config-version"),
    path("configuration/starter/", configuration.starter, name="starter-config"),
    path("configuration/edit/", config_editor.edit, name="edit-config"),
    path("configuration/edit/preview/", config_editor.preview_draft, name="preview-config"),
    path("configuration/edit/upload/", config_editor.upload, name="upload-config"),
    path("reports/", reports.reports, name="reports"),
    path("reports/current.<slug:format>", reports.download, name="download-report"),
    path("settings/", settings.general, name="settings"),
    path("settings/keys/", settings.keys, name="keys"),
    path("settings/keys/<int:key_id>/revoke/", settings.revoke, name="revoke-key"),
    path("settings/members/", settings.members, name="members"),
    path("settings/members/<int:membership_id>/remove/", settings.remove_member, name="remove-member"),
]

urlpatterns = [
    path("", projects.home, name="home"),
    path("projects/", projects.projects, name="projects"),
    path("p/<slug:slug>/", include(project_pages)),
    path("sign-in/", account.SignIn.as_view(), name="sign-in"),
    path("sign-in/<slug:token>/", account.use_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", account.account, name="account"),
    path("assets/plotly-<str:version>.min.js", assets.plotly, name="plotly"),
]
