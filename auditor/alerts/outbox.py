"""Writes news into the outbox, and gathers what is waiting there into messages."""

import uuid
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from auditor.alerts.payloads import News, Payload, ProjectNews
from auditor.core.clock import to_rfc3339
from auditor.core.rules.base import rank
from auditor.core.rules.registry import RULES
from auditor.store.jobs import Job, Kind, enqueue
from auditor.store.models import Alert, Channel, Delivery, Finding, Project
from auditor.store.results import now

FINDINGS, TEST = "findings.changed", "channel.test"
# More than this, and receivers refuse the body. The rest goes in the next message.
MOST_NEWS = 200


def project_url(project: Project) -> str:
    return f"{settings.PUBLIC_URL}/p/{project.slug}/"


def wake(channel: Channel) -> None:
    enqueue([Job(channel.project_id, Kind.DELIVERY, str(channel.id))])


def post(finding: Finding, event: str, previous: str | None) -> None:
    """For each channel that cares about the finding's severity, or cared about its last one."""
    data = finding.data
    news: News = {
        "id": data["id"],
        "rule": data["rule"],
        "severity": data["severity"],
        "point": data["point"],
        "components": data["components"],
        "models": data["models"],
        "summary": data["summary"],
        "remedy": data["remedy"],
        "event": event,
        "title": RULES[data["rule"]].title,
        "previous_severity": previous,
        "url": f"{project_url(finding.project)}findings/{finding.key}/",
    }
    weight = max(rank(data["severity"]), rank(previous or data["severity"]))
    for channel in finding.project.channels.all():
        if weight >= rank(channel.min_severity):
            Alert.objects.create(channel=channel, finding=finding, news=news)
            wake(channel)


def _delivery(channel: Channel, kind: str, findings: list[News]) -> Delivery:
    project = channel.project
    data: ProjectNews = {
        "project": project.name,
        "simulated": project.simulated,
        "url": project_url(project),
        "findings": findings,
    }
    payload: Payload = {"type": kind, "timestamp": to_rfc3339(now()), "data": data}
    return channel.deliveries.create(message_id=f"msg_{uuid.uuid4().hex}", payload=payload)


def gather(channel: Channel) -> None:
    """A burst of news becomes one message."""
    waiting = channel.alerts.filter(delivery=None).order_by("id")
    while waiting.exists():
        with transaction.atomic():
            if alerts := list(waiting.select_for_update()[:MOST_NEWS]):
                delivery = _delivery(channel, FINDINGS, [alert.news for alert in alerts])
                Alert.objects.filter(id__in=[alert.id for alert in alerts]).update(delivery=delivery)


@transaction.atomic
def send_test(channel: Channel) -> None:
    _delivery(channel, TEST, [])
    wake(channel)


@transaction.atomic
def retry_now(delivery: Delivery) -> None:
    unsent = Delivery.objects.filter(id=delivery.id).exclude(state=Delivery.State.SENT)
    unsent.update(state=Delivery.State.PENDING, due_at=timezone.now(), changed_at=timezone.now())
    wake(delivery.channel)


def undelivered(project: Project) -> int:
    """Messages of the past week whose last attempt failed. Tests do not count."""
    recent = Delivery.objects.filter(
        channel__project=project, created_at__gt=timezone.now() - timedelta(days=7)
    )
    return recent.exclude(error="").filter(alerts__isnull=False).distinct().count()
