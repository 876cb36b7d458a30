"""What only a browser shows: its history, its zone, its keyboard, and a lost session or server."""

import re

from playwright.sync_api import expect


def test_choices_survive_reload_and_back_and_signing_out_remembers_the_page(demo, page):
    demo.open(page, "demo-simulated")
    page.get_by_role("link", name="Effective votes of 3").click()
    page.get_by_role("checkbox", name="history").uncheck()
    expect(page.get_by_text("Effective votes of 2")).to_be_visible()
    page.reload()
    expect(page.get_by_role("checkbox", name="history")).not_to_be_checked()
    page.go_back()
    expect(page.get_by_text("Effective votes of 3")).to_be_visible()
    expect(page.get_by_role("checkbox", name="history")).to_be_checked()

    page.context.clear_cookies()
    expect(page).to_have_url(re.compile(r"/sign-in/\?next=/p/demo-simulated/point/.*moderation"))


def test_times_are_in_the_viewers_zone(demo, page):
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Kolkata"})
    demo.open(page, "demo-simulated")
    stamp, shown = page.locator("#pulse time").evaluate("(time) => [time.dateTime, time.textContent]")
    minutes = int(stamp[11:13]) * 60 + int(stamp[14:16]) + 330
    assert f"{minutes // 60 % 12 or 12}:{minutes % 60:02}" in shown


def test_the_keyboard_opens_a_term_and_keeps_its_place_through_a_refresh(demo, page):
    demo.open(page, "demo-simulated")
    term = page.get_by_role("button", name="watchdog", exact=True).last
    meaning = page.get_by_text("Decides whether a long run lives.")
    term.press("Enter")
    expect(meaning).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(meaning).to_have_count(0)
    page.evaluate("document.getElementById('live').dataset.old = ''; refreshLive()")
    expect(page.locator("[data-old]")).to_have_count(0)
    expect(term).to_be_focused()


def test_a_page_says_when_the_server_is_away_and_recovers(demo, page):
    # Its own context, since the browser logs each failed request as an error.
    tab = page.context.browser.new_page()
    demo.open(tab, "demo-simulated")
    notice = tab.get_by_text("The server does not answer")
    expect(notice).to_be_hidden()
    tab.route("**/pulse/**", lambda route: route.abort())
    expect(notice).to_be_visible()
    tab.unroute("**/pulse/**")
    expect(notice).to_be_hidden()
