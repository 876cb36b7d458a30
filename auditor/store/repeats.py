"""What an import brought that was there already. It takes that over when the first to bring it is removed."""

from collections.abc import Iterable, Sequence

from django.db.models import F

from auditor.readers.records import Accepted, AcceptedSpan
from auditor.store.bulk import batches, by_id
from auditor.store.models import Import, Project, StoredEvent, StoredSpan

_TABLES = {"events": StoredEvent, "spans": StoredSpan}


def note_repeats(file: Import, records: Sequence[object], rejected_lines: set[int]) -> None:
    """As ranges of row ids, so that a log that is loaded every hour costs a few numbers each time."""
    ids = {one.event.id for one in records if isinstance(one, Accepted) and one.line not in rejected_lines}
    spans = [one.span for one in records if isinstance(one, AcceptedSpan)]
    keys = {(span.main_trace, f"{span.trace}-{span.id}") for span in spans}
    stored_events = StoredEvent.objects.filter(project_id=file.project_id).values_list("id", "origin")
    stored_spans = StoredSpan.objects.filter(project_id=file.project_id)
    found = {
        "events": [row for batch in batches(ids) for row in stored_events.filter(event_id__in=batch)],
        "spans": [
            row[:2]
            for batch in batches({trace_id for trace_id, _ in keys})
            for row in stored_spans.filter(main_trace__in=batch).values_list(
                "id", "origin", "main_trace", "key"
            )
            if row[2:] in keys
        ],
    }
    for name, rows in found.items():
        if repeated := [[row_id, row_id] for row_id, origin in rows if origin and origin != file.id]:
            file.repeated[name] = _merged([*file.repeated.get(name, ()), *repeated])


def _merged(ranges: Iterable[list[int]]) -> list[list[int]]:
    merged: list[list[int]] = []
    for first, last in sorted(ranges):
        if merged and first <= merged[-1][1] + 1:
            merged[-1][1] = max(merged[-1][1], last)
        else:
            merged.append([first, last])
    return merged


def hand_over(project: Project, origin: int) -> None:
    heirs = project.imports.exclude(id=origin).exclude(state=Import.State.REMOVING).exclude(repeated={})
    for heir_id, repeated in heirs.order_by("id").values_list("id", "repeated"):
        moved = sum(
            by_id(table, project.id).filter(origin=origin, id__range=ids).update(origin=heir_id)
            for name, table in _TABLES.items()
            for ids in repeated.get(name, ())
        )
        if moved:
            project.imports.filter(id=heir_id).update(
                accepted=F("accepted") + moved, duplicates=F("duplicates") - moved
            )
