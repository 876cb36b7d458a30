"""Channels, and the outbox through which they are told."""

from django.db import models
from django.utils import timezone

from auditor.core.rules.base import HIGH, SEVERITIES
from auditor.store.encryption import EncryptedField, Unreadable
from auditor.store.fields import OrderedJsonField
from auditor.store.models.access import Project
from auditor.store.models.results import Finding


class Channel(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="channels")
    kind = models.CharField(max_length=16)
    name = models.CharField(max_length=100)
    min_severity = models.CharField(max_length=16, choices=[(one, one) for one in SEVERITIES], default=HIGH)
    # A target often holds a token, so pages and logs show only `label`, and never `secret`.
    target = EncryptedField()
    secret = EncryptedField(blank=True)
    label = models.TextField()

    def __str__(self) -> str:
        return self.name

    @property
    def is_readable(self) -> bool:
        return not isinstance(self.target, Unreadable) and not isinstance(self.secret, Unreadable)


class Delivery(models.Model):
    """One message to one channel. Its id and content are the same on every attempt."""

    class State(models.TextChoices):
        PENDING = "pending"
        SENT = "sent"
        FAILED = "failed"
        DISMISSED = "dismissed"
        SUPERSEDED = "superseded"

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="deliveries")
    message_id = models.CharField(max_length=40)
    payload = OrderedJsonField()
    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    # The parts that the receiver has, which no later attempt repeats: recipients, or PagerDuty's events.
    taken = OrderedJsonField(default=list)
    # Later news waits for it. Not so for a test, a failure that is retried, or mail that some recipients have.
    in_line = models.BooleanField(default=True)
    due_at = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now)
    changed_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.message_id


class Alert(models.Model):
    """One piece of news for one channel, written in the finding's transaction."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="alerts")
    finding = models.ForeignKey(Finding, models.CASCADE, related_name="alerts")
    news = OrderedJsonField()
    delivery = models.ForeignKey(Delivery, models.CASCADE, null=True, related_name="alerts")
    # The channel has later news of the finding.
    superseded = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.finding} to {self.channel}"
