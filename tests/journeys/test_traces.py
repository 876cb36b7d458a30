from playwright.sync_api import expect

from tests.support.inputs import event, shared_pair


def test_traces_are_tailed_filtered_and_walked_by_keyboard(demo, page):
    api = demo.api("tail")
    api.post("/api/v1/events", json=shared_pair(trace="first"))
    api.audit()
    demo.open(page, "tail", "traces/")
    api.post("/api/v1/events", json=[*shared_pair(trace="second"), event("end", trace="third")])
    expect(page.locator(".traces tbody tr")).to_have_count(3)

    page.get_by_label("Role").select_option("repairer")
    expect(page).to_have_url(f"{demo.url}/p/tail/traces/?role=repairer")
    page.wait_for_load_state()
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="second")).to_be_visible()
    page.wait_for_load_state()
    page.keyboard.press("n")
    expect(page.get_by_role("heading", name="first")).to_be_visible()

    page.get_by_role("link", name="link").last.click()
    expect(page.locator(".event.linked")).to_be_focused()
    page.keyboard.press("k")
    expect(page.locator(".event").first).to_be_focused()
    page.get_by_role("link", name="raw").first.click()
    expect(page.locator(".raw pre")).to_contain_text('"kind": "verdict"')


def test_a_search_counts_its_matches_once_the_worker_has_indexed_them(server, page):
    api = server.api("search")
    page.goto(server.new_link())
    texts = {"first": "Refund denied", "second": "refund granted", "third": "denied the refunds"}
    api.post("/api/v1/events", json=[event("output", trace=name, text=text) for name, text in texts.items()])
    page.goto(f"{server.url}/p/search/traces/?q=denied+refund")
    expect(page.locator("[data-count]")).to_have_text("2 traces match.")
    expect(page.locator("[data-indexing]")).to_have_count(0)

    page.get_by_role("link", name="third").click()
    page.wait_for_load_state()
    page.keyboard.press("n")
    expect(page.get_by_role("heading", name="first")).to_be_visible()
