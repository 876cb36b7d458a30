"""Saves the list of traces that an analysis has made, writing only the rows that changed."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import msgspec
from django.db import connection, transaction

from auditor.core.trace_summaries import OUTLINES_KEPT, Outline, TraceSummary
from auditor.store.bulk import batches, insert_new
from auditor.store.models import TagSet, Trace

SEPARATOR = "\x1f"
# More than this would not make a usable menu.
MOST_VALUES = 200
# Short transactions leave room for ingest on SQLite, which has one writer at a time.
_ROWS_A_TRANSACTION = 2000
_COLUMNS = {
    "name": "text",
    "point": "text",
    "at": "bigint",
    "tag_set_id": "bigint",
    "story": "text",
    "digest": "bigint",
}
_UPDATE = "UPDATE store_trace SET at = %s, tag_set_id = %s, story = %s, digest = %s WHERE id = %s"


def _encoded(outline: Outline) -> tuple[str, str, int]:
    """Its tags, its summary, and a digest of both."""
    tags = SEPARATOR.join(("", *sorted(outline.tags), ""))
    summary = msgspec.json.encode(outline.summary).decode()
    digest = hashlib.blake2b(f"{tags}{summary}".encode(), digest_size=8).digest()
    return tags, summary, int.from_bytes(digest, signed=True)


class _TagSets:
    """A point's sets, with a fresh count of the traces that have each."""

    def __init__(self, project_id: int, point: str) -> None:
        self._own = {"project_id": project_id, "point": point}
        self.stored = TagSet.objects.filter(**self._own)
        self.ids = dict(self.stored.values_list("tags", "id"))
        self._extents: dict[str, tuple[int, int]] = {}

    def count(self, tags: str, at: int) -> None:
        count, newest = self._extents.get(tags, (0, at))
        self._extents[tags] = count + 1, at if at > newest else newest

    def create_missing(self, needed: set[str]) -> None:
        new = TagSet.objects.bulk_create(TagSet(**self._own, tags=tags) for tags in needed - self.ids.keys())
        self.ids |= {one.tags: one.id for one in new}

    def save_counts(self, still_ours: Callable[[], None]) -> None:
        fresh = {self.ids[tags]: extent for tags, extent in self._extents.items()}
        before = {row[0]: row[1:] for row in self.stored.values_list("id", "count", "newest")}
        for ids in batches(one for one in before if fresh.get(one) != before[one]):
            with transaction.atomic(), connection.cursor() as cursor:
                still_ours()
                changed = [(*fresh[one], one) for one in ids if one in fresh]
                cursor.executemany("UPDATE store_tagset SET count = %s, newest = %s WHERE id = %s", changed)
                self.stored.filter(id__in=[one for one in ids if one not in fresh]).delete()

    def facets(self) -> dict[str, list[str]]:
        facets = defaultdict(list)
        for tag in sorted({tag for tags in self._extents for tag in tags.split(SEPARATOR)}):
            facet, colon, value = tag.partition(":")
            if colon and "wrong" not in facet:
                facets[facet].append(value)
        return {facet: values[:MOST_VALUES] for facet, values in facets.items()}


def save_trace_list(
    project_id: int, point: str, summaries: Iterable[TraceSummary], still_ours: Callable[[], None]
) -> dict[str, list[str]]:
    """Returns the values of each facet. `still_ours` raises when another worker has taken over."""
    sets, encoded = _TagSets(project_id, point), lru_cache(maxsize=OUTLINES_KEPT)(_encoded)
    rows = Trace.objects.filter(tag_set__in=sets.stored).values_list("name", "id", "digest")
    stored = {name: (row_id, digest) for name, row_id, digest in rows.iterator()}
    for batch in batches(summaries, _ROWS_A_TRANSACTION):
        new: list[tuple[Any, ...]] = []
        changed: list[tuple[Any, ...]] = []
        for trace, at, outline in batch:
            tags, summary, digest = encoded(outline)
            sets.count(tags, at)
            row_id, old_digest = stored.pop(trace, (None, None))
            if row_id is None:
                new.append((trace, at, tags, summary, digest ^ at))
            elif digest ^ at != old_digest:
                changed.append((row_id, at, tags, summary, digest ^ at))
        if new or changed:
            with transaction.atomic(), connection.cursor() as cursor:
                still_ours()
                sets.create_missing({row[2] for row in new} | {row[2] for row in changed})
                inserted = [(name, point, at, sets.ids[tags], *rest) for name, at, tags, *rest in new]
                insert_new("store_trace", {"project_id": project_id}, _COLUMNS, inserted)
                cursor.executemany(
                    _UPDATE, [(at, sets.ids[tags], *rest, row) for row, at, tags, *rest in changed]
                )
    for ids in batches(row_id for row_id, _ in stored.values()):
        with transaction.atomic():
            still_ours()
            Trace.objects.filter(id__in=ids).delete()
    sets.save_counts(still_ours)
    return sets.facets()
