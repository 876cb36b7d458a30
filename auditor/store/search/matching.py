"""Turns the words of a search into a condition on the list of traces."""

from typing import NamedTuple

import msgspec
from django.db import connection
from django.db.models import OuterRef, Q, Subquery, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan, IsNull

from auditor.store.bulk import by_id
from auditor.store.models import SearchText
from auditor.store.search.upkeep import TRIGRAMS, has_trigram_table
from auditor.store.search.words import SHORTEST_ID, split

# So many traces are quick to fetch by name and sort. When more have a word, walking back in time fills a page.
RARE = 3000
_ELEMENTS = {
    "sqlite": "SELECT value FROM json_each(%s)",
    "postgresql": "SELECT json_array_elements_text(%s::json)",
}


class Match(NamedTuple):
    condition: Q
    # The condition names its traces, so the index of names finds them sooner than a walk back in time.
    is_rare: bool


def traces_with(project_id: int, search: str) -> Match:
    """Every word must occur somewhere in the trace, whole or as part of a longer one."""
    words = sorted(split(search), key=len, reverse=True)
    for word in words:
        if len(names := _look_up(project_id, word)) <= RARE:
            named = RawSQL(_ELEMENTS[connection.vendor], [msgspec.json.encode(names).decode()])
            others = (_says(project_id, other) for other in words if other != word)
            return Match(Q(*others, name__in=named), is_rare=True)
    return Match(Q(*(_says(project_id, word) for word in words)), is_rare=False)


def _columns(word: str) -> tuple[str, ...]:
    return ("plain", "ids") if len(word) >= SHORTEST_ID else ("plain",)


def _says(project_id: int, word: str) -> IsNull:
    """Reads one trace's rows. Given `Exists` or `contains`, PostgreSQL might read every match first."""
    has = Q(*(GreaterThan(StrIndex(column, Value(word)), 0) for column in _columns(word)), _connector=Q.OR)
    texts = SearchText.objects.filter(has, project_id=project_id, trace=OuterRef("name"))
    return IsNull(Subquery(texts.values("id")[:1]), False)


def _look_up(project_id: int, word: str) -> list[str]:
    """The traces of the rows that have the word, and one more than `RARE` at most."""
    columns = _columns(word)
    trigrams = dict.fromkeys(word[start : start + 3] for start in range(len(word) - 2))
    if not trigrams or not has_trigram_table():
        # PostgreSQL's trigram index answers this by itself.
        has = Q(*((f"{column}__contains", word) for column in columns), _connector=Q.OR)
        texts = by_id(SearchText, project_id).order_by().filter(has)
        return list(texts.values_list("trace", flat=True)[: RARE + 1])
    # The index keeps no positions, so it finds the rows with all the trigrams, and `instr` those with the word.
    quoted = " ".join('"{}"'.format(one.replace('"', '""')) for one in trigrams)
    within = " OR ".join(f"instr(own.{column}, %s)" for column in columns)
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT own.trace FROM {TRIGRAMS} CROSS JOIN store_search own ON own.id = {TRIGRAMS}.rowid "
            f"WHERE {TRIGRAMS} MATCH %s AND own.project_id = %s AND ({within}) LIMIT %s",
            [quoted, project_id, *[word] * len(columns), RARE + 1],
        )
        return [name for (name,) in cursor.fetchall()]
