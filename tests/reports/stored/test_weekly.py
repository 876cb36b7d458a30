from datetime import datetime

import pytest

from auditor.reports.seal import check, sha256
from auditor.reports.stored.weekly import next_monday, send_now, set_recipients
from tests.support.inputs import shared_pair
from tests.support.receivers import Mailbox
from tests.support.stored import run_jobs, send


@pytest.fixture
def mailbox(settings):
    """Not yet listening."""
    box = Mailbox()
    settings.EMAIL_URL, settings.EMAIL_BACKEND = box.url, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", int(box.url.rpartition(":")[2])
    return box


@pytest.mark.parametrize(
    ("now", "due"),
    [("06-01T06:59", "06-01T07:00"), ("06-01T07:00", "06-08T07:00"), ("06-07T23:00", "06-08T07:00")],
)
def test_it_is_due_on_mondays_at_seven(now, due):
    assert next_monday(datetime.fromisoformat(f"2026-{now}Z")) == datetime.fromisoformat(f"2026-{due}Z")


def test_one_pdf_arrives_each_week_until_the_recipients_are_removed(project, member, mailbox, travel):
    send(project, shared_pair(text="confidential prompt"))
    member(project).post("/p/acme/reports/weekly/", {"recipients": "a@example.org,\nb@example.org"})
    with mailbox:
        for week in range(3):
            run_jobs()
            assert len(mailbox.messages) == week
            travel(days=7)
        set_recipients(project, [])
        run_jobs()
    first, _ = mailbox.messages
    pdf, body = next(first.iter_attachments()).get_content(), first.get_body().get_content()
    assert first["To"] == "a@example.org, b@example.org"
    assert pdf.startswith(b"%PDF")
    assert check(pdf).intact
    assert sha256(pdf) in body
    assert "Judge and repairer run on one model" in body
    assert "confidential" not in body


def test_when_the_mail_server_is_down_the_same_report_is_sent_later(project, member, mailbox, travel):
    admin = member(project)
    admin.post("/p/acme/reports/weekly/", {"recipients": "a@example.org", "now": ""})
    run_jobs()
    assert "Not sent" in admin.get("/p/acme/reports/").text
    travel(minutes=16)
    with mailbox:
        run_jobs()
    assert (len(mailbox.messages), project.reports.count()) == (1, 1)
    assert "Not sent" not in admin.get("/p/acme/reports/").text


def test_without_mail_the_page_says_so_and_no_report_is_made(project, member, settings):
    settings.EMAIL_URL = ""
    set_recipients(project, ["a@example.org"])
    send_now(project)
    run_jobs()
    assert "Mail is not set up" in member(project).get("/p/acme/reports/").text
    assert not project.reports.exists()


def test_a_refused_recipient_is_named_and_the_others_get_it_once(project, member, mailbox, travel):
    admin, mailbox.refusals = member(project), {"b@example.org": "550 No such user"}
    admin.post("/p/acme/reports/weekly/", {"recipients": "a@example.org, b@example.org", "now": ""})
    with mailbox:
        run_jobs()
        travel(minutes=16)
        run_jobs()
    assert mailbox.recipients == [["a@example.org"]]
    assert "to everyone. The mail server refused b@example.org (550)" in admin.get("/p/acme/reports/").text
