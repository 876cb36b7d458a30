"""Most journeys share a server, each in a project of its own, since starting one takes longer than they do."""

from contextlib import ExitStack
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.server import STACKS, Server
from tests.support.services import chromium

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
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


@pytest.fixture(params=[pytest.param(stack, marks=pytest.mark.xdist_group(stack)) for stack in STACKS])
def server(request, shared):
    return shared(request.param)


@pytest.fixture(scope="session")
def analysed_demo(shared):
    server = shared("embedded", "--demo")
    server.api("demo-simulated").audit()
    return server


@pytest.fixture(params=[pytest.param("demo", marks=pytest.mark.xdist_group("demo"))])
def demo(analysed_demo):
    return analysed_demo


@pytest.fixture
def page():
    """A browser page that fails the test on any console error, or any request to another host."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium()).new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        local = ("http://127.0.0.1:", "blob:", "data:", "file:")
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        yield page
    assert faults == []
