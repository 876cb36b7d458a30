"""The status page and the metrics, while real workers die and come back."""

import os
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.inputs import shared_pair
from tests.support.server import Server
from tests.support.services import wait_for


@pytest.mark.postgresql
def test_a_killed_worker_shows_and_so_does_its_return(tmp_path, page):
    processes = {}

    def start(*command):
        name = command[0] if command[0] == "web" else command[-1]
        processes[name] = subprocess.Popen([*server.program, *command], env=server.env, cwd=tmp_path)

    def gauge(series):
        lines = api.get("/metrics").text.splitlines()
        return float(next(line for line in lines if line.startswith(f"auditor_{series} ")).split()[-1])

    with Server(tmp_path, "postgresql") as server:
        server.env["AUDITOR_URL"] = server.url
        api = server.api("acme")
        try:
            for command in (
                ("web", "--port", str(server.port)),
                ("beat",),
                ("worker", "quick"),
                ("worker", "slow"),
                ("worker", "alerts"),
            ):
                start(*command)
            wait_for(lambda: api.get("/healthz").ok, "the web server", ignoring=OSError)
            page.goto(server.new_link())
            page.click("#pulse a")
            expect(page.locator(".lead")).to_have_text("Everything is running and keeping up.")
            quick, slow = (os.getpriority(os.PRIO_PROCESS, processes[name].pid) for name in ("quick", "slow"))
            assert slow == min(quick + 10, 19)

            processes["slow"].kill()
            processes["alerts"].terminate()
            api.post("/api/v1/events", json=shared_pair()).raise_for_status()
            expect(page.locator(".lead")).to_have_text(
                "The slow worker and the alerts worker are not running."
            )
            # One that was stopped has signed off. One that was killed could not.
            assert ["Last heard" in page.inner_text(row) for row in ("#slow", "#alerts")] == [True, False]
            assert gauge('processes{role="slow"}') == 0
            assert gauge('queue_lag_seconds{project="acme",queue="slow"}') > 5

            start("worker", "slow")
            expect(page.locator(".lead")).to_have_text("The alerts worker is not running.")
            assert api.audit()["points"]["forge"]["activity"]["events"] == 2
            assert gauge('queue_lag_seconds{project="acme",queue="slow"}') == 0
        finally:
            page.goto("about:blank")
            for process in processes.values():
                process.terminate()
            for process in processes.values():
                process.wait(30)
