"""One project's trouble, on real processes, beside another project that must not notice."""

import os
import signal

import pytest
from playwright.sync_api import expect

from tests.support.inputs import event, found, shared_pair
from tests.support.server import STACKS, Server
from tests.support.services import wait_for

LIMITS = {"AUDITOR_MAX_POINTS": "30", "AUDITOR_MAX_COMPONENTS": "40", "AUDITOR_MAX_JOB_DEATHS": "1"}


@pytest.fixture(scope="module", params=STACKS)
def server(request, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), request.param, **LIMITS) as server:
        yield server.start()
    assert "Traceback" not in server.log, server.log


def from_pods(count):
    return [event("verdict", "judge", "gpt-4o", verdict="pass", point=f"shop-{n:03}x") for n in range(count)]


def is_audited(api, point):
    api.post("/api/v1/events", json=shared_pair(point=point, trace=point)).raise_for_status()
    return any(one["point"] == point for one in found(api.audit(), "shared-model"))


def test_names_with_ids_are_refused_past_the_limit_and_a_rule_is_offered(server, page):
    api = server.api("pods")
    steps = [
        one | {"component": f"{one['component']}-{n}"}
        for n in range(21)
        for one in shared_pair(trace=f"t{n}")
    ]
    answer = api.post("/api/v1/events", json=steps + from_pods(31)).json()
    assert [one["field"] for one in answer["rejected"]] == ["component"] * 2 + ["point"] * 2
    assert is_audited(server.api("calm"), "first")
    assert len(found(api.audit(), "shared-model")[0]["components"]) == 40
    server.open(page, "pods")
    expect(page.locator(".notice", has_text="has 30 points")).to_contain_text('{"shop-*": "shop"}')
    page.goto("about:blank")


def test_an_unknown_kind_of_job_stops_no_other(server):
    api = server.api("upgrading")
    queue = "from auditor.store.jobs import *; from auditor.store.projects import *; "
    queue += "enqueue([Job(find_project('upgrading').id, 'from the future')])"
    server.run("shell", "-c", queue, check=True)
    assert is_audited(api, "forge")


def test_a_large_report_holds_up_nothing_and_is_stopped_when_its_process_dies(server):
    api, calm = server.api("large"), server.api("beside")
    api.post("/api/v1/events", json=from_pods(30)).raise_for_status()
    api.audit()
    api.post("/api/v1/reports").raise_for_status()

    def report():
        return api.read("/api/v1/reports/1").json()

    wait_for(lambda: report()["status"].startswith(("Auditing", "Writing")), "the report to begin")
    [maker] = [pid for pid, command in server.processes().items() if "auditor.tasks.large" in command]
    # On SQLite, a pause within one of its writes would hold up everyone, so it is paused between them.
    wait_for(lambda: report()["status"] in ("Writing HTML", "Writing PDF"), "the typesetting")
    os.kill(maker, signal.SIGSTOP)
    try:
        assert is_audited(calm, "forge")
        assert report()["state"] == "pending"
    finally:
        os.kill(maker, signal.SIGKILL)
    wait_for(lambda: report()["state"] == "failed", "the report to be stopped")
    assert "its worker died" in report()["status"]
