from django.db import models
from django.utils import timezone

from auditor.store.models.access import Project


class Invalidation(models.Model):
    """Says that an experiment's result must not be used. Lifting it keeps the row."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invalidations")
    experiment = models.TextField()
    # Empty only for a mark of the first release whose experiment had no result left. It covers any point.
    point = models.TextField(default="")
    reason = models.TextField()
    replaced_by = models.TextField(blank=True)
    author = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    lifted_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.experiment
