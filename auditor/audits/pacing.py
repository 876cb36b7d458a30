"""Bounds the share of a core that a large point's analysis takes, by letting it rest while input keeps coming."""

from datetime import datetime, timedelta

from django.db.models import Max
from django.utils import timezone

from auditor.store.jobs import LARGE_EVENTS, REST, Job
from auditor.store.models import Lane, PointResult

# A rest ends early once no input has come for so many times as long as the analysis worked.
QUIET = 3


def last_analysed(analysis: Job) -> datetime | None:
    results = PointResult.objects.filter(project_id=analysis.project_id, point=analysis.subject)
    return results.filter(lane=Lane.ANALYSIS).values_list("analysed_at", flat=True).first()


def pause_after(events: int, worked: timedelta, idle: timedelta) -> timedelta | None:
    """A point that was left alone for two pauses has had its rest in advance."""
    pause = REST * worked
    return pause if events >= LARGE_EVENTS and idle < 2 * pause else None


def end_rest_if_quiet(analysis: Job) -> None:
    """After a bulk load there is one analysis left to do, and waiting longer would save nothing."""
    now = timezone.now()
    resting = analysis.lease.filter(resting_until__gt=now)
    until = resting.values_list("resting_until", flat=True).first()
    if not until or not (began := last_analysed(analysis)):
        return
    last_input = analysis.pending.filter(due_at__lte=now).aggregate(at=Max("due_at"))["at"] or began
    if now - max(began, last_input) >= (until - began) * QUIET / REST:
        resting.update(resting_until=now)
