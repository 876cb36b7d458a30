"""Every kind of page in the demo: accessible in light and dark, and no wider than a phone."""

import os
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.services import need

# Contrast is all that the colour scheme changes, so the second pass checks only that.
VIOLATIONS = """async (runOnly) => {
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false, ...(runOnly && { runOnly }) });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id} (${nodes.length}): ${nodes[0].html.slice(0, 140)}`);
}"""
LINKS = "[...document.querySelectorAll('a[href]:not([download])')].map((link) => link.href.split('#')[0])"
NOT_PAGES = re.compile(r"/(export|event|span|starter)/|/reports/\d|/metrics$|/p/(?!demo-simulated/)")


def kind_of(url):
    """Pages that differ only in what they are about are one kind."""
    path, _, query = re.sub(r"/findings/[^/?]+/", "/findings/ID/", url).partition("?")
    return path, *re.findall(
        r"tab=(?:panel|repair|watchdog|corroboration|cost)|not-assessed|^name|queue=\w+", query
    )


def faults_of(page, axe):
    page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
    expect(page.locator("[data-figure]:not(.js-plotly-plot)")).to_have_count(0)
    page.evaluate(axe)
    yield from page.evaluate(VIOLATIONS, None)
    page.emulate_media(color_scheme="dark")
    yield from (f"dark: {one}" for one in page.evaluate(VIOLATIONS, ["color-contrast", "link-in-text-block"]))
    page.set_viewport_size({"width": 390, "height": 800})
    # Charts follow the window after a moment.
    page.evaluate(
        "Promise.all([...document.querySelectorAll('.js-plotly-plot')].map((one) => Plotly.Plots.resize(one)))"
    )
    if (width := page.evaluate("document.documentElement.scrollWidth")) > 390:
        yield f"{width} px wide on a phone"


def test_every_page_passes_axe_in_light_and_dark_and_fits_a_phone(demo, page):
    axe = Path(need(os.environ.get("AUDITOR_TEST_AXE"), "axe-core (AUDITOR_TEST_AXE)")).read_text()
    demo.open(page, "demo-simulated")
    queue, seen, faults = [page.url, f"{demo.url}/sign-in/"], set(), []
    while queue:
        url = queue.pop(0)
        if kind_of(url) in seen or not url.startswith(demo.url) or NOT_PAGES.search(url):
            continue
        seen.add(kind_of(url))
        page.emulate_media(color_scheme="light")
        page.set_viewport_size({"width": 1280, "height": 800})
        assert page.goto(url).ok, url
        queue += page.evaluate(LINKS)
        faults += [f"{url.removeprefix(demo.url)} {fault}" for fault in faults_of(page, axe)]
    assert not faults, "\n".join(faults)
    assert {"trace", "ID", "label", "edit", "members"} <= {kind[0].split("/")[-2] for kind in seen}


# What is cut off by the box that it scrolls in, or breaks in the middle of its one word.
CUT_OFF = """() => [
  ...[...document.querySelectorAll("main :is(.scroll, .tabs)")].filter((one) => one.scrollWidth > one.clientWidth),
  ...[...document.querySelectorAll(".findings .badge")].filter((one) => one.offsetHeight > 30),
].map((one) => one.innerText.slice(0, 40))"""


def test_nothing_is_cut_off_on_the_pages_of_someone_on_call(demo, page):
    project = f"{demo.url}/p/demo-simulated"
    page.goto(demo.new_link())
    page.goto(f"{project}/settings/alerts/new/?kind=webhook")
    page.locator("[name=name]").fill("On call")
    page.locator("[name=target]").fill(f"{demo.url}/a-receiver-that-is-missing")
    page.locator("[name=target]").press("Enter")
    page.get_by_role("link", name="Done").click()
    page.get_by_role("button", name="Send a test").click()
    expect(page.get_by_role("heading", name="Deliveries")).to_be_visible()
    for width in 1280, 390:
        page.set_viewport_size({"width": width, "height": 800})
        for path in "findings", "status", "settings/alerts", "settings/changes":
            page.goto(f"{project}/{path}/")
            assert page.evaluate(CUT_OFF) == [], (width, path)
