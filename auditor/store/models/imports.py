"""Files that were imported, and their records on the way in."""

from django.db import models
from django.utils import timezone

from auditor.store.fields import OrderedJsonField
from auditor.store.models.access import Project


class Import(models.Model):
    """Its id is the `origin` of the events and spans that it brought."""

    # Raise it when a file that was loaded before would now give events with other ids.
    READING = 2

    class State(models.TextChoices):
        IMPORTING = "importing"
        DONE = "done"
        REMOVING = "removing"

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    name = models.TextField()
    author = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=16, choices=State, default=State.DONE)
    # The records that were staged, or 0 when they were stored as they were read.
    total = models.PositiveBigIntegerField(default=0)
    accepted = models.PositiveBigIntegerField(default=0)
    duplicates = models.PositiveBigIntegerField(default=0)
    rejected = models.PositiveBigIntegerField(default=0)
    # The first rejected rows, each as {line, field, message} and perhaps its sheet.
    rejections = OrderedJsonField(default=list)
    notes = OrderedJsonField(default=list)
    # The rules by which its file was read.
    reading = models.PositiveSmallIntegerField(default=1)
    # What the user said about its columns, point and truth.
    choices = models.JSONField(default=dict)
    # For events and for spans, the ranges of rows that it holds too but another import brought first.
    repeated = models.JSONField(default=dict)
    # Until it is stored, the imports that it replaces and the labels that must follow their items.
    replacing = models.JSONField(default=dict)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def handled(self) -> int:
        return self.accepted + self.duplicates + self.rejected


class ImportChunk(models.Model):
    """Records that wait for a worker. The project's text policy is already applied to them."""

    file = models.ForeignKey(Import, models.CASCADE, related_name="chunks")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"part of {self.file}"
