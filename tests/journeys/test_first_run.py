"""From the printed link to a finding and a report, in Chromium."""

import subprocess

import pytest
from playwright.sync_api import Error, expect

from tests.support.inputs import CONFIGS
from tests.support.server import STACKS, Server
from tests.support.services import wait_for


@pytest.fixture(params=STACKS)
def server(request, tmp_path):
    """A new one, which has no project yet."""
    with Server(tmp_path, request.param, is_first_start=True) as server:
        yield server.start()
    assert "Traceback" not in server.log, server.log


def test_a_newcomer_connects_and_sees_findings_come_and_go_without_a_reload(server, page):
    page.goto(server.link)
    page.get_by_label("Name").fill("first")
    page.get_by_role("button", name="Create a project").click()
    page.get_by_role("link", name="Show the snippets").click()
    page.get_by_role("button", name="Create a key").click()
    expect(page.locator("#new-key")).to_be_visible()
    snippet = page.locator("pre", has_text="curl").inner_text()
    page.get_by_role("link", name="Overview", exact=True).click()
    expect(page.get_by_role("heading", name="Send your first events")).to_be_visible()
    page.evaluate("window.notReloaded = true")

    subprocess.run(["sh", "-c", snippet], check=True, capture_output=True)
    expect(page.get_by_role("link", name="Judge and repairer run on one model")).to_be_visible()
    api, critical = server.api("first"), page.get_by_role("link", name="Judge and repairer share a model key")
    api.put("/api/v1/config", data=(CONFIGS / "platform.yaml").read_bytes())
    expect(critical).to_be_visible()
    api.put("/api/v1/config", data=(CONFIGS / "platform-mended.yaml").read_bytes())
    expect(critical).to_be_hidden()
    assert page.evaluate("window.notReloaded")

    page.get_by_role("link", name="Judge and repairer run on one model").click()
    page.get_by_role("link", name="r1").click()
    expect(page.locator(".timeline > li")).to_have_count(2)


def test_a_heatmap_cell_leads_to_what_both_judges_missed(demo, page):
    demo.open(page, "demo-simulated")
    page.locator(".point", has_text="support-answers").get_by_role("link", name="Effective votes").click()
    cell = page.locator(".heatmap-label text").nth(1)

    def hint():
        # Plotly's own layer lies over the cells and takes the pointer.
        cell.hover(force=True)
        return page.locator(".hovertext").all_text_contents()

    # A pointer that was there before the chart was ready, or drawn again, gets no hint until it moves.
    _, count = wait_for(hint, "the cell's hint", ignoring=Error)[0].split("both wrong on ")
    cell.click(force=True)
    expect(page.get_by_role("heading", name="Missed by")).to_be_visible()
    assert page.locator("[data-count] b").inner_text().startswith(f"{count} of the ")
    page.locator(".items td a").first.click()
    assert page.get_by_text("wrong: the truth is").count() >= 2
