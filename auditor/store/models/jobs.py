"""All job state. A job is a kind, a project and a subject, such as the analysis of one point."""

from django.db import models

from auditor.store.models.access import Project


class Pending(models.Model):
    """One reason to run a job. Rows are only appended, so concurrent senders never contend."""

    project = models.ForeignKey(
        Project, models.CASCADE, db_index=False, db_constraint=False, related_name="+"
    )
    kind = models.CharField(max_length=16)
    subject = models.TextField()
    due_at = models.DateTimeField()
    payload = models.TextField(blank=True)
    # For work that another job handed on, when the input behind it arrived.
    caused_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["project", "kind", "subject", "due_at"], name="pending_of_job")]

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"


class Lease(models.Model):
    """Who runs a job now, or when it may be tried again. It goes when the job succeeds, unless that rests."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="+")
    kind = models.CharField(max_length=16)
    subject = models.TextField()
    token = models.CharField(max_length=32, blank=True)
    held_until = models.DateTimeField(null=True)
    # Only workers of an earlier release use it, during an upgrade.
    woken_at = models.DateTimeField(null=True)
    resting_until = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    deaths = models.PositiveIntegerField(default=0, db_default=0)
    # Set when too many workers have died in it.
    stopped_at = models.DateTimeField(null=True)
    # It waits for the `slow` worker's second process.
    is_large = models.BooleanField(default=False, db_default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "kind", "subject"], name="one_lease_a_job")]

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"


class WakeUp(models.Model):
    """The latest message for one line of jobs. No other is sent until it is answered or seems lost."""

    line = models.CharField(max_length=16, unique=True)
    # Empty once it is answered.
    token = models.CharField(max_length=32, blank=True)
    sent_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.line


class Heartbeat(models.Model):
    """The latest sign of life from one worker or scheduler."""

    # The queue that it works on, or "scheduler".
    role = models.CharField(max_length=16)
    host = models.TextField()
    pid = models.PositiveIntegerField()
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["role", "host", "pid"], name="one_heartbeat_a_process")
        ]

    def __str__(self) -> str:
        return f"process {self.pid} on {self.host}"
