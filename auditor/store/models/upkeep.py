"""Who changed a project's settings, and how long it keeps its traces."""

from django.db import models
from django.utils import timezone

from auditor.store.fields import OrderedJsonField
from auditor.store.models.access import Project


class Change(models.Model):
    """Rows are only appended. They hold words and not references, so they outlive what they describe."""

    class Topic(models.TextChoices):
        KEYS = "keys", "API keys"
        WAIVERS = "waivers"
        CHANNELS = "channels"
        CONFIGURATION = "configuration"
        IMPORTS = "imports"
        MEMBERS = "members"
        SETTINGS = "settings"

    project = models.ForeignKey(Project, models.CASCADE, related_name="changes")
    topic = models.CharField(max_length=16, choices=Topic)
    summary = models.TextField()
    author = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.summary


class Retention(models.Model):
    """A project without this row keeps everything."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    days = models.PositiveIntegerField()
    # How far the pass under way has come, or null between passes.
    place = OrderedJsonField(null=True)
    # What the latest pass has removed, and when one last ended.
    traces = models.PositiveBigIntegerField(default=0)
    events = models.PositiveBigIntegerField(default=0)
    spans = models.PositiveBigIntegerField(default=0)
    passed_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.days} days"
