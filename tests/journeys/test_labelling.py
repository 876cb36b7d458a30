from playwright.sync_api import expect

from tests.web.test_label import judged


def test_labelling_by_keyboard_and_ticking_a_judge_off(demo, page):
    api = demo.api("unlabelled")
    api.post("/api/v1/events", json=list(judged(5)))
    api.audit()
    page.goto(demo.new_link())
    page.goto(f"{demo.url}/p/unlabelled/point/?name=forge&tab=panel")
    page.get_by_role("link", name="Label a sample").click()
    item = page.locator("#item")
    first = item.inner_text()
    with page.expect_navigation():
        page.keyboard.press("2")
    expect(item).not_to_have_text(first)
    expect(page.locator("#live")).to_contain_text("1 labelled")
    page.keyboard.press("u")
    expect(item).to_have_text(first)
    expect(page.locator("#live")).to_contain_text("0 labelled")

    page.goto(f"{demo.url}/p/demo-simulated/point/?name=support-answers&tab=panel")
    page.get_by_label("policy").uncheck()
    expect(page.get_by_text("Your 4 judges are worth")).to_be_visible()
