"""The compose file's commands as plain processes, which share nothing but PostgreSQL and Redis."""

import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
import requests
from ruamel.yaml import YAML

from tests.support.inputs import found, shared_pair
from tests.support.server import AUDITOR, Api, clean_environment, run_auditor
from tests.support.services import Postgres, Redis, free_port, wait_for

SERVICES = YAML(typ="safe").load(Path(__file__).parents[2] / "compose.yaml")["services"]
SECRET = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOP"


class Cluster:
    def __init__(self, folder):
        self.folder, self.postgres, self.redis, self.port = folder, Postgres(), Redis(), free_port()
        self.url, self.processes = f"http://127.0.0.1:{self.port}", {}
        self._shared = {
            "DATABASE_URL": self.postgres.new_database(),
            "CELERY_BROKER_URL": self.redis.url,
            "AUDITOR_SECRET_KEY": SECRET,
            "AUDITOR_DATABASE_TIMEOUT_S": "3",
        }

    def env(self, name):
        return clean_environment(**self._shared, AUDITOR_HOME=str(self.folder / name))

    def start(self, name):
        on_loopback = ["--host", "127.0.0.1", "--port", str(self.port)] if name == "web" else []
        with (self.folder / f"{name}.log").open("a") as log:
            command = [*AUDITOR, *SERVICES[name]["command"], *on_loopback]
            self.processes[name] = subprocess.Popen(command, env=self.env(name), stderr=log, process_group=0)

    def kill(self, name):
        with suppress(ProcessLookupError):
            os.killpg(self.processes[name].pid, signal.SIGKILL)
        self.processes[name].wait()


@pytest.fixture
def cluster(tmp_path):
    cluster = Cluster(tmp_path)
    try:
        for name in [name for name, service in SERVICES.items() if "build" in service]:
            cluster.start(name)
        wait_for(lambda: requests.get(f"{cluster.url}/healthz").ok, "the web server", ignoring=OSError)
        yield cluster
    finally:
        for name in cluster.processes:
            cluster.kill(name)
        cluster.redis.stop()
        cluster.postgres.stop()


def test_nothing_acknowledged_is_lost_or_doubled_while_each_part_fails(cluster):
    key = run_auditor("keys", "create", "--project", "acme", env=cluster.env("command")).stdout.strip()
    api, done, acknowledged, statuses = Api(cluster.url, key), threading.Event(), [], set()

    def send(sender):
        own, number = Api(cluster.url, key), 0
        while not done.wait(0.1) and number < 3000:
            trace = f"{sender}-{number}"
            events = [
                one | {"id": f"{trace}-{one['kind']}"} for one in shared_pair(trace=trace, point=sender)
            ]

            def post(events=events):
                statuses.add(status := own.post("/api/v1/events", json=events).status_code)
                return status == 200

            wait_for(post, "an answer", ignoring=requests.RequestException)
            acknowledged.append(trace)
            number += 1

    def while_sending(*steps):
        for step in steps:
            step()
        before = len(acknowledged)
        wait_for(lambda: len(acknowledged) > before + 6, "sending to go on")

    with ThreadPoolExecutor(3) as pool:
        senders = [pool.submit(send, name) for name in "abc"]
        try:
            while_sending()
            while_sending(lambda: cluster.kill("web"), lambda: cluster.start("web"))
            while_sending(lambda: cluster.kill("slow"), lambda: cluster.start("slow"))
            while_sending(cluster.redis.stop)
            while_sending(cluster.redis.start)
            while_sending(
                cluster.postgres.stop,
                lambda: wait_for(lambda: 503 in statuses, "a 503"),
                cluster.postgres.start,
            )
        finally:
            done.set()
        for sender in senders:
            sender.result()

    wait_for(lambda: api.get("/api/v1/status").json().get("pending") is False, "the analysis", seconds=150)
    document = api.audit()
    assert statuses == {200, 503}
    assert api.get("/api/v1/status").json()["events"] == 2 * len(acknowledged)
    assert sum(point["repair"]["loops"] for point in document["points"].values()) == len(acknowledged)
    assert [finding["point"] for finding in found(document, "shared-model")] == ["a", "b", "c"]


def test_the_deployment_check_is_clean_behind_a_tls_proxy():
    env = clean_environment(AUDITOR_URL="https://audit.example.test", AUDITOR_SECRET_KEY=SECRET)
    result = run_auditor("check", "--deploy", "--fail-level", "WARNING", env=env)
    assert result.returncode == 0, result.stderr
