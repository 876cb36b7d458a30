from playwright.sync_api import expect

from tests.support.inputs import CONFIGS, event


def test_an_unknown_name_is_aliased_previewed_and_found_to_be_shared(demo, page):
    api = demo.api("aliases")
    api.post(
        "/api/v1/events",
        json=[event("verdict", "examiner", "prod-judge"), event("repair", "surgeon", "gpt-4o")],
    )
    api.audit()
    page.goto(demo.new_link())
    page.get_by_role("link", name="aliases").click()
    page.get_by_role("article").get_by_role("link", name="forge", exact=True).click()
    expect(page.locator("svg").get_by_text("cannot tell")).to_be_visible()
    page.get_by_label("The model behind prod-judge").fill("gpt-4o-2024-08-06")
    page.get_by_role("button", name="Preview the alias").click()
    expect(page.locator("#preview")).to_contain_text("1 finding closes and 1 opens.")

    editor = page.get_by_role("textbox")
    text = editor.input_value()
    editor.fill(text + "pionts: {}")
    expect(page.locator("#preview")).to_contain_text("did you mean 'points'")
    editor.fill(text)
    page.get_by_role("button", name="Save as version 1").click()
    page.get_by_role("link", name="Findings").click()
    expect(page.get_by_role("link", name="Judge and repairer run on one model")).to_be_visible()


def test_the_editor_lands_on_the_line_and_previews_the_text_that_it_shows(demo, page):
    broken, mended = ((CONFIGS / f"{name}.yaml").read_text() for name in ("platform", "platform-mended"))
    api = demo.api("editing")
    page.goto(demo.new_link())
    page.get_by_role("link", name="editing").click()
    page.get_by_role("link", name="Configuration", exact=True).click()
    page.get_by_role("link", name="Write one").click()
    editor, preview = page.get_by_role("textbox"), page.locator("#preview")
    editor.fill(broken)
    page.get_by_role("button", name="Save as version 1").click()
    expect(page.get_by_text("Saved as version 1.")).to_be_visible()
    line = api.audit()["findings"][0]["evidence"]["location"]["line"]

    page.get_by_role("link", name="Findings").click()
    page.locator(".findings .title").first.click()
    page.get_by_role("link", name="Open the editor").click()
    expect(editor).to_be_focused()
    selected = editor.evaluate("area => area.value.slice(area.selectionStart, area.selectionEnd)")
    assert selected == broken.splitlines()[line - 1]

    editor.fill(mended)
    expect(preview).to_contain_text("Closes")
    page.get_by_role("link", name="Rules").click()
    page.go_back()
    expect(editor).to_have_value(mended)
    expect(preview).to_contain_text("Closes")

    # In a tab of its own, since the browser logs the refusal as an error.
    other = page.context.browser.new_page(storage_state=page.context.storage_state())
    other.goto(page.url)
    other.get_by_role("textbox").fill("pionts: {}")
    other.get_by_role("button", name="Save as version 2").click()
    expect(other.get_by_text("Not saved")).to_be_visible()
    other.wait_for_load_state()
    other.get_by_role("textbox").fill(mended)
    expect(other.get_by_text("Not saved")).to_have_count(0)


def test_a_trace_is_found_on_the_date_that_is_shown_for_it(demo, page):
    api = demo.api("tokyo")
    verdict = event("verdict", "examiner", "gpt-4o", verdict="pass", time="2026-03-01T20:00:00Z")
    api.post("/api/v1/events", json=[verdict])
    api.audit()
    tokyo = page.context.browser.new_page(timezone_id="Asia/Tokyo", locale="en-US")
    tokyo.goto(demo.new_link())
    tokyo.get_by_role("link", name="tokyo").click()
    tokyo.get_by_role("link", name="Traces", exact=True).click()
    expect(tokyo.locator("td time")).to_contain_text("Mar 2, 2026")
    for side in "since", "until":
        tokyo.locator(f"[name={side}]").fill("2026-03-02")
    tokyo.get_by_role("button", name="Search").click()
    expect(tokyo.get_by_text("Days in UTC+09:00")).to_be_visible()
    expect(tokyo.get_by_role("link", name="r1")).to_be_visible()
