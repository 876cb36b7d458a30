"""Reports, which never change once they are made."""

from django.db import models
from django.utils import timezone

from auditor.store.models.access import Project


class Report(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="reports")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"report {self.pk}"
