"""From a click, through a real worker, to a PDF that verifies."""

from tests.support.reports import pdf_pages
from tests.support.server import run_auditor


def test_a_report_appears_without_a_reload_and_its_pdf_verifies(demo, page):
    demo.open(page, "demo-simulated")
    page.get_by_role("link", name="Reports").click()
    page.get_by_role("button", name="Make a report").click()
    with page.expect_download(timeout=90_000) as download:
        page.get_by_label("Report 1 as PDF").click(timeout=90_000)
    path = download.value.path()
    shown_hash = page.locator("dt:text('PDF file') + dd").text_content()
    assert run_auditor("verify", path, "--expect", shown_hash).returncode == 0
    assert "Simulated data" in pdf_pages(path.read_bytes())[0]
