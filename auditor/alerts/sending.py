"""Sends one channel's messages, in order and at least once."""

import logging
import random
from datetime import datetime, timedelta

from django.db import connection
from django.utils import timezone

from auditor.alerts.channels import kind_for
from auditor.alerts.channels.base import SendError
from auditor.alerts.outbox import TEST, gather, still_true
from auditor.store.encryption import LOST_KEY
from auditor.store.jobs import Claim, set_timer
from auditor.store.models import Channel, Delivery, Project

logger = logging.getLogger(__name__)

State = Delivery.State
FIRST_WAIT, LONGEST_WAIT = timedelta(seconds=2), timedelta(minutes=10)
GIVE_UP_AFTER = timedelta(days=1)
# A refusal may be a deployment in progress, but must not hold up the messages behind it for a day.
TRIES_WHEN_REFUSED = 5


def deliver(project: Project, claim: Claim) -> None:
    channel = project.channels.filter(id=claim.job.subject).first()
    next_try = _send_due(channel) if channel else None
    with claim.finishing():
        set_timer(claim.job, next_try)


def _send_due(channel: Channel) -> datetime | None:
    """Returns when to try again. News waits behind a failing message, so that it never arrives out of order."""
    pending = channel.deliveries.filter(state=State.PENDING).order_by("id")
    line, passed = pending.filter(in_line=True), pending.filter(in_line=False)
    while True:
        if not line.exists():
            gather(channel)
        waiting = [*line[:1], *passed.order_by("due_at")[:1]]
        delivery = next((one for one in waiting if one.due_at <= timezone.now()), None)
        if delivery is None:
            return min((one.due_at for one in waiting), default=None)
        if current := delivery if delivery.in_line else still_true(delivery):
            _attempt(channel, current)


def _attempt(channel: Channel, delivery: Delivery) -> None:
    if not connection.in_atomic_block:
        connection.close()  # A slow receiver must not hold a pooled connection.
    attempts, now = delivery.attempts + 1, timezone.now()
    try:
        if not channel.is_readable:
            raise SendError(LOST_KEY)
        kind_for(channel.kind, channel.target).send(channel, delivery)
    except SendError as error:
        logger.warning("Channel %d did not take %s: %s", channel.id, delivery.message_id, error)
        backoff = min(FIRST_WAIT * 2 ** min(attempts - 1, 16), LONGEST_WAIT) * random.uniform(1, 1.2)
        gives_up = (
            error.permanent
            or delivery.payload["type"] == TEST
            or (error.refused and attempts >= TRIES_WHEN_REFUSED)
            or now - delivery.created_at > GIVE_UP_AFTER
        )
        wait = min(max(backoff, error.retry_after or backoff), GIVE_UP_AFTER)
        outcome = {
            "state": State.FAILED if gives_up else State.PENDING,
            "error": str(error),
            "due_at": timezone.now() + wait,
            "in_line": delivery.in_line and not error.only_some,
        }
    else:
        outcome = {"state": State.SENT, "error": ""}
    stored = channel.deliveries.filter(id=delivery.id)
    if outcome["state"] != State.SENT:
        stored = stored.exclude(state=State.DISMISSED)
    stored.update(**outcome, taken=delivery.taken, attempts=attempts, changed_at=timezone.now())
