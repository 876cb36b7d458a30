"""A file from the drop zone through a worker and out again, in Chromium."""

import subprocess
import sys

from playwright.sync_api import expect

from tests.support.inputs import CONFIGS

TABLE = b"item,judge,label\nq1,strict,pass\nq2,strict\nq3,strict,fail\n"
TRACED = """
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider, export
provider = TracerProvider()
provider.add_span_processor(export.SimpleSpanProcessor(OTLPSpanExporter()))
provider.get_tracer("app").start_span("step").end()
"""


def test_a_table_is_corrected_imported_and_removed_and_the_snippets_run_as_pasted(server, page, tmp_path):
    api = server.api("drop")
    server.open(page, "drop")
    page.get_by_role("link", name="Import a file").click()
    zone = page.get_by_label("Drop a file here")
    zone.set_input_files({"name": "votes.csv", "mimeType": "text/csv", "buffer": TABLE})
    expect(page.get_by_role("alert")).to_contain_text("could be the verdict or the truth")
    expect(page.get_by_role("button", name="Import")).to_be_hidden()
    page.get_by_label("label", exact=True).select_option(label="verdict")
    expect(page.locator(".sample tbody tr")).to_have_count(2)
    page.get_by_label("Decision point").fill("review")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("link", name="See the results")).to_be_visible()
    expect(page.locator(".figures .value")).to_have_text(["2", "0", "1"])
    expect(page.locator(".rejections")).to_contain_text("the row has 2 cells")
    assert list(api.audit()["points"]) == ["review"]

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove this import").click()
    expect(page.locator(".notice.success")).to_contain_text("leaves this list")
    expect(page.locator("#imports")).to_have_count(0)
    assert api.audit()["points"] == {}

    zone.set_input_files(CONFIGS / "platform.yaml")
    page.get_by_role("button", name="Open it on the Configuration page").click()
    expect(page.locator("textarea")).to_contain_text("points")

    page.get_by_role("link", name="Connect", exact=True).click()
    page.get_by_role("button", name="Create a key").click()
    expect(page.locator("#new-key")).to_be_visible()
    snippet = page.locator("#client").inner_text()
    subprocess.run([sys.executable, "-c", snippet], check=True, env={"AUDITOR_SPOOL": str(tmp_path)})
    expect(page.get_by_text("First event received")).to_be_visible()
    script = page.locator("#otel").inner_text() + '\n"$0" -c "$1"'
    subprocess.run(["/bin/sh", "-c", script, sys.executable, TRACED], check=True, env={})
    assert api.get("/api/v1/status").json()["spans"] == 1
