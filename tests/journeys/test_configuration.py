from playwright.sync_api import expect

from tests.support.inputs import event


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
