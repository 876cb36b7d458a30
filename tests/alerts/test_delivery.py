import socket
from datetime import timedelta

import pytest
from django.core import mail
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.http import http_date

from auditor.alerts import outbox
from auditor.alerts.channels import chat
from auditor.store.models import Alert, Finding
from tests.support.inputs import event, shared_pair
from tests.support.stored import run_jobs, send


def test_a_finding_is_not_stored_without_its_alert(project, channel, monkeypatch):
    monkeypatch.setattr(outbox, "wake", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        send(project, shared_pair())
    assert not Finding.objects.exists()
    assert not Alert.objects.exists()


def test_a_message_links_to_the_evidence_and_holds_no_prompt(project, channel, receiver):
    send(project, shared_pair(text="my secret prompt"))
    (news,) = receiver.requests[0].json["data"]["findings"]
    assert news["url"].endswith(f"/p/acme/findings/{news['id']}/")
    assert news["remedy"]
    assert b"secret prompt" not in receiver.requests[0].body
    assert b"refund" not in receiver.requests[0].body


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_heeded_and_later_news_waits_its_turn(project, channel, receiver, travel, as_date):
    wait = http_date((timezone.now() + timedelta(hours=1)).timestamp()) if as_date else "3600"
    receiver.answers = [(429, {"Retry-After": wait})]
    send(project, shared_pair())
    travel(minutes=50)
    send(project, [event("verdict", "examiner", "claude-opus-4-5", verdict="pass")] * 20)
    assert len(receiver.requests) == 1
    travel(minutes=11)
    run_jobs()
    first, again, later = receiver.requests
    assert (again.headers["webhook-id"], again.body) == (first.headers["webhook-id"], first.body)
    assert later.json["data"]["findings"][0]["event"] == "resolved"


def test_a_refused_message_fails_visibly_and_can_be_retried(
    project, channel, receiver, member, travel, caplog
):
    channel.target += "?token=hunter2"
    channel.save()
    receiver.answers = [(404, {})] * 5
    send(project, shared_pair())
    for _ in range(6):
        travel(minutes=1)
        run_jobs()
    delivery, admin = channel.deliveries.get(), member(project)
    assert (delivery.state, delivery.attempts) == ("failed", 5)
    assert "1 alert could not be delivered" in admin.get("/p/acme/").text
    page = admin.get("/p/acme/settings/alerts/").text
    assert "answered 404" in page
    assert not [secret for secret in ("hunter2", channel.secret) if secret in page + caplog.text]
    admin.post(f"/p/acme/settings/deliveries/{delivery.id}/retry/")
    run_jobs()
    assert channel.deliveries.get().state == "sent"


def test_a_redirect_is_not_followed(project, channel, receiver):
    receiver.answers = [(307, {"Location": receiver.url})]
    send(project, shared_pair())
    assert (len(receiver.requests), channel.deliveries.get().state) == (1, "failed")


@pytest.mark.parametrize("host", ["127.0.0.1", "hooks.example.test"])
def test_a_private_address_is_refused_however_it_is_named(
    project, channel, receiver, settings, monkeypatch, host
):
    settings.ALLOW_PRIVATE_WEBHOOKS = False
    resolve = socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda _, *rest, **options: resolve("127.0.0.1", *rest, **options)
    )
    channel.target = f"http://{host}:{receiver.port}/hook"
    channel.save()
    send(project, shared_pair())
    assert receiver.requests == []
    assert "AUDITOR_ALLOW_PRIVATE_WEBHOOKS" in channel.deliveries.get(state="failed").error


def test_names_stay_text_in_chat_and_in_mail_headers(project, receiver, settings):
    settings.EMAIL_URL = "memorymail://"
    project.channels.create(kind="chat", target=f"json://127.0.0.1:{receiver.port}/")
    project.channels.create(kind="email", target="team@example.test")
    send(project, shared_pair(point="@channel <!here> [a](b)\r\nBcc: x"))
    said = receiver.requests[0].json
    assert "What to change" in said["message"]
    assert not [
        mark for mark in ("@channel", "<!here>", "](", "\r") if mark in said["title"] + said["message"]
    ]
    assert "\\r\\nBcc" in mail.outbox[0].subject


@pytest.mark.parametrize(
    ("target", "label"),
    [
        ("https://hooks.slack.com/services/T0000000/B0000000/abcdefghijklmnop", "Slack"),
        (f"https://discord.com/api/webhooks/{'1' * 18}/{'a' * 68}", "Discord"),
        ("workflows://prod-1.westus.logic.azure.com:443/abc123/signature", "Teams"),
    ],
)
def test_the_named_services_are_recognised_without_sending(target, label):
    assert label in chat.describe(target, by_operator=False)


def test_only_the_operator_points_apprise_at_any_host():
    for target in "json://127.0.0.1/", "workflows://127.0.0.1/abc123/signature":
        assert chat.describe(target, by_operator=True)
        with pytest.raises(ValidationError, match="administrator"):
            chat.describe(target, by_operator=False)


def judged_by(model, point):
    return [event("verdict", "examiner", model, verdict="pass", point=point)] * 20


def test_retrying_an_old_failure_sends_only_what_is_still_true(project, channel, receiver, member):
    send(project, shared_pair(point="a") + shared_pair(point="b"))
    receiver.answers = [(410, {})]
    send(project, judged_by("claude-opus-4-5", "a") + judged_by("claude-opus-4-5", "b"))
    send(project, judged_by("gpt-4o", "a"))
    failed, admin = channel.deliveries.get(state="failed"), member(project)
    for _ in range(2):
        admin.post(f"/p/acme/settings/deliveries/{failed.id}/retry/")
        run_jobs()
    (retried,) = receiver.requests[3:]
    assert [(one["event"], one["point"]) for one in retried.json["data"]["findings"]] == [("resolved", "b")]
    assert retried.headers["webhook-id"] != failed.message_id
    assert outbox.undelivered(project) == 0


def test_an_opening_is_not_retried_after_its_finding_moved(project, channel, receiver):
    receiver.answers = [(410, {})]
    send(project, shared_pair(point="a"))
    send(project, judged_by("gpt-4o-mini", "a"))
    outbox.retry_now(channel.deliveries.get(state="failed"))
    run_jobs()
    assert len(receiver.requests) == 2


@pytest.mark.parametrize("status", [410, 503])
def test_a_dismissed_failure_is_no_longer_shown_or_waited_for(project, channel, receiver, member, status):
    receiver.answers = [(status, {})]
    send(project, shared_pair(point="a"))
    send(project, shared_pair(point="b"))
    admin, first = member(project), channel.deliveries.earliest("id")
    admin.post(f"/p/acme/settings/deliveries/{first.id}/retry/", {"action": "dismiss"})
    run_jobs()
    assert [one.state for one in channel.deliveries.order_by("id")] == ["dismissed", "sent"]
    assert "could not be delivered" not in admin.get("/p/acme/").text
