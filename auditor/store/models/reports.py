"""Reports, which never change once they are made."""

from django.db import models
from django.utils import timezone

from auditor.store.fields import OrderedJsonField
from auditor.store.models.access import Project


class Report(models.Model):
    class State(models.TextChoices):
        PENDING = "pending"
        READY = "ready"
        FAILED = "failed"

    # How the status of a failed report begins when a person ended it. Clients know only the three states.
    CANCELLED = "Cancelled by"

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="reports")
    number = models.PositiveIntegerField()
    author = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    # What was asked for. No points means all of them, and either end of the range may be open.
    points = OrderedJsonField(default=list)
    start = models.DateTimeField(null=True)
    end = models.DateTimeField(null=True)
    excerpts = models.BooleanField(default=False)

    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    progress = models.PositiveSmallIntegerField(default=0)
    # What is being done, then the report in one sentence, or else why it failed.
    status = models.TextField(default="Waiting for a worker")
    sha256 = models.CharField(max_length=64, blank=True)
    # The number of an earlier report of the project.
    supersedes = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_report_a_number")]

    def __str__(self) -> str:
        return f"report {self.number}"

    @property
    def is_cancelled(self) -> bool:
        return self.state == self.State.FAILED and self.status.startswith(self.CANCELLED)


class ReportFile(models.Model):
    """A format as it was rendered, so that no later release can change it."""

    report = models.ForeignKey(Report, models.CASCADE, db_index=False, related_name="files")
    format = models.CharField(max_length=16)
    sha256 = models.CharField(max_length=64)
    content = models.BinaryField()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["report", "format"], name="one_file_a_format")]

    def __str__(self) -> str:
        return f"{self.report} as {self.format}"


class WeeklyMail(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    recipients = OrderedJsonField()
    # The report that is on its way, so that another try sends the same one.
    sending = models.ForeignKey(Report, models.SET_NULL, null=True, related_name="+")
    sent_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"weekly report of {self.project}"
