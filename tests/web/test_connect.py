import html
import re

import pytest

from auditor.store.credentials import find_key
from auditor.store.models import Membership
from tests.support.stored import query_plans, send


def test_the_snippets_carry_a_new_ingest_only_key_once(project, member):
    admin = member(project)
    secrets = re.findall(r"ba_\w{48}", admin.post("/p/acme/connect/").text)
    assert secrets == [secrets[0]] * 5
    assert find_key(secrets[0]).scope == "ingest"
    assert secrets[0] not in admin.get("/p/acme/connect/").text


def test_an_editor_cannot_make_a_key(project, member):
    assert member(project, Membership.Role.EDITOR).post("/p/acme/connect/").status_code == 403


def polled_address(viewer):
    return html.unescape(re.search(r'hx-get="([^"]*arrival[^"]*)', viewer.get("/p/acme/connect/").text)[1])


def test_only_what_arrives_after_the_page_opened_counts_as_received(project, member):
    viewer = member(project, Membership.Role.VIEWER)
    for word in "First", "New":
        poll = polled_address(viewer)
        assert "Waiting" in viewer.get(poll).text
        send(project, [{"kind": "verdict", "id": word, "verdict": "pass"}])
        assert f"{word} event received" in viewer.get(poll).text


@pytest.mark.parametrize("sent", [0, 1])
def test_waiting_for_an_arrival_does_not_walk_through_other_projects(project, member, sent):
    send(project, [{"kind": "verdict", "verdict": "pass"}] * sent)
    viewer = member(project, Membership.Role.VIEWER)
    with query_plans("store_event", "store_span") as plans:
        assert "Waiting" in viewer.get(polled_address(viewer)).text
    assert [plan for plan in plans if "SCAN" in plan] == []
