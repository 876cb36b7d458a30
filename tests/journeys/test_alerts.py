"""Channels set up in the browser, and alerts from real workers to loopback receivers."""

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.support.inputs import shared_pair
from tests.support.receivers import Mailbox, Receiver
from tests.support.server import STACKS, Server
from tests.support.services import free_port, wait_for


@pytest.fixture(scope="module")
def mailbox():
    with Mailbox() as mailbox:
        yield mailbox


@pytest.fixture(scope="module", params=STACKS)
def alerting(request, tmp_path_factory, mailbox):
    options = {"EMAIL_URL": mailbox.url, "AUDITOR_ALLOW_PRIVATE_WEBHOOKS": "true"}
    with Server(tmp_path_factory.mktemp("alerts"), request.param, **options) as server:
        yield server.start()


def add_channel(server, page, project, kind, target):
    if page.url == "about:blank":
        page.goto(server.new_link())
    page.goto(f"{server.url}/p/{project}/settings/alerts/")
    page.get_by_role("link", name=f"+ {kind}").click()
    page.get_by_label("Name").fill(kind)
    page.get_by_label("Address").fill(target)
    page.get_by_role("button", name="Add the channel").click()
    if kind == "Webhook":
        secret = page.locator("#secret").inner_text()
        page.get_by_role("link", name="Done").click()
        return secret
    return None


def test_a_thousand_offending_events_are_one_signed_message_and_one_mail(alerting, mailbox, page):
    api = alerting.api("burst")
    mailbox.messages.clear()
    with Receiver() as receiver:
        secret = add_channel(alerting, page, "burst", "Webhook", receiver.url)
        add_channel(alerting, page, "burst", "E-mail", "team@example.test")
        batches = [
            [one for n in range(50) for one in shared_pair(trace=f"t{b}-{n}", point=f"p{n % 2}")]
            for b in range(10)
        ]
        for batch in batches:
            api.post("/api/v1/events", json=batch).raise_for_status()
        api.audit()
        expect(page.locator("#live .badge.good")).to_have_count(2)

        # A test sent afterwards arrives after anything else that was on its way.
        page.get_by_role("button", name="Send a test").first.click()
        expect(page.locator("#live .badge.good")).to_have_count(3)
        alert, test = (Webhook(secret).verify(one.body, one.headers) for one in receiver.requests)
    assert [
        (news["rule"], news["point"]) for news in sorted(alert["data"]["findings"], key=lambda n: n["point"])
    ] == [
        ("shared-model", "p0"),
        ("shared-model", "p1"),
    ]
    assert test["type"] == "channel.test"
    (message,) = mailbox.messages
    assert "Judge and repairer run on one model" in message["Subject"]
    assert f"{alerting.url}/p/burst/findings/" in message.get_content()


def test_delivery_survives_a_receiver_that_is_down_and_a_worker_killed_mid_send(alerting, page):
    api, port = alerting.api("faults"), free_port()
    add_channel(alerting, page, "faults", "Webhook", f"http://127.0.0.1:{port}/hook?token=hunter2")
    api.post("/api/v1/events", json=shared_pair())
    expect(page.get_by_text("The receiver cannot be reached")).to_be_visible()
    receiver = Receiver(port)
    receiver.gate.clear()
    with receiver:
        wait_for(lambda: receiver.requests, "the retry")
        alerting.kill("alerts@")
        receiver.gate.set()
        expect(page.locator("#live .badge.good")).to_be_visible()
    assert len(receiver.requests) >= 2
    assert len({(one.headers["webhook-id"], one.body) for one in receiver.requests}) == 1
    assert "hunter2" not in alerting.log


def test_a_receiver_that_hangs_delays_no_other(alerting, page):
    api = alerting.api("slow")
    with Receiver() as slow, Receiver() as quick:
        slow.gate.clear()
        for receiver in slow, quick:
            add_channel(alerting, page, "slow", "Webhook", receiver.url)
        api.post("/api/v1/events", json=shared_pair())
        wait_for(lambda: slow.requests and quick.requests, "both to be called")
        page.reload()
        # Had they taken turns, the first would have timed out by now.
        expect(page.locator("#live")).not_to_contain_text("No answer within", timeout=1)


def test_a_refused_recipient_and_a_400_are_shown_and_can_be_dismissed(alerting, mailbox, page):
    api = alerting.api("refusals")
    mailbox.refusals["gone@example.test"] = "550 5.1.1 No such user"
    with Receiver() as receiver:
        receiver.answers = [(400, {})]
        add_channel(alerting, page, "refusals", "E-mail", "team@example.test, gone@example.test")
        add_channel(alerting, page, "refusals", "Slack", f"json://127.0.0.1:{receiver.port}/hunter2")
        api.post("/api/v1/events", json=shared_pair()).raise_for_status()
        expect(page.locator("#live .badge.bad")).to_have_count(2)
    expect(page.locator("#live")).to_contain_text("refused gone@example.test (550)")
    expect(page.locator("#live")).to_contain_text("answered 400. 1 attempt.")
    page.get_by_role("button", name="Dismiss").first.click()
    expect(page.locator("#live .badge.bad")).to_have_count(1)
    assert "hunter2" not in alerting.log
