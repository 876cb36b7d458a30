import pytest

from tests.alerts.test_lifecycle import judge_on
from tests.support.inputs import shared_pair
from tests.support.receivers import Mailbox
from tests.support.stored import run_jobs, send

ANN, BOB = "ann@example.test", "bob@example.test"


@pytest.fixture
def mailbox(project, settings):
    with Mailbox() as mailbox:
        settings.EMAIL_URL, settings.EMAIL_HOST, settings.EMAIL_PORT = mailbox.url, "127.0.0.1", mailbox.port
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        project.channels.create(kind="email", name="Team", target=f"{ANN}, {BOB}")
        yield mailbox


def states(project):
    return list(project.channels.get().deliveries.order_by("id").values_list("state", flat=True))


def test_a_4xx_is_tried_until_it_passes(project, mailbox, travel):
    mailbox.refusals = dict.fromkeys([ANN, BOB], "451 4.7.1 Greylisted")
    send(project, shared_pair())
    for _ in range(7):
        travel(minutes=11)
        run_jobs()
    assert states(project) == ["pending"]
    mailbox.refusals = {}
    travel(minutes=11)
    run_jobs()
    assert (states(project), mailbox.recipients) == (["sent"], [[ANN, BOB]])


def test_a_refused_recipient_is_named_and_a_retry_spares_the_others(project, mailbox, member):
    mailbox.refusals = {BOB: "550 5.1.1 No such user"}
    send(project, shared_pair())
    admin = member(project)
    page = admin.get("/p/acme/settings/alerts/").text
    assert f"refused {BOB} (550). The others got it." in page
    assert "partly failed" in page
    mailbox.refusals = {}
    admin.post(f"/p/acme/settings/deliveries/{project.channels.get().deliveries.get().id}/retry/")
    run_jobs()
    assert (states(project), mailbox.recipients) == (["sent"], [[ANN], [BOB]])


def test_one_full_mailbox_holds_up_nobody_else_and_gets_no_stale_news(project, mailbox, travel):
    mailbox.refusals = {BOB: "452 4.2.2 Mailbox full"}
    send(project, shared_pair())
    send(project, judge_on("claude-opus-4-5"))
    assert mailbox.recipients == [[ANN], [ANN]]
    mailbox.refusals = {}
    travel(minutes=1)
    run_jobs()
    assert (states(project), mailbox.recipients[2:]) == (["superseded", "sent"], [[BOB]])
    assert "Resolved" in mailbox.messages[-1]["Subject"]
