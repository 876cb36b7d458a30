"""Sends a project's report by e-mail every Monday."""

import logging
from datetime import UTC, datetime, timedelta

import msgspec
from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from auditor.alerts.channels.mail import hand_over
from auditor.core.clock import from_datetime
from auditor.core.plain import printable
from auditor.reports.chapters.changes import change_sentence
from auditor.reports.formats import FORMATS
from auditor.reports.phrases import rule_title, span_text
from auditor.reports.seal import sha256
from auditor.reports.sections.coverage import read_sentence
from auditor.reports.stored.archive import abandon, file_name, file_of, make, request_report, too_large
from auditor.reports.stored.scope import Scope
from auditor.reports.summary import SIMULATED, live_findings
from auditor.store.jobs import Claim, Job, Kind, set_timer
from auditor.store.models import Project, Report, WeeklyMail

logger = logging.getLogger(__name__)

WEEK = timedelta(days=7)
MONDAY_HOUR = 7
RETRY_AFTER = timedelta(minutes=15)
FINDINGS_LISTED = 10


def next_monday(after: datetime) -> datetime:
    today = after.astimezone(UTC).replace(hour=MONDAY_HOUR, minute=0, second=0, microsecond=0)
    monday = today - timedelta(days=today.weekday())
    return monday if monday > after else monday + WEEK


def next_mail_at(project: Project) -> datetime | None:
    return Job(project.id, Kind.WEEKLY).pending.order_by("due_at").values_list("due_at", flat=True).first()


def set_recipients(project: Project, recipients: list[str]) -> None:
    """With none, the e-mail stops."""
    job = Job(project.id, Kind.WEEKLY)
    with transaction.atomic():
        if not recipients:
            WeeklyMail.objects.filter(project=project).delete()
            set_timer(job, None)
        elif WeeklyMail.objects.update_or_create(project=project, defaults={"recipients": recipients})[1]:
            set_timer(job, next_monday(timezone.now()))


def send_now(project: Project) -> None:
    set_timer(Job(project.id, Kind.WEEKLY), timezone.now())


def send_weekly(project: Project, claim: Claim) -> None:
    """At least once: a worker that dies after sending sends the same message again, under the same id."""
    schedule = WeeklyMail.objects.filter(project=project)
    mail = schedule.first()
    is_sent, error = _send(mail) if mail else (True, "")
    now = timezone.now()
    with claim.finishing():
        outcome = {"error": error, **({"sent_at": now, "sending": None} if is_sent else {})}
        if schedule.update(**outcome):
            can_retry = schedule.filter(sending__state=Report.State.READY).exists()
            set_timer(claim.job, now + RETRY_AFTER if can_retry else next_monday(now))


def give_up(project: Project, claim: Claim) -> None:
    schedule = WeeklyMail.objects.filter(project=project)
    with claim.finishing():
        if mail := schedule.first():
            if mail.sending:
                abandon(mail.sending, too_large(claim))
            schedule.update(error=too_large(claim), sending=None)
            set_timer(claim.job, next_monday(timezone.now()))


def _send(mail: WeeklyMail) -> tuple[bool, str]:
    """Returns whether anyone got it, and what went wrong."""
    if not settings.EMAIL_URL:
        return False, "Mail is not set up on this server."
    report = _report_to_send(mail)
    make(report)
    if report.state != Report.State.READY:
        return False, f"Report {report.number} could not be made."
    try:
        receipt = hand_over(_message(report, mail.recipients))
    except OSError as error:
        logger.warning("The weekly report of %r was not sent: %s", mail.project.name, error)
        return False, printable(f"The mail server did not take it: {error}")[:300]
    if receipt.refused:
        return bool(receipt.taken), receipt.complaint + " The others got it." * bool(receipt.taken)
    return True, ""


def _report_to_send(mail: WeeklyMail) -> Report:
    now, report = timezone.now(), mail.sending
    if report and report.state != Report.State.FAILED and now - report.created_at < WEEK:
        return report
    # After an outage it reaches back to the last one sent, so that no day goes unreported.
    start = min(now - WEEK, mail.sent_at or now)
    with transaction.atomic():
        scope = Scope(start=from_datetime(start), end=from_datetime(now))
        report = request_report(mail.project, scope, "the weekly schedule", by_worker=False)
        WeeklyMail.objects.filter(id=mail.id).update(sending=report)
    return report


def _message(report: Report, recipients: list[str]) -> EmailMessage:
    content, pdf = msgspec.json.decode(file_of(report, "json")), file_of(report, "pdf")
    name = printable(report.project.name)
    findings = [
        printable(f"- {one['severity']}: {rule_title(one['rule'])}, at {one['point']}")
        for one in live_findings(content)[:FINDINGS_LISTED]
    ]
    paragraphs = [
        SIMULATED * report.project.simulated,
        f"Report {report.number} of {name} is attached. It covers {span_text(content['report']['range'])}.",
        printable(report.status),
        read_sentence(content["points"].values()),
        "\n".join(findings),
        change_sentence(content),
        f"To check the attachment: auditor verify {file_name(report, 'pdf')} --expect {sha256(pdf)}",
        f"All reports, and who gets this e-mail: {settings.PUBLIC_URL}{reverse('reports', args=[report.project.slug])}",
    ]
    message = EmailMessage(
        f"Weekly audit of {name}: {printable(report.status)}",
        "\n\n".join(filter(None, paragraphs)) + "\n",
        to=recipients,
        headers={
            "Message-ID": f"<{report.sha256[:32]}@byzantine-auditor>",
            "Auto-Submitted": "auto-generated",
        },
    )
    message.attach(file_name(report, "pdf"), pdf, FORMATS["pdf"].media_type)
    return message
