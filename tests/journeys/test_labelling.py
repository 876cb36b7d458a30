import pytest
from playwright.sync_api import expect

from tests.support.inputs import event
from tests.web.test_label import judged


def test_labelling_by_keyboard_and_ticking_a_judge_off(demo, page):
    api = demo.api("unlabelled")
    api.post("/api/v1/events", json=list(judged(5)))
    api.audit()
    demo.open(page, "unlabelled", "point/?name=forge&tab=panel")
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


def label_page(demo, page, slug, events):
    api = demo.api(slug)
    api.post("/api/v1/events", json=list(events))
    api.audit()
    page.goto(demo.new_link())
    page.goto(f"{demo.url}/p/{slug}/label/?point=forge")
    return api


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_a_quick_second_key_leaves_the_label_as_it_was(demo, page):
    api = label_page(demo, page, "quick", judged(5))
    first, posts = page.locator("#item").inner_text(), []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.post_data))
    with page.expect_navigation():
        # The second comes once the first form has left, and before its answer can be shown.
        page.evaluate("""() => {
            const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
            press("1");
            setTimeout(press, 0, "2");
        }""")
    expect(page.get_by_role("button", name=f"Undo pass on {first}")).to_be_visible()
    assert len(posts) == 1
    assert api.audit()["points"]["forge"]["panel"]["labelled"] == 1


@pytest.mark.parametrize(
    ("slug", "said", "key", "label"),
    [("classes", ["pass", "fail", "pass", "partial"], "3", "partial"), ("grades", "0123", "1", "1")],
)
def test_a_key_picks_a_third_class_and_a_digit_its_own_grade(demo, page, slug, said, key, label):
    events = (event("verdict", "j", trace=f"t{n}", verdict=said[n % 4]) for n in range(12))
    label_page(demo, page, slug, events)
    press(page, key)
    expect(page.get_by_role("button", name=f"Undo {label} on")).to_be_visible()


def test_after_a_change_of_model_every_item_offered_counts(demo, page):
    models = ["gpt-4o"] * 60 + ["claude-sonnet-4-5"] * 40
    events = (
        event("verdict", "j", model, trace=f"t{n}", verdict="pass", time=1_780_000_000 + 60 * n)
        for n, model in enumerate(models)
    )
    api = label_page(demo, page, "changed", events)
    for _ in range(6):
        assert int(page.locator("#item").inner_text()[1:]) >= 60
        press(page, "1")
    assert api.audit()["points"]["forge"]["panel"]["labelled"] == 6


def test_a_second_look_mends_a_wrong_label(demo, page):
    labels = [event("label", trace=f"t{n}", truth="pass" if n else "fail", by="ann") for n in range(3)]
    api = label_page(demo, page, "second", [*judged(5), *labels])
    page.get_by_role("link", name="Take a second look").click()
    expect(page.locator("#item")).to_have_text("t0")
    press(page, "1")
    expect(page.get_by_text("Nothing is waiting for a label")).to_be_visible()
    (judge,) = api.audit()["points"]["forge"]["panel"]["judges"].values()
    assert (judge["accuracy"]["value"], judge["accuracy"]["n"]) == (1, 3)
