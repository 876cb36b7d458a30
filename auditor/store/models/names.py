"""The names that a project has used, which its limits count."""

from django.db import models

from auditor.store.fields import OrderedJsonField
from auditor.store.models.access import Project


class KnownPoint(models.Model):
    # No constraint: checking it would lock the project's row during ingest.
    project = models.ForeignKey(
        Project, models.CASCADE, db_index=False, db_constraint=False, related_name="+"
    )
    point = models.TextField()
    components = OrderedJsonField(default=list)
    component_count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "point"], name="one_row_a_point")]

    def __str__(self) -> str:
        return self.point


class Refusal(models.Model):
    """The latest input of one sort that was past a limit on names."""

    class Sort(models.TextChoices):
        EVENTS = "events"
        TRACES = "traces"

    project = models.ForeignKey(
        Project, models.CASCADE, db_index=False, db_constraint=False, related_name="+"
    )
    sort = models.CharField(max_length=8, choices=Sort)
    reason = models.TextField()
    at = models.DateTimeField()
    # The limits that held then.
    limits = OrderedJsonField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "sort"], name="one_refusal_a_sort")]

    def __str__(self) -> str:
        return self.reason
