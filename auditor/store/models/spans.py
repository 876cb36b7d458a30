"""Spans as they arrived, and the roles of the components seen in them."""

from django.db import models

from auditor.store.models.access import Project


class StoredSpan(models.Model):
    project = models.ForeignKey(
        Project, models.CASCADE, db_index=False, db_constraint=False, related_name="+"
    )
    # The trace with which it is derived. The column keeps the name that the first release gave it.
    main_trace = models.TextField(db_column="home")
    # Its own trace and its id.
    key = models.TextField()
    is_log = models.BooleanField()
    response_id = models.TextField(null=True)  # noqa: DJ001
    body = models.TextField()
    origin = models.BigIntegerField(null=True)

    class Meta:
        db_table = "store_span"
        constraints = [
            models.UniqueConstraint(fields=["project", "main_trace", "key"], name="one_span_an_id")
        ]
        indexes = [
            models.Index(
                fields=["project", "response_id", "id"],
                condition=models.Q(response_id__isnull=False),
                name="spans_of_response",
            ),
            # Clients poll for the count, which would otherwise read every span.
            models.Index(fields=["project"], condition=models.Q(is_log=False), name="spans_of_project"),
        ]

    def __str__(self) -> str:
        return self.key


class ComponentRole(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="roles")
    # A hash of the point and the component, which together are too long for an index.
    key = models.CharField(max_length=32)
    point = models.TextField()
    component = models.TextField()
    role = models.CharField(max_length=16)
    source = models.CharField(max_length=16)
    corrected = models.CharField(max_length=16, blank=True)
    # JSON, or empty: what the samples show of it, and the answer that a person picked.
    reading = models.TextField(blank=True, default="", db_default="")
    corrected_answer = models.TextField(blank=True, default="", db_default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_role_a_component")]

    def __str__(self) -> str:
        return self.component


class StoredSample(models.Model):
    """What one trace shows of one point. Only each step's latest are kept."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="+")
    point = models.TextField()
    trace = models.TextField()
    at = models.BigIntegerField()
    # False until the point's readings take it into account.
    is_learned = models.BooleanField()
    # JSON: the role and its source for each step, or null for one that took no part.
    steps = models.TextField()
    # JSON: what learning needs. Empty where no step made a call.
    body = models.TextField(blank=True)

    class Meta:
        db_table = "store_sample"
        indexes = [
            models.Index(fields=["project", "point"], name="samples_of_point"),
            models.Index(fields=["project", "trace"], name="samples_of_trace"),
        ]

    def __str__(self) -> str:
        return self.trace
