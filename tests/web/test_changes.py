import re
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import OperationalError

from auditor.alerts import actions
from auditor.store.changes import Topic
from auditor.store.models import Change, ComponentRole
from tests.support.inputs import shared_pair
from tests.support.stored import send

ADMIN = "admin-of-acme"
WAIVING = "waivers: [{rule: shared-model, reason: Tests decide.}]"


@pytest.fixture
def admin(project, member):
    return member(project)


def record(project, topic):
    return list(project.changes.filter(topic=topic).order_by("id").values_list("author", "summary"))


def test_keys_are_recorded_from_every_way_in_without_their_secret(project, admin, monkeypatch):
    monkeypatch.setenv("LOGNAME", "ops")
    out = StringIO()
    call_command("keys", "create", "--project", "acme", "--name", "CI", "--scope", "read", stdout=out)
    shown = out.getvalue() + admin.post("/p/acme/settings/keys/", {"scope": "ingest"}).text
    shown += admin.post("/p/acme/connect/").text
    first, second, third = project.keys.order_by("id")
    for _ in range(2):
        admin.post(f"/p/acme/settings/keys/{first.id}/revoke/")
    call_command("keys", "revoke", second.prefix, "--project", "acme", stdout=out)
    assert record(project, Topic.KEYS) == [
        ("auditor keys, run by ops", f"Created {first} (“CI”): read only."),
        (ADMIN, f"Created {second}: ingest only."),
        (ADMIN, f"Created {third} (“Connect page”): ingest only."),
        (ADMIN, f"Revoked {first} (“CI”)."),
        ("auditor keys, run by ops", f"Revoked {second}."),
    ]
    secrets, page = set(re.findall(r"ba_\w{48}", shown)), admin.get("/p/acme/settings/changes/").text
    assert len(secrets) == 3
    assert not any(secret in page for secret in secrets)


def test_channels_are_recorded_without_their_token(project, admin):
    fields = {"name": "On call", "target": "https://me:pw@hooks.example.test/T0KEN", "min_severity": "high"}
    admin.post("/p/acme/settings/alerts/new/", fields)
    url = f"/p/acme/settings/alerts/{project.channels.get().id}/"
    for change in {"min_severity": "low"}, {"min_severity": "low"}, {"action": "remove"}:
        admin.post(url, change)
    assert [summary for _, summary in record(project, Topic.CHANNELS)] == [
        "Added “On call” (https://hooks.example.test/…), for high findings and above.",
        "Changed the minimum severity of “On call” (https://hooks.example.test/…) from high to low.",
        "Removed “On call” (https://hooks.example.test/…).",
    ]


def test_the_weekly_reports_recipients_are_recorded(project, admin, settings):
    settings.EMAIL_URL = "memorymail://"
    for recipients in "kim@example.test", "kim@example.test", "":
        admin.post("/p/acme/reports/weekly/", {"recipients": recipients})
    assert record(project, Topic.CHANNELS) == [
        (ADMIN, "Set the weekly report to go to kim@example.test."),
        (ADMIN, "Set the weekly report to go to nobody."),
    ]


def test_waivers_are_recorded_from_the_page_and_from_the_configuration(project, admin, api):
    send(project, shared_pair())
    finding = project.findings.get()
    url = f"/p/acme/findings/{finding.key}/"
    admin.post(
        url,
        {
            "action": "waive",
            "reason": "Known.\r\nSafe.",
            "until": "2099-01-31",
            "seen": actions.reviewed(finding),
        },
    )
    admin.post(url, {"action": "unwaive"})
    for text in WAIVING, WAIVING, "{}":
        api.put("/api/v1/config", text, content_type="application/yaml")
    key, terms = f"key {project.keys.get()}", "shared-model at every point: “Tests decide.”"
    assert record(project, Topic.WAIVERS) == [
        (ADMIN, "Waived shared-model at forge through 2099-01-31: “Known. Safe.”"),
        (ADMIN, "Ended the waiver of shared-model at forge through 2099-01-31: “Known. Safe.”"),
        (key, f"In version 1 of the configuration, waived {terms}"),
        (key, f"In version 2 of the configuration, ended the waiver of {terms}"),
    ]
    assert record(project, Topic.CONFIGURATION) == [
        (key, f"Stored version {n}: auditor.yaml.") for n in (1, 2)
    ]


def test_members_roles_and_settings_are_recorded(project, admin):
    for role in 1, 1, 2:
        admin.post("/p/acme/settings/members/", {"username": "kim", "role": role})
    admin.post(f"/p/acme/settings/members/{project.memberships.get(user__username='kim').id}/remove/")
    admin.post("/p/acme/settings/", {"window_days": 30, "text_policy": "drop"})
    admin.post("/p/acme/settings/retention/", {"days": 90})
    ComponentRole.objects.create(
        project=project, key="k", point="forge", component="critic", role="generator"
    )
    admin.post("/p/acme/connect/roles/", {"key": "k", "role": "judge"})
    assert [change.summary for change in project.changes.filter(author=ADMIN).order_by("id")] == [
        "Invited kim as viewer.",
        "Changed kim from viewer to editor.",
        "Removed kim, who was editor.",
        "Changed “Free text” from keep to drop.",
        "Changed retention from off to 90 days.",
        "Set the role of critic at forge to judge.",
    ]


def test_a_change_that_cannot_be_recorded_is_not_made(project, admin, monkeypatch):
    def refuse(*_, **__):
        raise OperationalError("disk full")

    monkeypatch.setattr(Change, "save", refuse)
    assert admin.post("/p/acme/settings/keys/", {"scope": "read"}).status_code == 503
    assert admin.post("/p/acme/settings/members/", {"username": "kim", "role": 1}).status_code == 503
    assert (project.keys.count(), project.memberships.count()) == (0, 1)


def test_the_record_is_paged_and_filtered(project, admin):
    for number in range(60):
        project.changes.create(
            topic=Topic.KEYS if number else Topic.MEMBERS, author="a", summary=f"No. {number}"
        )

    def shown(query):
        return [
            int(n) for n in re.findall(r"No\. (\d+)", admin.get(f"/p/acme/settings/changes/?{query}").text)
        ]

    assert shown("") + shown("page=2") == list(range(59, -1, -1))
    assert (shown("topic=members"), len(shown("page=x&topic=y"))) == ([0], 50)
