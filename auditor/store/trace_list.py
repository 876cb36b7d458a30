"""Saves the list of traces that an analysis has made, writing only the rows that changed."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from operator import itemgetter

import msgspec
from django.db import connection, transaction
from django.db.models import F, Sum

from auditor.core.clock import EARLIEST
from auditor.core.columns import Array, mixed, np
from auditor.core.trace_summaries import OUTLINES_KEPT, Outline, TraceList
from auditor.store.bulk import batches, insert_new
from auditor.store.models import TagSet, Trace

SEPARATOR = "\x1f"
# More than this would not make a usable menu.
MOST_VALUES = 200
# Short transactions leave room for ingest on SQLite, which has one writer at a time.
_ROWS_A_TRANSACTION = 10_000
# The database adds up the digests of each 72 minutes, so that few rows are fetched to find what changed.
# Only their low bits are added, or the sum would overflow.
_STRETCH_BITS, _SUMMED = 32, 2**36 - 1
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
    return tags, summary, int.from_bytes(hashlib.blake2b(f"{tags}{summary}".encode(), digest_size=8).digest())


class _Row(msgspec.Struct, gc=False):
    name: str
    at: int
    tags: str
    summary: str
    digest: int


class _Wanted:
    """The rows as they should be, by the number of their trace."""

    def __init__(self, listed: TraceList) -> None:
        self._traces, encoded = listed.traces, lru_cache(maxsize=OUTLINES_KEPT)(_encoded)
        places: dict[tuple[str, str, int], int] = {}
        self._outline_of = np.zeros(len(listed.traces), np.int64)
        for outline, numbers in listed.outlines:
            self._outline_of[numbers] = places.setdefault(encoded(outline), len(places))
        self._outlines = list(places)
        self.times = self.digests = np.zeros(0, np.int64)
        if places:
            self.times = listed.traces.latest_times
            digests = np.array([digest for *_, digest in places], np.uint64)[self._outline_of]
            digests = mixed(mixed(digests + self.times.astype(np.uint64)) + listed.traces.checksums)
            self.digests = digests.astype(np.int64)

    def rows(self, numbers: Array) -> Iterator[_Row]:
        """In order of time, which is the order of the list's index."""
        numbers = numbers[np.argsort(self.times[numbers], kind="stable")]
        for start in range(0, len(numbers), _ROWS_A_TRANSACTION):
            own = numbers[start : start + _ROWS_A_TRANSACTION]
            outlines = list(map(self._outlines.__getitem__, self._outline_of[own].tolist()))
            tags, summaries = map(itemgetter(0), outlines), map(itemgetter(1), outlines)
            times, digests = self.times[own].tolist(), self.digests[own].tolist()
            yield from map(_Row, self._traces.named(own), times, tags, summaries, digests)

    def extents(self) -> dict[str, tuple[int, int]]:
        """For each set of tags, how many traces have it, and the time of the newest."""
        newest = np.full(len(self._outlines), EARLIEST)
        np.maximum.at(newest, self._outline_of, self.times)
        extents: dict[str, tuple[int, int]] = {}
        counts = np.bincount(self._outline_of).tolist()
        for (tags, *_), count, at in zip(self._outlines, counts, newest.tolist(), strict=True):
            before, latest = extents.get(tags, (0, at))
            extents[tags] = before + count, max(at, latest)
        return extents

    def sums(self) -> dict[int, int]:
        stretches, places = np.unique(self.times >> _STRETCH_BITS, return_inverse=True)
        sums = np.zeros(len(stretches), np.int64)
        np.add.at(sums, places, self.digests & _SUMMED)
        return dict(zip(stretches.tolist(), sums.tolist(), strict=True))


class _TagSets:
    """A point's sets, with a fresh count of the traces that have each."""

    def __init__(self, project_id: int, point: str) -> None:
        self._project_id, self._point = project_id, point
        self._own = {"project_id": project_id, "point": point}
        self.stored = TagSet.objects.filter(**self._own)
        self.ids = dict(self.stored.values_list("tags", "id"))

    def create_missing(self, needed: set[str]) -> None:
        new = TagSet.objects.bulk_create(TagSet(**self._own, tags=tags) for tags in needed - self.ids.keys())
        self.ids |= {one.tags: one.id for one in new}

    def insert(self, rows: Iterable[_Row]) -> None:
        new = [(row.name, self._point, row.at, self.ids[row.tags], row.summary, row.digest) for row in rows]
        insert_new("store_trace", {"project_id": self._project_id}, _COLUMNS, new)

    def save_counts(self, extents: dict[str, tuple[int, int]], still_ours: Callable[[], None]) -> None:
        fresh = {self.ids[tags]: extent for tags, extent in extents.items()}
        before = {row[0]: row[1:] for row in self.stored.values_list("id", "count", "newest")}
        for ids in batches(one for one in before if fresh.get(one) != before[one]):
            with transaction.atomic(), connection.cursor() as cursor:
                still_ours()
                changed = [(*fresh[one], one) for one in ids if one in fresh]
                cursor.executemany("UPDATE store_tagset SET count = %s, newest = %s WHERE id = %s", changed)
                self.stored.filter(id__in=[one for one in ids if one not in fresh]).delete()


def _facets(sets: Iterable[str]) -> dict[str, list[str]]:
    facets = defaultdict(list)
    for tag in sorted({tag for tags in sets for tag in tags.split(SEPARATOR)}):
        facet, colon, value = tag.partition(":")
        if colon and "wrong" not in facet:
            facets[facet].append(value)
    return {facet: values[:MOST_VALUES] for facet, values in facets.items()}


def _in_doubt(sets: _TagSets, wanted: _Wanted) -> tuple[dict[str, tuple[int, int]], Array]:
    """The stored rows and the wanted ones, of those stretches of time whose digests do not add up alike."""
    rows = Trace.objects.filter(tag_set__in=sets.stored).annotate(
        stretch=F("at").bitrightshift(_STRETCH_BITS)
    )
    have = dict(rows.values_list("stretch").annotate(total=Sum(F("digest").bitand(_SUMMED))))
    want = wanted.sums()
    changed = sorted(one for one in have.keys() | want.keys() if have.get(one) != want.get(one))
    stored: dict[str, tuple[int, int]] = {}
    for own in batches(one for one in changed if one in have):
        near = rows.filter(at__gte=own[0] << _STRETCH_BITS, at__lt=own[-1] + 1 << _STRETCH_BITS)
        found = near.filter(stretch__in=own).values_list("name", "id", "digest").iterator(chunk_size=20_000)
        stored |= {name: (row_id, digest) for name, row_id, digest in found}
    return stored, np.flatnonzero(np.isin(wanted.times >> _STRETCH_BITS, changed))


def _differing(rows: Iterable[_Row], stored: dict[str, tuple[int, int]]) -> Iterator[tuple[_Row, int | None]]:
    """Each with the id of its stored row. What is left in `stored` afterwards is no longer wanted."""
    for row in rows:
        row_id, digest = stored.pop(row.name, (None, None))
        if digest != row.digest:
            yield row, row_id


def save_trace_list(
    project_id: int, point: str, listed: TraceList, still_ours: Callable[[], None]
) -> dict[str, list[str]]:
    """Returns the values of each facet. `still_ours` raises when another worker has taken over."""
    sets, wanted = _TagSets(project_id, point), _Wanted(listed)
    stored, numbers = _in_doubt(sets, wanted)
    for batch in batches(_differing(wanted.rows(numbers), stored), _ROWS_A_TRANSACTION):
        with transaction.atomic(), connection.cursor() as cursor:
            still_ours()
            sets.create_missing({row.tags for row, _ in batch})
            sets.insert([row for row, row_id in batch if not row_id])
            changed = [
                (row.at, sets.ids[row.tags], row.summary, row.digest, row_id)
                for row, row_id in batch
                if row_id
            ]
            cursor.executemany(_UPDATE, changed)
    for ids in batches(row_id for row_id, _ in stored.values()):
        with transaction.atomic():
            still_ours()
            Trace.objects.filter(id__in=ids).delete()
    extents = wanted.extents()
    sets.save_counts(extents, still_ours)
    return _facets(extents)


def add_to_trace_list(project_id: int, point: str, listed: TraceList) -> None:
    """Lists those of these traces that are not listed yet."""
    new = {row.name: row for row in _Wanted(listed).rows(np.arange(len(listed.traces)))}
    stored = Trace.objects.filter(project_id=project_id, point=point)
    for names in batches(list(new)):
        for name in stored.filter(name__in=names).values_list("name", flat=True):
            del new[name]
    if not new:
        return
    sets = _TagSets(project_id, point)
    sets.create_missing({row.tags for row in new.values()})
    sets.insert(new.values())
    with connection.cursor() as cursor:
        cursor.executemany(_COUNT_ONE, [(row.at, row.at, sets.ids[row.tags]) for row in new.values()])
