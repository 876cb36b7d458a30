import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.server import Server
from tests.support.services import need

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module", params=["embedded", "postgresql"])
def server(request, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), request.param) as server:
        yield server.start()
    assert "Traceback" not in server.log, server.log


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("demo")) as server:
        server.start("--demo").api("demo-simulated").audit()
        yield server
    assert "Traceback" not in server.log, server.log


@pytest.fixture
def page():
    """A browser page that fails the test on any console error, or any request to another host."""
    program = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        local = ("http://127.0.0.1:", "blob:", "data:", "file:")
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        yield page
    assert faults == []
