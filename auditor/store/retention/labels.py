"""Finds the old labels that no longer concern anything.

A label holds for its item in every trace, so a test set that was labelled once and is judged every night
must keep its labels, however old they are.
"""

from collections import defaultdict
from collections.abc import Container, Iterator

from django.db.models import QuerySet

from auditor.core.events import EVERY_POINT, Label
from auditor.store.bulk import batches
from auditor.store.models import StoredEvent, StoredSpan
from auditor.store.retention.kept import Kept
from auditor.store.retention.rows import EventRow, event_rows, stored_points
from auditor.store.spans import DERIVED, main_trace_of

_PAGE = 5000


def orphaned_labels(project_id: int, kept: Kept) -> list[int]:
    stored, points = StoredEvent.objects.filter(project_id=project_id), list(stored_points(project_id))
    # By point, then by item.
    orphans: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for point in points:
        for labels in _newest_first(stored.filter(point=point, kind=Label.kind), 900):
            old = _without_spans(project_id, [row for row in labels if not kept.spares(row)])
            own = stored.filter(trace__in={row.trace for row in old}).exclude(kind=Label.kind)
            living = set(own.values_list("trace", flat=True))
            for row in old:
                if row.trace not in living:
                    orphans[point][row.item].append(row.id)
    return _unused(project_id, points, orphans)


def labels_left_by(project_id: int, traces: set[str]) -> list[int]:
    """The labels, stored under other names, of the items that no trace but these has."""
    stored, points = StoredEvent.objects.filter(project_id=project_id), list(stored_points(project_id))
    items: dict[str, set[str]] = defaultdict(set)
    for batch in batches(traces):
        for row in event_rows(stored.filter(trace__in=batch).exclude(kind=Label.kind)):
            for point in (row.point, EVERY_POINT):
                items[point] |= {row.item, row.alias or row.item}
    found: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for point, own in items.items():
        for labels in _newest_first(stored.filter(point=point, kind=Label.kind), 900):
            about = [row for row in labels if row.item in own and row.trace not in traces]
            for row in _without_spans(project_id, about):
                found[point][row.item].append(row.id)
    return _unused(project_id, points, found, traces)


def _unused(
    project_id: int, points: list[str], orphans: dict[str, dict[str, list[int]]], going: Container[str] = ()
) -> list[int]:
    """Of these labels, those whose item no event has, outside the traces that are going."""
    stored = StoredEvent.objects.filter(project_id=project_id)
    # Items have no index. Newest first, since a set that is still in use is then soon seen whole.
    for point in points:
        here, everywhere = orphans[point], orphans[EVERY_POINT]
        pages = _newest_first(stored.filter(point=point).exclude(kind=Label.kind), _PAGE)
        while (here or everywhere) and (rows := next(pages, None)):
            for row in rows:
                for name in () if row.trace in going else (row.item, row.alias or row.item):
                    here.pop(name, None)
                    everywhere.pop(name, None)
    return [row_id for items in orphans.values() for ids in items.values() for row_id in ids]


def _without_spans(project_id: int, labels: list[EventRow]) -> list[EventRow]:
    """A label whose spans have stayed would only be derived again."""
    trace_ids = {row.id: main_trace_of(row.event_id) for row in labels if row.origin == DERIVED}
    spans = StoredSpan.objects.filter(project_id=project_id, main_trace__in=set(trace_ids.values()))
    stayed = set(spans.values_list("main_trace", flat=True))
    return [row for row in labels if trace_ids.get(row.id) not in stayed]


def _newest_first(events: QuerySet[StoredEvent], size: int) -> Iterator[list[EventRow]]:
    rest = events = events.order_by("-id")
    while rows := event_rows(rest[:size]):
        yield rows
        rest = events.filter(id__lt=rows[-1].id)
