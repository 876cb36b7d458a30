"""A backup of a running server, brought back on SQLite and moved to PostgreSQL."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import requests

from tests.shared_data import SAMPLES
from tests.support.inputs import CONFIGS, shared_pair
from tests.support.server import STACKS, Api, Server
from tests.support.services import wait_for

PASSWORD = "plum-kettle-41"


def submit(browser, url, **fields):
    browser.get(url)
    return browser.post(url, fields | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})


def contents(api):
    paths = ("events", "reports/1/pdf", "reports/1/json")
    answers = [api.get(f"/api/v1/{path}") for path in paths]
    assert all(answer.ok for answer in answers)
    document, status = api.audit(), api.get("/api/v1/status").json()
    del status["analysed_through"]
    return document, status, [answer.content for answer in answers]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("source")) as server:
        api, busy, browser = server.start().api("acme"), server.api("busy"), requests.Session()
        browser.get(server.link)
        submit(browser, f"{server.url}/account/", new_password1=PASSWORD, new_password2=PASSWORD)
        api.put("/api/v1/config", data=(CONFIGS / "platform.yaml").read_bytes()).raise_for_status()
        api.post("/api/v1/events", json=shared_pair(text="tab\t, \\N, 日本語\n")).raise_for_status()
        spans = (SAMPLES / "otlp/otel-py-default/01-traces.pb").read_bytes()
        api.post(
            "/v1/traces", data=spans, headers={"Content-Type": "application/x-protobuf"}
        ).raise_for_status()
        api.audit()
        server.run("report", "--project", "acme", check=True)
        expected, done, sent = contents(api), threading.Event(), []

        def send():
            while not done.wait(0.05):
                busy.post("/api/v1/events", json=shared_pair(trace=f"t{len(sent)}")).raise_for_status()
                sent.append(True)

        file = server.folder / "backup.zip"
        with ThreadPoolExecutor(1) as pool:
            sending = pool.submit(send)
            wait_for(lambda: sent or sending.done(), "the first batch")
            acknowledged, result = len(sent), server.run("backup", file)
            done.set()
            sending.result()
        result.check_returncode()
        assert "Stop it first" in server.run("restore", file, "--replace").stderr
    return SimpleNamespace(
        file=file, key=api.key, busy_key=busy.key, expected=expected, acknowledged=acknowledged
    )


@pytest.mark.parametrize("stack", STACKS)
def test_everything_is_as_it_was_and_ingest_goes_on(source, stack, tmp_path):
    with Server(tmp_path, stack, is_first_start=True) as server:
        server.run("restore", source.file, check=True)
        api, busy = Api(server.start().url, source.key), Api(server.url, source.busy_key)
        assert contents(api) == source.expected
        sampled = "print(StoredSample.objects.filter(project__name='acme').count())"
        assert server.run("shell", "-c", sampled, check=True).stdout.split()[-1] == "1"
        signed_in = submit(requests.Session(), f"{server.url}/sign-in/", username="admin", password=PASSWORD)
        assert signed_in.url.endswith("/projects/")

        # Each batch is there whole, and the work that it left pending is finished.
        events = busy.get("/api/v1/status").json()["events"]
        assert events == 2 * busy.audit()["points"]["forge"]["repair"]["loops"] >= 2 * source.acknowledged
        assert busy.post("/api/v1/events", json=shared_pair(trace="later")).json()["accepted"] == 2
        assert busy.audit()["points"]["forge"]["activity"]["events"] == events + 2
    assert "Traceback" not in server.log, server.log
