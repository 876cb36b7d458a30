"""Saves the list of traces that an analysis has made, writing only the rows that changed."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from operator import itemgetter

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
_COUNT_ONE = (
    "UPDATE store_tagset SET count = count + 1, newest = CASE WHEN newest < %s THEN %s ELSE newest END"
    " WHERE id = %s"
)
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

    def count(self, tags: str, times: list[int]) -> None:
        at = max(times)
        count, newest = self._extents.get(tags, (0, at))
        self._extents[tags] = count + len(times), max(at, newest)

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
    stored = {name: (row_id, digest) for name, row_id, digest in rows.iterator(chunk_size=20_000)}

    def differing() -> Iterator[tuple[int, str, int | None, str, str, int]]:
        for outline, traces, times in summaries:
            tags, summary, digest = encoded(outline)
            sets.count(tags, times)
            for trace, at in zip(traces, times, strict=True):
                row_id, old_digest = stored.pop(trace, (None, None))
                if digest ^ at != old_digest:
                    yield at, trace, row_id, tags, summary, digest ^ at

    # In order of time, which is the order of the list's index.
    for batch in batches(sorted(differing(), key=itemgetter(0)), _ROWS_A_TRANSACTION):
        with transaction.atomic(), connection.cursor() as cursor:
            still_ours()
            sets.create_missing({row[3] for row in batch})
            new = [
                (name, point, at, sets.ids[tags], *rest) for at, name, row, tags, *rest in batch if not row
            ]
            insert_new("store_trace", {"project_id": project_id}, _COLUMNS, new)
            changed = [
                (at, sets.ids[tags], summary, digest, row)
                for at, _, row, tags, summary, digest in batch
                if row
            ]
            cursor.executemany(_UPDATE, changed)
    for ids in batches(row_id for row_id, _ in stored.values()):
        with transaction.atomic():
            still_ours()
            Trace.objects.filter(id__in=ids).delete()
    sets.save_counts(still_ours)
    return sets.facets()


def add_to_trace_list(project_id: int, point: str, summaries: Iterable[TraceSummary]) -> None:
    """Lists those of these traces that are not listed yet."""
    found = {trace: (at, outline) for outline, *own in summaries for trace, at in zip(*own, strict=True)}
    listed = Trace.objects.filter(project_id=project_id, point=point)
    for names in batches(list(found)):
        for name in listed.filter(name__in=names).values_list("name", flat=True):
            del found[name]
    encoded = [(trace, at, *_encoded(outline)) for trace, (at, outline) in found.items()]
    if not encoded:
        return
    sets = _TagSets(project_id, point)
    sets.create_missing({tags for _, _, tags, *_ in encoded})
    rows = [(name, point, at, sets.ids[tags], text, digest ^ at) for name, at, tags, text, digest in encoded]
    insert_new("store_trace", {"project_id": project_id}, _COLUMNS, rows)
    with connection.cursor() as cursor:
        cursor.executemany(_COUNT_ONE, [(at, at, sets.ids[tags]) for _, at, tags, *_ in encoded])
