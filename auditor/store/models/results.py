"""What the analyses found. Pages read these, and never compute over events."""

from django.db import models
from django.utils import timezone

from auditor.core.results.document import StoredBlocks
from auditor.core.results.findings import Exposure
from auditor.core.results.findings import Finding as FindingData
from auditor.store.fields import OrderedJsonField
from auditor.store.models.access import Project


class Lane(models.TextChoices):
    """The two halves of a point's audit. The quick one never waits for the slow one."""

    LINEUP = "lineup"
    ANALYSIS = "analysis"


class PointResult(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="results")
    point = models.TextField()
    lane = models.CharField(max_length=16, choices=Lane)
    blocks: "models.Field[StoredBlocks, StoredBlocks]" = OrderedJsonField()
    assessed = OrderedJsonField()
    not_assessed = OrderedJsonField()
    # The lineup's latest calls, from which its next run carries on.
    calls = models.TextField(blank=True)
    # What the Label page shows next.
    queues = OrderedJsonField(default=dict)
    # The values by which its traces can be filtered.
    facets = OrderedJsonField(default=dict)
    analysed_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "point", "lane"], name="one_result_a_lane")]

    def __str__(self) -> str:
        return f"{self.lane} of {self.point}"


class StoredSegment(models.Model):
    """Some of a point's events as columns. It can be thrown away at any time."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="+")
    point = models.TextField()
    # It holds the point's events whose row ids are above `after`, up to `last`.
    after = models.BigIntegerField()
    last = models.BigIntegerField()
    events = models.PositiveIntegerField()
    id_sum = models.BigIntegerField()
    version = models.PositiveSmallIntegerField()
    body = models.BinaryField()

    class Meta:
        db_table = "store_segment"
        constraints = [
            models.UniqueConstraint(fields=["project", "point", "after"], name="one_segment_a_range")
        ]

    def __str__(self) -> str:
        return f"{self.events} events of {self.point}"


class Exploration(models.Model):
    """A point's figures for someone's choice of time range or judges."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="explorations")
    key = models.CharField(max_length=64)
    question = OrderedJsonField()
    blocks = OrderedJsonField(null=True)
    answered_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_answer_a_question")]

    def __str__(self) -> str:
        return self.key


class Finding(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        ACKNOWLEDGED = "acknowledged"
        WAIVED = "waived"
        RESOLVED = "resolved"

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="findings")
    key = models.CharField(max_length=16)
    point = models.TextField()
    lane = models.CharField(max_length=16, choices=Lane)
    state = models.CharField(max_length=16, choices=State, default=State.OPEN)
    # The finding as the result document gives it.
    data: "models.Field[FindingData, FindingData]" = OrderedJsonField()
    exposure: "models.Field[Exposure | None, Exposure | None]" = OrderedJsonField(null=True)
    # A waiver made in the browser, with the components and models that were reviewed.
    waiver = OrderedJsonField(null=True)
    # The severity that the channels last heard, while they take the finding to be open.
    announced = models.CharField(max_length=16, blank=True)
    # It was waived when it was last looked at for news, so the waiver's end is news.
    muted = models.BooleanField(default=False)
    # Good news about a finding that may flap is held back until this time.
    settles_at = models.DateTimeField(null=True)
    opened_at = models.DateTimeField(default=timezone.now)
    resolved_at = models.DateTimeField(null=True)
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_finding_a_key")]

    def __str__(self) -> str:
        return f"{self.data['rule']} at {self.point}"


class FindingStep(models.Model):
    """One entry in a finding's history."""

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="steps")
    action = models.CharField(max_length=24)
    detail = models.TextField(blank=True)
    author = models.CharField(max_length=200, blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.action


class TagSet(models.Model):
    """What some traces can be filtered by. Few sets serve many traces, so a filter looks here first."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="+")
    point = models.TextField()
    # Each tag between two separators.
    tags = models.TextField()
    # How many traces have it, and the time of the newest.
    count = models.BigIntegerField(default=0)
    newest = models.BigIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["project", "point"], name="tag_sets_of_point")]

    def __str__(self) -> str:
        return self.tags


class Trace(models.Model):
    """One trace at one point, summed up for the list."""

    project = models.ForeignKey(
        Project, models.CASCADE, db_index=False, db_constraint=False, related_name="+"
    )
    point = models.TextField()
    name = models.TextField()
    at = models.BigIntegerField()
    tag_set = models.ForeignKey(
        TagSet, models.DO_NOTHING, db_index=False, db_constraint=False, related_name="+"
    )
    story = OrderedJsonField()
    # Of its name, time, tags and story.
    digest = models.BigIntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["project", "at", "id", "tag_set"], name="traces_by_time"),
            models.Index(fields=["tag_set", "at", "digest"], name="traces_of_tag_set"),
            models.Index(fields=["project", "name"], name="traces_by_name"),
        ]

    def __str__(self) -> str:
        return self.name


class SearchText(models.Model):
    """The words of some of a trace's events. Rows are added and deleted, and never changed.

    Its trigram index is made by the migration. On SQLite triggers feed it, which altering the table drops.
    """

    project = models.ForeignKey(
        Project, models.CASCADE, db_index=False, db_constraint=False, related_name="+"
    )
    trace = models.TextField()
    # The lowest and the highest row id of its events.
    first = models.BigIntegerField()
    last = models.BigIntegerField()
    plain = models.TextField()
    # The words that hold a generated id or a timestamp.
    ids = models.TextField()

    class Meta:
        db_table = "store_search"
        indexes = [models.Index(fields=["project", "trace"], name="words_of_trace")]

    def __str__(self) -> str:
        return self.trace
