"""From a shared model to a candidate that is shown to be better, in Chromium."""

import csv

from playwright.sync_api import expect

from tests.support.inputs import event


def live_events():
    """The judge shares the writer's model, and passes half of its bad drafts."""
    for number in range(160):
        trace, good = f"t{number}", number % 2 == 0
        yield event("output", "writer", "gpt-4o", trace=trace, text=f"A {'good' if good else 'bad'} draft")
        yield event("verdict", "judge", "gpt-4o", trace=trace, verdict="fail" if number % 4 == 1 else "pass")
        yield event("label", trace=trace, truth="pass" if good else "fail")


def test_a_candidate_is_run_on_the_download_and_compared(server, page, tmp_path):
    api = server.api("trial")
    api.post("/api/v1/events", json=list(live_events()))
    (finding,) = (one for one in api.audit()["findings"] if one["rule"] == "self-grading")
    page.goto(server.new_link())
    page.goto(f"{server.url}/p/trial/findings/{finding['id']}/")
    page.get_by_role("link", name="Try a new judge").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = [
            row | {"verdict": "pass" if "good" in row["answer"] else "fail"} for row in csv.DictReader(file)
        ]
    with (filled := tmp_path / "items.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])

    page.get_by_label("The candidate's name").fill("careful")
    page.get_by_label("Its model").fill("gemini-2.5-pro")
    page.get_by_label("The file, filled in").set_input_files(filled)
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".trial .lead")).to_contain_text("careful is better than judge")
    page.get_by_role("link", name="Read the disagreements").click()
    page.get_by_role("link", name="careful is right (40)").click()
    expect(page.locator(".disagreements tbody tr").first).to_contain_text("A bad draft")
    page.locator(".disagreements a").first.click()
    expect(page.locator(".timeline")).to_contain_text("advisory judge")
