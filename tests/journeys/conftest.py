"""Most journeys share a server, each in a project of its own, since starting one takes longer than they do."""

from contextlib import ExitStack
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.server import STACKS, Server
from tests.support.services import chromium

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def shared(tmp_path_factory):
    servers = []
    with ExitStack() as running:

        @cache
        def started(stack, *options):
            server = running.enter_context(Server(tmp_path_factory.mktemp("shared"), stack))
            servers.append(server)
            return server.start(*options)

        yield started
    for server in servers:
        assert "Traceback" not in server.log, server.log


@pytest.fixture(params=STACKS)
def server(request, shared):
    return shared(request.param)


@pytest.fixture(scope="package")
def demo(shared):
    server = shared("embedded", "--demo")
    server.api("demo-simulated").audit()
    return server


@pytest.fixture(scope="package")
def browser():
    """It ends with the journeys, since Django refuses queries while Playwright's event loop runs."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium())


@pytest.fixture
def page(browser):
    """A browser page that fails the test on any console error, or any request to another host."""
    page = browser.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    local = ("http://127.0.0.1:", "blob:", "data:", "file:")
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield page
    for context in browser.contexts:
        context.close()
    assert faults == []
