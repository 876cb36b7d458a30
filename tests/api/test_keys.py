import re

import pytest
from django.test import Client

from auditor.store.credentials import create_key, find_key, revoke_key
from auditor.store.models import ApiKey
from auditor.store.projects import create_project
from tests.support.inputs import shared_pair
from tests.support.stored import send


def keyed(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"})


def test_every_documented_route_needs_a_key(project, member):
    paths = Client().get("/api/v1/openapi.json").json()["paths"]
    calls = [
        (method, re.sub(r"\{\w+\}", "1", path))
        for path in paths
        for method in paths[path]
        if "security" in paths[path][method]
    ]
    assert len(calls) >= 6
    for client in Client(), keyed("ba_wrong"), member(project):
        assert {client.generic(method.upper(), path).status_code for method, path in calls} == {401}


def test_a_key_is_stored_hashed_and_stops_working_when_revoked(project):
    secret = create_key(project)
    assert secret not in str(ApiKey.objects.values().get())
    assert keyed(secret).get("/api/v1/status").status_code == 200
    revoke_key(find_key(secret))
    assert keyed(secret).get("/api/v1/status").status_code == 401


@pytest.mark.parametrize(("scope", "statuses"), [("ingest", (200, 403)), ("read", (403, 200))])
def test_a_scope_narrows_a_key(project, scope, statuses):
    client = keyed(create_key(project, scope=scope))
    sent = client.post("/api/v1/events", shared_pair(), content_type="application/json")
    assert (sent.status_code, client.get("/api/v1/audit").status_code) == statuses


def test_a_key_sees_nothing_of_another_project(project):
    assert send(project, shared_pair())["findings"]
    other = keyed(create_key(create_project("other")))
    assert other.get("/api/v1/audit").json()["findings"] == []
    assert other.get("/api/v1/status").json()["events"] == 0
    assert other.get("/api/v1/traces/r1").status_code == 404
    assert b"".join(other.get("/api/v1/events").streaming_content) == b""
