"""What users sent. Everything else is derived from it."""

from django.db import models
from django.utils import timezone

from auditor.store.fields import OrderedJsonField
from auditor.store.models.access import Project


class StoredEvent(models.Model):
    # No constraint: checking it would lock the project's row for every event.
    project = models.ForeignKey(
        Project, models.CASCADE, db_index=False, db_constraint=False, related_name="+"
    )
    event_id = models.TextField()
    point = models.TextField()
    trace = models.TextField()
    kind = models.CharField(max_length=16)
    at = models.BigIntegerField()
    digest = models.BinaryField()
    # The import that brought it, or 0 when it is derived from spans.
    origin = models.BigIntegerField(null=True)
    # Analyses read only `body`. The two fields after it can be megabytes, and are for display.
    body = models.TextField()
    text = models.TextField(null=True)  # noqa: DJ001
    attrs = models.TextField(null=True)  # noqa: DJ001

    class Meta:
        db_table = "store_event"
        constraints = [models.UniqueConstraint(fields=["project", "event_id"], name="one_event_an_id")]
        indexes = [
            models.Index(fields=["project", "point", "id"], name="events_of_point"),
            models.Index(fields=["project", "trace"], name="events_of_trace"),
            models.Index(
                fields=["origin"], condition=models.Q(origin__isnull=False), name="events_of_import"
            ),
            models.Index(fields=["project"], condition=models.Q(kind="canary"), name="canaries"),
            models.Index(
                fields=["project", "point", "at"], condition=models.Q(kind="watchdog"), name="watchdog_record"
            ),
        ]

    def __str__(self) -> str:
        return self.event_id


class ConfigVersion(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="config_versions")
    number = models.PositiveIntegerField()
    # A list of {name, format, text}.
    files = OrderedJsonField()
    author = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_config_a_number")]

    def __str__(self) -> str:
        return f"version {self.number}"


class Purge(models.Model):
    """The record that a trace was erased, and by whom."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="purges")
    trace = models.TextField()
    events = models.PositiveIntegerField()
    spans = models.PositiveIntegerField()
    author = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.trace
