"""Retakes the pictures in docs/images from the simulated demo: `python -m scripts.screenshots`."""

import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tests.support.server import Server
from tests.support.services import chromium

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
PROJECT = "demo-simulated"


def take_pictures(page: Page, pages: str) -> None:
    page.goto(pages)
    # Down to the end of the first row of points.
    top = {"x": 0, "y": 0, "width": 1360, "height": 1400}
    page.screenshot(path=IMAGES / "overview.png", full_page=True, clip=top)

    page.goto(f"{pages}point/?name=support-answers&tab=panel")
    page.wait_for_selector(".heatmap-label")
    page.screenshot(path=IMAGES / "panel.png")

    page.goto(f"{pages}traces/?point=agent-builder&loop=oscillating")
    page.locator("a[href*='/trace/?']").first.click()
    page.wait_for_url("**/trace/?*")
    page.screenshot(path=IMAGES / "trace.png")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, sync_playwright() as playwright:
        server.start("--demo").api(PROJECT).audit()
        browser = playwright.chromium.launch(executable_path=chromium())
        page = browser.new_page(viewport={"width": 1360, "height": 960})
        page.goto(server.link)
        take_pictures(page, f"{server.url}/p/{PROJECT}/")


if __name__ == "__main__":
    main()
