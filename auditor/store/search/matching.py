"""Turns the words of a search into a condition on the list of traces."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from django.db import connection
from django.db.models import OuterRef, Q, Subquery, Value
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan, IsNull

from auditor.store.bulk import Among, by_id
from auditor.store.models import SearchText, Trace
from auditor.store.search.upkeep import TRIGRAMS, has_trigram_table
from auditor.store.search.words import SHORTEST_ID, split

# So many traces are quick to fetch by name and sort. When more have a word, walking back in time fills a page.
RARE = 3000
# Words seldom meet when, of so many traces with one of them, less than this share has the others.
_SAMPLE, _SELDOM = 100, 0.1


class Match(NamedTuple):
    condition: Q
    # The condition names its traces, so the index of names finds them sooner than a walk back in time.
    is_rare: bool


def traces_with(project_id: int, search: str) -> Match:
    """Every word must occur somewhere in the trace, whole or as part of a longer one."""
    words = sorted(split(search), key=len, reverse=True)
    says = {word: _says(project_id, word) for word in words}
    for word in words:
        if len(names := _look_up(project_id, [word])) <= RARE:
            return Match(Q(*(says[other] for other in words if other != word), _named(names)), is_rare=True)
    every = Q(*says.values())
    if len(words) > 1:
        # A walk would go on to the very end for common words that seldom meet.
        sample = Trace.objects.filter(every, _named(names[:: RARE // _SAMPLE or 1]), project_id=project_id)
        if sample.count() < _SELDOM * _SAMPLE and len(names := _look_up(project_id, words)) <= RARE:
            return Match(_named(names), is_rare=True)
    return Match(every, is_rare=False)


def _named(names: list[str]) -> Q:
    return Q(Among("name", names))


def _columns(word: str) -> tuple[str, ...]:
    return ("plain", "ids") if len(word) >= SHORTEST_ID else ("plain",)


def _says(project_id: int, word: str) -> IsNull:
    """Reads one trace's rows. Given `Exists` or `contains`, PostgreSQL might read every match first."""
    has = Q(*(GreaterThan(StrIndex(column, Value(word)), 0) for column in _columns(word)), _connector=Q.OR)
    texts = SearchText.objects.filter(has, project_id=project_id, trace=OuterRef("name"))
    return IsNull(Subquery(texts.values("id")[:1]), False)


def _look_up(project_id: int, words: list[str]) -> list[str]:
    """The traces that have all the words, and one more than `RARE` at most."""
    queries, parameters = zip(*(_rows_with(project_id, word) for word in words), strict=True)
    with connection.cursor() as cursor:
        cursor.execute(f"{' INTERSECT '.join(queries)} LIMIT {RARE + 1}", [*chain(*parameters)])
        return [name for (name,) in cursor.fetchall()]


def _rows_with(project_id: int, word: str) -> tuple[str, Sequence[object]]:
    """A query for the trace of each row that has the word."""
    columns = _columns(word)
    trigrams = dict.fromkeys(word[start : start + 3] for start in range(len(word) - 2))
    if not trigrams or not has_trigram_table():
        # PostgreSQL's trigram index answers this by itself.
        has = Q(*((f"{column}__contains", word) for column in columns), _connector=Q.OR)
        return by_id(SearchText, project_id).order_by().filter(has).values("trace").query.sql_with_params()
    # The index keeps no positions, so it finds the rows with all the trigrams, and `instr` those with the word.
    quoted = " ".join('"{}"'.format(one.replace('"', '""')) for one in trigrams)
    within = " OR ".join(f"instr(own.{column}, %s)" for column in columns)
    return (
        f"SELECT own.trace FROM {TRIGRAMS} CROSS JOIN store_search own ON own.id = {TRIGRAMS}.rowid "
        f"WHERE {TRIGRAMS} MATCH %s AND own.project_id = %s AND ({within})",
        [quoted, project_id, *[word] * len(columns)],
    )
