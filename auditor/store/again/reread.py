"""Finds the rows behind stored events that were read another way, and so have other ids.

A reading may move a cell to another field, but it keeps the cell's words, and the rows keep their order.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import Any

import msgspec

from auditor.core.events import Event, Verdict
from auditor.store.again.numbered import NUMBERED

_WORD = re.compile(r"\w+(?:[.,]\d+)?")
_DECIMAL = re.compile(r"\d+[.,]\d+")
_ANSWERS = ("verdict", "score", "truth")
# How far from the last row found the next is looked for, and how often the whole file is searched.
_NEAR, _NEAR_WITHOUT_IDS, _SEARCHES = 25, 3, 30


def words(value: Any, *, keys: bool = False) -> set[str]:
    if isinstance(value, dict):
        value = [*value.values(), *(value if keys else ())]
    if isinstance(value, list):
        return {word for one in value for word in words(one, keys=keys)}
    if value is None or (text := str(value).casefold()).startswith("sha256:"):
        return set()
    return {
        repr(float(word.replace(",", "."))).removesuffix(".0") if _DECIMAL.fullmatch(word) else word
        for word in _WORD.findall(text.replace("_", " "))
    }


@dataclass
class Row:
    """A row as it is read now, and the stored events that turn out to be its earlier reading."""

    events: list[Event]
    stored: list[Event] = field(default_factory=list)
    # The ids of its events whose answer is not the stored one.
    changed: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        fields = [msgspec.to_builtins(event) | {"id": None, "received": None} for event in self.events]
        self.words = words(fields) | words([event.attrs for event in self.events], keys=True)
        self.items = {event.item for event in self.events}


@dataclass(frozen=True)
class Search:
    rows: Sequence[Row]
    # Every item of the file as it is read now.
    items: Collection[str]
    # An Inspect log's sample is the same if its id is, along with its run or its time.
    is_run: bool
    # Its encoding was guessed, so only ASCII can be trusted.
    is_garbled: bool
    # It was read as a table, and is now known as a tool's results, of which not every cell is kept.
    is_recast: bool
    # The words of what was said about its columns.
    described: set[str]

    def find(self, strays: Sequence[Event], items_stored: int) -> None:
        """Adds to the rows what one import stored of them, unless too little fits for it to be this file."""
        sizes = [len(row.stored) for row in self.rows]
        last = next((place for place, size in enumerate(sizes) if not size), 0)
        searches, found = _SEARCHES, set()
        for group in self._groups(strays):
            is_named = bool(self._name(group[0]))
            ahead = _NEAR if is_named else _NEAR_WITHOUT_IDS
            place = self._first(group, range(max(0, last - _NEAR), min(len(sizes), last + ahead + 1)))
            if place is None and is_named and searches and group[0].item not in found:
                searches, place = searches - 1, self._first(group, range(len(sizes)))
            if place is not None:
                last = place if is_named else max(last, place)
                self.rows[place].stored += group
                found.add(group[0].item)
        missed = {event.item for event in strays} - found
        if len(missed) > items_stored * (0.5 if any(map(self._name, strays[:100])) else 0.1):
            for row, size in zip(self.rows, sizes, strict=True):
                del row.stored[size:]

    def _groups(self, strays: Sequence[Event]) -> Iterator[list[Event]]:
        """Rows may share a real item, but one that a reader made up stands for one row."""
        for _, run in groupby(strays, lambda event: event.item):
            own = list(run)
            yield from ([event] for event in own) if self._name(own[0]) and not self.is_run else [own]

    def _words(self, value: Any) -> set[str]:
        if not self.is_garbled:
            return words(value)
        if isinstance(value, dict | list):
            return set(chain(*map(self._words, value.values() if isinstance(value, dict) else value)))
        return words(" ".join(filter(str.isascii, value.split(" "))) if isinstance(value, str) else value)

    def _name(self, event: Event) -> set[str]:
        if event.item == event.id or NUMBERED.fullmatch(event.item):
            return set()
        # Without its run and its epoch.
        return self._words(event.item.partition("/")[2].rpartition("/")[0] if self.is_run else event.item)

    def _first(self, group: list[Event], places: range) -> int | None:
        first, name = group[0], self._name(group[0])
        for place in places:
            row = self.rows[place]
            if not name <= row.words or (name and first.item in self.items and first.item not in row.items):
                continue
            if any(one.item != first.item or _voter(one) == _voter(first) for one in row.stored):
                continue
            if self.is_run:
                signs = words(first.item.partition("/")[0]), words(first.time)
                if any(sign and sign <= row.words for sign in signs):
                    return place
                continue
            if self.is_recast:
                cells = [one for one in (first.attrs or {}).values() if isinstance(one, str)]
                proof = self._words(first.time or max(cells, key=len, default=None))
                if (name or proof) and proof <= row.words and (first.time or self._had_column_for(row)):
                    return place
                continue
            changed = {twin.id for event in group for twin in self._gainsaying(event, row)}
            if name:
                row.changed |= changed
            if not changed and any(self._is_in(event, row) for event in group):
                return place
        return None

    def _had_column_for(self, row: Row) -> bool:
        """Another tool may have judged the same answers, and saved them under the same name."""
        names = (words(name) for event in row.events for name in (event.component, event.model))
        return any(name and name <= self.described for name in names)

    def _gainsaying(self, event: Event, row: Row) -> list[Event]:
        twins = [one for one in row.events if _voter(one) == _voter(event)]
        return twins if all(self._gainsays(event, twin) for twin in twins) else []

    def _gainsays(self, old: Event, new: Event) -> bool:
        extras = words([old.attrs, old.text, getattr(old, "error", None)])
        is_redacted = bool(old.attrs) and not all(map(words, (old.attrs or {}).values()))
        said = self._words([getattr(old, name, None) for name in _ANSWERS])
        for name in _ANSWERS:
            before, now = getattr(old, name, None), self._words(getattr(new, name, None))
            if before is None and now and not is_redacted and not now <= said | extras:
                return True
            if now and self._words(before) and now.isdisjoint(self._words(before)):
                return True
        return False

    def _is_in(self, event: Event, row: Row) -> bool:
        twins = [one for one in row.events if _voter(one) == _voter(event)]
        # A word such as #N/A may now be read as no answer.
        is_missing = any(
            isinstance(one, Verdict) and one.verdict is None and one.score is None for one in twins
        )
        answers = [] if is_missing else [getattr(event, name, None) for name in _ANSWERS]
        component = None if event.component == event.role else event.component
        cells = [component, event.model, event.time, event.attempt, event.env, event.text, event.attrs]
        return self._words([cells, answers]) <= row.words


def _voter(event: Event) -> tuple[str, str]:
    return event.kind, event.component
