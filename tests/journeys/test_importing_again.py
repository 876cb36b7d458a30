"""A sheet is mended, replaced and removed, in Chromium."""

import json
import random

from playwright.sync_api import expect

HEADER = "prompt,response,gpt-4o,claude-sonnet-4.5,label"


def test_a_sheet_is_mended_replaced_and_removed(server, page):
    api, draw = server.api("again"), random.Random(0).choice
    lines = [
        f"Can order {number} be refunded?,A simulated reply.,"
        + ",".join(draw(("pass", "fail")) for _ in range(3))
        for number in range(40)
    ]
    server.open(page, "again")
    page.get_by_role("link", name="Import a file").click()
    files = page.url

    def drop(text, name="votes.csv"):
        page.goto(files)
        page.get_by_label("Drop a file here").set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        )

    def import_with(stored, duplicates, rejected):
        expect(page.locator("#upload.htmx-request")).to_have_count(0)
        page.get_by_role("button", name="Import").click()
        expect(page.get_by_role("link", name="See the results")).to_be_visible()
        expect(page.locator(".figures .value")).to_have_text([str(stored), str(duplicates), str(rejected)])

    drop("\n".join([HEADER, *lines[:5], "Can order 5 be refunded?,pass", *lines[6:]]))
    page.get_by_label("label", exact=True).select_option(label="truth")
    expect(page.locator("option[selected]", has_text="truth")).to_have_count(1)
    import_with(78, 0, 1)

    drop("\n".join([HEADER, *lines]))
    expect(page.get_by_text("The corrections of an earlier import are filled in")).to_be_visible()
    expect(page.get_by_label("Add only what is new")).to_be_checked()
    import_with(2, 78, 0)

    drop("\n".join([HEADER, *lines[1:]]))
    expect(page.locator(".earlier")).to_contain_text("2 events that this file does not")
    page.get_by_label("Replace the 2 earlier imports").check()
    expect(page.locator(".earlier .notice")).to_have_count(0)
    import_with(78, 0, 0)
    replacement = page.url
    assert api.audit()["points"]["votes"]["panel"]["items"] == 39

    project = files.removesuffix("connect/files/")
    page.goto(f"{project}traces/")
    page.locator("a[href*='id=text-']").first.click()
    expect(page.locator(".item-texts")).to_contain_text("be refunded?")

    rows = [
        {
            "id": f"q{n}",
            "question": f"Is {n} even?",
            "output": "It is.",
            "eval": {"by": "strict", "said": "pass"},
        }
        for n in range(3)
    ]
    drop("\n".join(map(json.dumps, rows)), "rows.jsonl")
    page.get_by_label("eval.said").select_option(label="verdict")
    expect(page.locator(".sample tbody tr")).to_have_count(3)
    import_with(3, 0, 0)
    api.audit()
    page.goto(f"{project}label/?point=rows")
    expect(page.locator(".item-texts dt")).to_have_text(["Question", "Answer"])

    page.goto(replacement)
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove this import").click()
    expect(page.locator("#imports tbody tr")).to_have_count(1)
    audit = api.audit()
    assert list(audit["points"]) == ["rows"]
    assert [finding for finding in audit["findings"] if finding["point"] == "votes"] == []
    page.goto(f"{project}settings/changes/?topic=imports")
    expect(page.get_by_text("Removed the import of votes.csv")).to_be_visible()
    expect(page.get_by_text("Replaced the import of votes.csv")).to_be_visible()
