"""Removes whole traces, together with their spans, or else leaves them whole."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from functools import reduce
from operator import or_

from django.db.models import Q
from django.utils import timezone

from auditor.core.events import Label
from auditor.store.bulk import batches
from auditor.store.models import Pending, StoredEvent, StoredSpan, Trace
from auditor.store.removal import REMOVED, jobs_after_removal
from auditor.store.retention.kept import Kept
from auditor.store.retention.rows import EventRow, SpanRow, event_rows, span_rows
from auditor.store.samples import delete_samples
from auditor.store.segments import delete_rows
from auditor.store.spans import DERIVED, ToDerive, derive_slowly, main_trace_of, shared_reports

# The end of the pass releases the analyses that it has put off. This is in case it never ends.
ANALYSE_WITHIN = timedelta(hours=1)
# Each is a term of one query, and SQLite bounds the depth of those.
_RANGES_A_QUERY = 100


@dataclass
class Bundle:
    """Traces and all that belongs to them, by name. Spans count under their main trace."""

    events: dict[str, list[EventRow]] = field(default_factory=lambda: defaultdict(list))
    spans: dict[str, list[SpanRow]] = field(default_factory=lambda: defaultdict(list))
    # A span can put its event in another trace, or report its call. The two then stay or go together.
    ties: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))


def gather(project_id: int, names: Iterable[str]) -> Bundle:
    bundle, seen, todo = Bundle(), set[str](), set(names)
    while todo:
        seen |= todo
        for batch in batches(todo):
            _add(bundle, project_id, batch)
        todo = set(bundle.ties) - seen
    return bundle


def _add(bundle: Bundle, project_id: int, names: list[str]) -> None:
    spans = StoredSpan.objects.filter(project_id=project_id)
    own = span_rows(spans.filter(main_trace__in=names))
    for span in own:
        bundle.spans[span.main_trace].append(span)
    makers = {span.response_id: span.main_trace for span in own if span.response_id}
    for responses in batches(makers) if makers and spans.filter(main_trace="").exists() else ():
        for span in span_rows(spans.filter(main_trace="", response_id__in=responses)):
            bundle.spans[makers[span.response_id or ""]].append(span)
    for reports in shared_reports(project_id, makers).values():
        trace_ids = {report.main_trace for report in reports}
        for trace_id in trace_ids:
            bundle.ties[trace_id] |= trace_ids - {trace_id}
    derived = _derived_from(project_id, {span.main_trace for span in own})
    for row in event_rows(StoredEvent.objects.filter(project_id=project_id, trace__in=names)):
        bundle.events[row.trace].append(row)
        if row.origin == DERIVED:
            derived.append((row.event_id, row.trace))
    for event_id, trace in derived:
        if (trace_id := main_trace_of(event_id)) != trace:
            bundle.ties[trace_id].add(trace)
            bundle.ties[trace].add(trace_id)


def _derived_from(project_id: int, trace_ids: set[str]) -> list[tuple[str, str]]:
    """The id and trace of each event. Ids begin with their main trace, so each is one range of the index."""
    found: list[tuple[str, str]] = []
    for batch in batches(trace_ids, _RANGES_A_QUERY):
        ranges = (
            Q(
                project_id=project_id,
                event_id__range=(f"otel-{trace_id}-{'0' * 24}", f"otel-{trace_id}-{'f' * 24}"),
            )
            for trace_id in batch
        )
        rows = StoredEvent.objects.filter(reduce(or_, ranges)).values_list("event_id", "trace", "origin")
        found += [(event_id, trace) for event_id, trace, origin in rows if origin == DERIVED]
    return found


def spared(bundle: Bundle, kept: Kept) -> set[str]:
    names = {name for name, rows in bundle.events.items() if any(map(kept.spares, rows))}
    names |= {
        name for name, rows in bundle.spans.items() if name in kept.traces or any(map(kept.is_young, rows))
    }
    todo = list(names)
    while todo:
        tied = bundle.ties.get(todo.pop(), set()) - names
        names |= tied
        todo += tied
    return names


def remove(project_id: int, bundle: Bundle, names: set[str]) -> tuple[int, int]:
    """Returns how many events and spans went. Labels stay for now, since other traces may need them."""
    events = [row for name in names for row in bundle.events.get(name, ()) if row.kind != Label.kind]
    spans = {row.id for name in names for row in bundle.spans.get(name, ())}
    for ids in batches(row.id for row in events):
        delete_rows(project_id, ids)
    for ids in batches(spans):
        StoredSpan.objects.filter(id__in=ids).delete()
    if points := delete_samples(project_id, names & bundle.spans.keys()):
        derive_slowly(project_id, ToDerive(points=points))
    _unlist(project_id, events)
    _analyse_later(project_id, {(row.point, row.kind) for row in events})
    return len(events), len(spans)


def remove_labels(project_id: int, ids: Collection[int]) -> None:
    _analyse_later(project_id, set(StoredEvent.objects.filter(id__in=ids).values_list("point", "kind")))
    delete_rows(project_id, ids)


def _unlist(project_id: int, events: list[EventRow]) -> None:
    """The trace list has no index on names, but a row's time is that of its latest event."""
    latest = {(row.point, row.trace): row.at for row in sorted(events, key=lambda row: row.at)}
    for times in batches(set(latest.values())):
        rows = Trace.objects.filter(project_id=project_id, at__in=times).values_list("id", "point", "name")
        for ids in batches([row_id for row_id, point, name in rows if (point, name) in latest]):
            Trace.objects.filter(id__in=ids).delete()


def _analyse_later(project_id: int, removed: set[tuple[str, str]]) -> None:
    """Committed with the removal, so that no crash forgets it, but put off, so that a pass causes only one."""
    now = timezone.now()
    for job in jobs_after_removal(project_id, removed):
        # The margin keeps it from counting on a reason that a worker is about to take.
        if not job.pending.filter(payload=REMOVED, due_at__gt=now + ANALYSE_WITHIN / 10).exists():
            Pending.objects.create(**job._asdict(), payload=REMOVED, due_at=now + ANALYSE_WITHIN)


def release_analyses(project_id: int) -> None:
    now = timezone.now()
    Pending.objects.filter(project_id=project_id, payload=REMOVED, due_at__gt=now).update(due_at=now)
