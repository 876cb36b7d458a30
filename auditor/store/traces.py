"""Finds, pages and searches the list of traces."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import msgspec
from django.db.models import Case, Exists, F, Max, OuterRef, Q, QuerySet, Sum, TextField, Value, When
from django.db.models.functions import Replace, StrIndex
from django.db.models.lookups import GreaterThan

from auditor.core.clock import EARLIEST, LATEST
from auditor.core.events import KINDS
from auditor.core.trace_summaries import SEVERAL_ITEMS, both_wrong_tag
from auditor.readers.fields import FIELDS
from auditor.store.models import StoredEvent, TagSet, Trace
from auditor.store.trace_list import SEPARATOR

# So many traces are quick to sort. When more match, walking back in time soon fills a page.
FEW = 1000
# SQLite bounds the depth of an expression. Only a letter or two, which match anyway, are in more names.
_MOST_NAMES = 8
NEWER, OLDER = "newer", "older"

# A trace's time and row id.
Cursor = tuple[int, int]


class Page(NamedTuple):
    traces: list[Trace]
    # Where the next page starts, if there may be one.
    older: Cursor | None = None
    # Where a search stopped, if it did before the page was full.
    searched_to: Cursor | None = None


def _body_without_names(words: str) -> F | Replace:
    """A body is JSON, so the name of a field or a kind would match every event that has it."""
    names = [f'"kind":"{kind}"' for kind in KINDS if words.casefold() in kind]
    names += [f'"{field}":' for field in sorted(FIELDS) if words.casefold() in field]
    body: F | Replace = F("body")
    for name in names[:_MOST_NAMES]:
        body = Replace(body, Value(name), output_field=TextField())
    return body


@dataclass(frozen=True)
class Selection:
    """Keeps its bounds on time apart: given several, SQLite seeks by any one and scans up to the others."""

    project_id: int
    rows: QuerySet[Trace]
    start: int = EARLIEST
    end: int = LATEST

    def within(self, start: int | None, end: int | None) -> "Selection":
        return replace(
            self,
            start=self.start if start is None else max(start, self.start),
            end=self.end if end is None else min(end, self.end),
        )

    def _where(self, condition: Q) -> "Selection":
        return replace(self, rows=self.rows.filter(condition))

    def before(self, cursor: Cursor | None) -> "Selection":
        return (
            self._where(Q(at__lt=cursor[0]) | Q(id__lt=cursor[1])).within(None, cursor[0]) if cursor else self
        )

    def down_to(self, cursor: Cursor | None) -> "Selection":
        return (
            self._where(Q(at__gt=cursor[0]) | Q(id__gte=cursor[1])).within(cursor[0], None)
            if cursor
            else self
        )

    def mentioning(self, words: str) -> "Selection":
        """Looks in the name, and in everything that the trace's events say."""
        spelled = msgspec.json.encode(words).decode()[1:-1]
        says = Q(text__icontains=words) | Q(attrs__icontains=spelled) | Q(values__icontains=spelled)
        stored = StoredEvent.objects.alias(values=_body_without_names(words))
        events = stored.filter(says, project_id=self.project_id, trace=OuterRef("name"))
        return self._where(Q(name__icontains=words) | Q(Exists(events)))

    def newest_first(self) -> QuerySet[Trace]:
        return self.rows.filter(at__range=(self.start, self.end)).order_by("-at", "-id")

    def page(self, size: int) -> Page:
        rows = list(self.newest_first()[: size + 1])
        return Page(rows[:size], (rows[size - 1].at, rows[size - 1].id) if len(rows) > size else None)

    def pages(self) -> Iterator[list[Trace]]:
        page = self.page(500)
        yield page.traces
        while page.older:
            page = self.before(page.older).page(500)
            yield page.traces

    def search(self, words: str, size: int, most: int) -> Page:
        """Reads only the newest `most` traces. Text has no index, since ingest would have to write it."""
        last = self.newest_first().values_list("at", "id")[most - 1 : most].first()
        page = self.down_to(last).mentioning(words).page(size)
        if len(page.traces) == size:
            return page._replace(older=page.older or last)
        return page._replace(searched_to=last)

    def neighbour(self, of: Trace, side: str) -> Trace | None:
        others = self._where(~Q(name=of.name))
        if side == OLDER:
            return others.before((of.at, of.id)).newest_first().first()
        return others.down_to((of.at, of.id)).newest_first().last()


def _has(tag: str) -> Q:
    # Not `contains`, which ignores case on SQLite.
    return Q(GreaterThan(StrIndex("tags", Value(f"{SEPARATOR}{tag}{SEPARATOR}")), 0))


def select_traces(project_id: int, point: str, tags: Iterable[str], missed_by: Iterable[str]) -> Selection:
    """Those with every tag. The judges of `missed_by` must have erred on the same item."""
    every = Trace.objects.filter(project_id=project_id)
    wanted = [Q(point=point)] if point else []
    wanted += map(_has, tags)
    wanted += [~_has(SEVERAL_ITEMS) | _has(both_wrong_tag(*pair)) for pair in pairwise(missed_by)]
    if not wanted:
        return Selection(project_id, every)
    sets = TagSet.objects.filter(*wanted, project_id=project_id)
    extent = sets.aggregate(count=Sum("count", default=0), newest=Max("newest"))
    # Neither database can estimate how many match, so each form leaves it only the index that suits.
    if extent["count"] <= FEW:
        return Selection(project_id, Trace.objects.filter(tag_set__in=sets))
    rows = every.filter(Case(When(tag_set__in=sets, then=True), default=False))
    return Selection(project_id, rows, end=extent["newest"])
