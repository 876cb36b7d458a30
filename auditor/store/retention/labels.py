"""Finds the old labels that no longer concern anything.

A label holds for its item in every trace, so a test set that was labelled once and is judged every night
must keep its labels, however old they are.
"""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import QuerySet

from auditor.core.events import EVERY_POINT, Label
from auditor.store.models import StoredEvent
from auditor.store.retention.kept import Kept
from auditor.store.retention.rows import EventRow, event_rows, stored_points

_PAGE = 5000


def orphaned_labels(project_id: int, kept: Kept) -> list[int]:
    stored, points = StoredEvent.objects.filter(project_id=project_id), list(stored_points(project_id))
    # By point, then by item.
    orphans: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for point in points:
        for labels in _newest_first(stored.filter(point=point, kind=Label.kind), 900):
            old = [row for row in labels if not kept.spares(row)]
            own = stored.filter(trace__in={row.trace for row in old}).exclude(kind=Label.kind)
            living = set(own.values_list("trace", flat=True))
            for row in old:
                if row.trace not in living:
                    orphans[point][row.item].append(row.id)
    # Items have no index. Newest first, since a set that is still in use is then soon seen whole.
    for point in points:
        here, everywhere = orphans[point], orphans[EVERY_POINT]
        pages = _newest_first(stored.filter(point=point).exclude(kind=Label.kind), _PAGE)
        while (here or everywhere) and (rows := next(pages, None)):
            for row in rows:
                here.pop(row.item, None)
                everywhere.pop(row.item, None)
    return [row_id for items in orphans.values() for ids in items.values() for row_id in ids]


def _newest_first(events: QuerySet[StoredEvent], size: int) -> Iterator[list[EventRow]]:
    rest = events = events.order_by("-id")
    while rows := event_rows(rest[:size]):
        yield rows
        rest = events.filter(id__lt=rows[-1].id)
