"""The retention job. A pass walks each point's events, then the spans, in order of arrival; then the labels.

It stops at the first page that is all young, so its cost follows what is old and not what is stored.
"""

import time
from collections.abc import Iterator
from datetime import timedelta

import msgspec
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from auditor.core.events import Label
from auditor.core.prose import counted
from auditor.store.bulk import batches
from auditor.store.changes import Topic, note_change
from auditor.store.jobs import DERIVING, Claim, Job, Kind, hold_off, set_timer
from auditor.store.models import Project, Report, Retention, StoredEvent, StoredSpan
from auditor.store.results import now
from auditor.store.retention import traces
from auditor.store.retention.kept import Kept, find_kept
from auditor.store.retention.labels import orphaned_labels
from auditor.store.retention.rows import event_rows, span_rows, stored_points

PASS_EVERY = timedelta(days=1)
# A run gives the worker back after this long, and the next one looks afresh at what must be kept.
RUN_S = 3.0
# The rows whose traces go in one transaction.
PAGE = 500
# The wait for a report that is being made, or for spans that are being read.
PAUSE = timedelta(seconds=2)


class Place(msgspec.Struct, frozen=True):
    """After this row of this point's events; or, with no point, after this row of the spans."""

    point: str | None = ""
    after: int = 0


class _BusyError(Exception):
    """Spans are being turned into events, which could bring back a trace that is being removed."""


@transaction.atomic
def set_retention(project: Project, days: int | None, author: str) -> None:
    """With None, everything is kept."""
    own = Retention.objects.filter(project=project)
    before = own.select_for_update().values_list("days", flat=True).first()
    if days == before:
        return
    if days is None:
        own.delete()
    else:
        Retention.objects.update_or_create(project=project, defaults={"days": days, "place": None})
    old, new = (counted(span, "day") if span else "off" for span in (before, days))
    note_change(project.id, Topic.SETTINGS, author, f"Changed retention from {old} to {new}.")
    set_timer(Job(project.id, Kind.RETENTION), timezone.now())


def apply_retention(project: Project, claim: Claim) -> None:
    retention = Retention.objects.filter(project=project).first()
    wait = _Run(project, retention).advance() if retention else None
    with claim.finishing():
        if wait is None:
            traces.release_analyses(project.id)
        if retention:
            set_timer(claim.job, timezone.now() + (PASS_EVERY if wait is None else wait))


class _Run:
    def __init__(self, project: Project, retention: Retention) -> None:
        self.project, self.retention = project, retention
        # Matches nothing once someone has changed the setting.
        self.row = Retention.objects.filter(id=retention.id, days=retention.days)

    def advance(self) -> timedelta | None:
        """Returns the wait before the pass goes on, or None when it has ended."""
        if self.project.reports.filter(state=Report.State.PENDING).exists():
            return PAUSE
        kept = find_kept(self.project, self.retention.days, now())
        place = msgspec.convert(self.retention.place or {}, Place)
        if self.retention.place is None:
            self.row.update(place=msgspec.to_builtins(place), traces=0, events=0, spans=0)
        self.deadline = time.monotonic() + RUN_S
        try:
            for reached in self._walk(kept, place):
                place = reached
                if time.monotonic() > self.deadline:
                    self.row.update(place=msgspec.to_builtins(place))
                    return timedelta()
        except _BusyError:
            self.row.update(place=msgspec.to_builtins(place))
            return PAUSE
        for ids in batches(orphaned_labels(self.project.id, kept)):
            with transaction.atomic():
                if self.row.update(events=F("events") + len(ids)):
                    traces.remove_labels(self.project.id, ids)
        self.row.update(place=None, passed_at=timezone.now())
        if self.row.filter(traces__gt=0).exists():
            self.project.explorations.all().delete()
        return None

    def _walk(self, kept: Kept, start: Place) -> Iterator[Place]:
        """Yields after each page."""
        for point in () if start.point is None else stored_points(self.project.id, start.point):
            if not kept.keeps_whole(point):
                yield from self._walk_events(kept, point, start.after if point == start.point else 0)
        yield from self._walk_spans(kept, start.after if start.point is None else 0)

    def _walk_events(self, kept: Kept, point: str, after: int) -> Iterator[Place]:
        events = StoredEvent.objects.filter(project=self.project, point=point).order_by("id")
        while rows := event_rows(events.filter(id__gt=after)[:PAGE]):
            # An arrival in the future is an export's mistake, and says nothing of the rows after it.
            if all(map(kept.is_young, rows)) and rows[-1].received <= now():
                return
            self._expire(kept, {row.trace for row in rows if row.kind != Label.kind and not kept.spares(row)})
            after = rows[-1].id
            yield Place(point, after)

    def _walk_spans(self, kept: Kept, after: int) -> Iterator[Place]:
        """For the spans that became no event. Only their key has the order of arrival, and all projects share it."""
        if not StoredSpan.objects.filter(project=self.project).exists():
            return
        spans = StoredSpan.objects.order_by("id")
        while page := list(spans.filter(id__gt=after).values_list("id", "project_id", "main_trace")[:PAGE]):
            if all(
                row.received >= kept.cutoff
                for row in span_rows(spans.filter(id__in=(page[0][0], page[-1][0])))
            ):
                return
            own = [
                (row_id, trace_id) for row_id, project_id, trace_id in page if project_id == self.project.id
            ]
            self._expire(kept, {trace_id for _, trace_id in own if trace_id} - kept.traces)
            self._expire_unclaimed(kept, [row_id for row_id, trace_id in own if not trace_id])
            after = page[-1][0]
            yield Place(None, after)

    def _expire(self, kept: Kept, names: set[str]) -> None:
        # On a busy project the gaps between derivations are short, so it watches for one.
        while names and not self._try_to_expire(kept, names):
            if time.monotonic() > self.deadline:
                raise _BusyError
            time.sleep(0.05)

    def _try_to_expire(self, kept: Kept, names: set[str]) -> bool:
        started = time.monotonic()
        with transaction.atomic():
            if not self.row.select_for_update().exists():
                return True
            if not all(hold_off(Job(self.project.id, kind)) for kind in DERIVING):
                return False
            # Read in the transaction, so that a trace which has just grown is seen to be young.
            bundle = traces.gather(self.project.id, names)
            spared = traces.spared(bundle, kept)
            kept.traces |= spared
            expired = {*bundle.events, *bundle.spans} - spared
            events, spans = traces.remove(self.project.id, bundle, expired)
            self.row.update(
                traces=F("traces") + len(expired), events=F("events") + events, spans=F("spans") + spans
            )
        if connection.vendor == "sqlite":
            # It has one writer at a time and no queue of them, so senders get their turn only in a pause.
            time.sleep(min(time.monotonic() - started, 0.2))
        return True

    def _expire_unclaimed(self, kept: Kept, ids: list[int]) -> None:
        """Evaluations of a response that no stored span made."""
        old = [row for row in span_rows(StoredSpan.objects.filter(id__in=ids)) if not kept.is_young(row)]
        makers = StoredSpan.objects.filter(
            project=self.project, response_id__in={row.response_id for row in old}
        )
        claimed = set(makers.exclude(main_trace="").values_list("response_id", flat=True))
        if unclaimed := [row.id for row in old if row.response_id not in claimed]:
            with transaction.atomic():
                if self.row.update(spans=F("spans") + len(unclaimed)):
                    StoredSpan.objects.filter(id__in=unclaimed).delete()
