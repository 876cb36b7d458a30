"""Finds, pages and searches the list of traces."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from django.db.models import Case, F, Max, Q, QuerySet, Sum, Value, When
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan

from auditor.core.clock import EARLIEST, LATEST
from auditor.core.trace_summaries import SEVERAL_ITEMS, both_wrong_tag
from auditor.store.bulk import Among
from auditor.store.models import TagSet, Trace
from auditor.store.search.matching import traces_with
from auditor.store.trace_list import SEPARATOR

# So many traces are quick to sort. When more match, walking back in time soon fills a page.
FEW = 1000
NEWER, OLDER = "newer", "older"

# A trace's time and row id.
Cursor = tuple[int, int]


class Page(NamedTuple):
    traces: list[Trace]
    # Where the next page starts, if there may be one.
    older: Cursor | None = None


class Count(NamedTuple):
    traces: int
    # A trace has a row for each of its points.
    rows: int
    is_whole: bool


@dataclass(frozen=True)
class Selection:
    """Keeps its bounds on time apart: given several, SQLite seeks by any one and scans up to the others."""

    project_id: int
    rows: QuerySet[Trace]
    start: int = EARLIEST
    end: int = LATEST
    by_name: bool = False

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
        match = traces_with(self.project_id, words)
        return replace(self._where(match.condition), by_name=match.is_rare)

    def newest_first(self) -> QuerySet[Trace]:
        # Adding nothing keeps SQLite from preferring the index of times.
        rows = self.rows.alias(time=F("at") + 0 if self.by_name else F("at"))
        return rows.filter(time__range=(self.start, self.end)).order_by("-time", "-id")

    def page(self, size: int) -> Page:
        rows = list(self.newest_first()[: size + 1])
        return Page(rows[:size], (rows[size - 1].at, rows[size - 1].id) if len(rows) > size else None)

    def pages(self) -> Iterator[list[Trace]]:
        page = self.page(500)
        yield page.traces
        while page.older:
            page = self.before(page.older).page(500)
            yield page.traces

    def count(self, most: int | None, first_page: Page | None = None) -> Count:
        """Stops after `most` rows. A first page that holds them all saves searching again."""
        if first_page and not first_page.older:
            names = [trace.name for trace in first_page.traces]
        else:
            names = list(self.newest_first().values_list("name", flat=True)[: most and most + 1])
        return Count(len(set(names[:most])), len(names[:most]), most is None or len(names) <= most)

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
        # By their ids, since PostgreSQL takes the sets of a subquery for common ones, and reads every trace.
        return Selection(
            project_id, Trace.objects.filter(Among("tag_set", sets.values_list("id", flat=True)))
        )
    rows = every.filter(Case(When(tag_set__in=sets, then=True), default=False))
    return Selection(project_id, rows, end=extent["newest"])
