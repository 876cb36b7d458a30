"""Spreads a wide table's row into one verdict for each judge."""

from collections.abc import Iterator
from typing import Any

from auditor.readers.records import ColumnsError, Note, Row
from auditor.readers.table.judges import RATINGS, VOTES, judge_model, judge_name
from auditor.readers.text import shorten

EVENT_FIELDS = {VOTES: "verdict", RATINGS: "score"}


class Panel:
    def __init__(self, headers: list[str], judges: dict[int, str]) -> None:
        self._places: dict[str, dict[str, int]] = {}
        for place, held in judges.items():
            name, field = judge_name(headers[place]), EVENT_FIELDS[held]
            if field in self._places.get(name, ()):
                name = headers[place]
            if self._places.setdefault(name, {}).setdefault(field, place) != place:
                raise ColumnsError(f"two judges' columns are called {shorten(name)!r}; rename one")
        self._models = {name: judge_model(name) for name in self._places}
        self._rows = 0
        self._items: set[tuple[Any, ...]] = set()
        self._has_repeats = False

    def spread(self, line: int, shared: dict[str, Any], answers: dict[int, Any]) -> Iterator[Row | Note]:
        """An empty cell is a missing verdict."""
        self._rows += 1
        if not (shared.get("item") or shared.get("trace")):
            shared["item"] = f"row {self._rows}"
        item = tuple(map(shared.get, ("point", "trace", "item", "attempt")))
        if item in self._items and not self._has_repeats:
            self._has_repeats = True
            yield Note("an item has several rows, which count as repeated votes on the same thing", line)
        self._items.add(item)
        for name, places in self._places.items():
            own = {field: answers.get(place) for field, place in places.items()}
            yield Row(line, shared | own | {"component": name, "model": self._models[name]})
