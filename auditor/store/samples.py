"""Each step's latest traces, in brief. Readings are learned from them, and the Roles page lists their steps."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

import msgspec

from auditor.store.bulk import Among, batches, insert_new
from auditor.store.models import StoredSample

# Each step's role and its source, or None for a step that is not listed.
Steps = dict[str, tuple[str, str] | None]
decode_steps = msgspec.json.Decoder(Steps).decode
_COLUMNS = {
    "point": "text",
    "trace": "text",
    "at": "bigint",
    "is_learned": "boolean",
    "steps": "text",
    "body": "text",
}


class Row(NamedTuple):
    """One trace at one point. A stored row has an id, and its body is read only when it is needed."""

    at: int
    trace: str
    steps: Steps
    is_learned: bool = False
    body: str = ""
    id: int | None = None


def rows_of_point(project_id: int, point: str) -> list[Row]:
    stored = StoredSample.objects.filter(project_id=project_id, point=point)
    return [
        Row(at, trace_id, decode_steps(steps), is_learned, id=row_id)
        for at, trace_id, steps, is_learned, row_id in stored.values_list(
            "at", "trace", "steps", "is_learned", "id"
        )
    ]


def bodies_of_traces(project_id: int, trace_ids: Collection[str]) -> dict[str, dict[str, str]]:
    """By point, then by trace."""
    stored = StoredSample.objects.filter(project_id=project_id).values_list("point", "trace", "body")
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for batch in batches(trace_ids):
        for point, trace_id, body in stored.filter(Among("trace", batch)):
            found[point][trace_id] = body
    return dict(found)


def bodies_of(rows: Collection[Row]) -> list[str]:
    stored = StoredSample.objects.values_list("body", flat=True)
    bodies = [row.body for row in rows]
    for ids in batches(row.id for row in rows if row.id):
        bodies += stored.filter(id__in=ids)
    return list(filter(None, bodies))


def latest(rows: Iterable[Row], most: int) -> list[Row]:
    """The rows that are among the latest `most` of any of their steps, the latest first."""
    seen: Counter[str] = Counter()
    kept = []
    for row in sorted(rows, key=lambda row: (row.at, row.trace), reverse=True):
        if any(seen[step] < most for step in row.steps):
            kept.append(row)
        seen.update(row.steps.keys())
    return kept


def save_rows(project_id: int, point: str, stored: list[Row], kept: list[Row]) -> None:
    """Makes the point's rows, which are `stored`, into `kept`. Call it in a transaction."""
    for ids in batches({row.id for row in stored if row.id} - {row.id for row in kept}):
        StoredSample.objects.filter(id__in=ids).delete()
    learned = {row.id for row in kept if row.id and row.is_learned}
    for ids in batches(learned - {row.id for row in stored if row.is_learned}):
        StoredSample.objects.filter(id__in=ids).update(is_learned=True)
    new = [
        (point, row.trace, row.at, row.is_learned, msgspec.json.encode(row.steps).decode(), row.body)
        for row in kept
        if row.id is None
    ]
    insert_new("store_sample", {"project_id": project_id}, _COLUMNS, new)


def delete_samples(project_id: int, trace_ids: Iterable[str]) -> list[str]:
    """Returns the points that had any."""
    points: set[str] = set()
    for batch in batches(trace_ids):
        rows = StoredSample.objects.filter(project_id=project_id, trace__in=batch)
        points.update(rows.values_list("point", flat=True))
        rows.delete()
    return sorted(points)
