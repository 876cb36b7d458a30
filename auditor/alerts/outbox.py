"""Writes news into the outbox, and gathers what is waiting there into messages."""

import uuid
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from auditor.alerts.channels import kind_for
from auditor.alerts.payloads import ENDINGS, News, Payload, ProjectNews
from auditor.core.clock import to_rfc3339
from auditor.core.rules.base import rank
from auditor.core.rules.registry import RULES
from auditor.store.jobs import Job, Kind, enqueue
from auditor.store.models import Alert, Channel, Delivery, Finding, Project
from auditor.store.results import now

State = Delivery.State
FINDINGS, TEST = "findings.changed", "channel.test"
# More than this, and receivers refuse the body. The rest goes in the next message.
MOST_NEWS = 200


def project_url(project: Project) -> str:
    return f"{settings.PUBLIC_URL}/p/{project.slug}/"


def wake(channel: Channel) -> None:
    enqueue([Job(channel.project_id, Kind.DELIVERY, str(channel.id))])


def _news(finding: Finding, event: str, previous: str | None) -> News:
    data = finding.data
    return {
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


def _keeps_incidents(channel: Channel) -> bool:
    return kind_for(channel.kind, channel.target).keeps_incidents


def _followers(finding: Finding) -> set[int]:
    """The channels that last heard that it is open."""
    latest = finding.alerts.filter(superseded=False)
    return {alert.channel_id for alert in latest if alert.news["event"] not in ENDINGS}


def _write(channel: Channel, finding: Finding, news: News) -> None:
    finding.alerts.filter(channel=channel, superseded=False).update(superseded=True)
    Alert.objects.create(channel=channel, finding=finding, news=news)
    wake(channel)


def post(
    finding: Finding,
    event: str,
    previous: str | None,
    *,
    waiver: str | None = None,
    replaces: Finding | None = None,
) -> None:
    """For each channel that cares about the finding's severity or its last one, or that was told of it."""
    channels = list(finding.project.channels.all())
    if not channels:
        return
    news = _news(finding, event, previous)
    if waiver:
        news["waiver"] = waiver
    weight = max(rank(news["severity"]), rank(previous or news["severity"]))
    followers = _followers(finding) | (_followers(replaces) if replaces else set())
    for channel in channels:
        if channel.id in followers or weight >= rank(channel.min_severity):
            _write(channel, finding, news)
            if replaces and not _keeps_incidents(channel):
                replaces.alerts.filter(channel=channel).update(superseded=True)


def end_incidents(finding: Finding, event: str) -> None:
    for channel in filter(_keeps_incidents, finding.project.channels.filter(id__in=_followers(finding))):
        _write(channel, finding, _news(finding, event, finding.announced))


def _delivery(channel: Channel, kind: str, findings: list[News], **fields: object) -> Delivery:
    project = channel.project
    data: ProjectNews = {
        "project": project.name,
        "simulated": project.simulated,
        "url": project_url(project),
        "findings": findings,
    }
    payload: Payload = {"type": kind, "timestamp": to_rfc3339(now()), "data": data}
    return channel.deliveries.create(message_id=f"msg_{uuid.uuid4().hex}", payload=payload, **fields)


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
    _delivery(channel, TEST, [], in_line=False)
    wake(channel)


@transaction.atomic
def still_true(delivery: Delivery) -> Delivery | None:
    """A message that later ones have passed, without the findings of which they tell.

    A receiver knows a message by its id, so what is left of it becomes a new one.
    """
    alerts = list(delivery.alerts.order_by("id"))
    current = {alert.finding_id for alert in alerts if not alert.superseded}
    kept = [alert for alert in alerts if alert.finding_id in current]
    if len(kept) == len(alerts):
        return delivery
    _change(delivery, [State.PENDING], state=State.SUPERSEDED)
    if not kept:
        return None
    carried = {name: getattr(delivery, name) for name in ("taken", "attempts", "created_at", "in_line")}
    rest = _delivery(delivery.channel, FINDINGS, [alert.news for alert in kept], **carried)
    Alert.objects.filter(id__in=[alert.id for alert in kept]).update(delivery=rest)
    return rest


def _change(delivery: Delivery, states: list[Delivery.State], **fields: object) -> None:
    Delivery.objects.filter(id=delivery.id, state__in=states).update(**fields, changed_at=timezone.now())


@transaction.atomic
def retry_now(delivery: Delivery) -> None:
    _change(delivery, [State.FAILED], state=State.PENDING, in_line=False)
    _change(delivery, [State.PENDING], due_at=timezone.now())
    wake(delivery.channel)


@transaction.atomic
def dismiss(delivery: Delivery) -> None:
    """Gives it up, so that it no longer counts as a failure or holds up later news."""
    _change(delivery, [State.PENDING, State.FAILED], state=State.DISMISSED)
    wake(delivery.channel)


def undelivered(project: Project) -> int:
    """Messages of the past week whose last attempt failed. Tests do not count."""
    recent = Delivery.objects.filter(
        channel__project=project,
        state__in=[State.PENDING, State.FAILED],
        created_at__gt=timezone.now() - timedelta(days=7),
    )
    return recent.exclude(error="").filter(alerts__isnull=False).distinct().count()
