"""Spreads a wide table's row into one verdict for each judge, criterion or rival system."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from auditor.readers.records import Caveat, ColumnsError, Note, OwnLabel, Row
from auditor.readers.table.contents import Column, is_model
from auditor.readers.table.headers import CRITERIA, RATINGS, SYSTEMS, VOTES, header_key
from auditor.readers.table.items import part_of
from auditor.readers.table.judges import criterion_name, judge_model, judge_name, split_criteria
from auditor.readers.table.labels import about_item, item_of
from auditor.readers.text import shorten

# Spent once, however many verdicts share the row.
SPENT = ("input_tokens", "output_tokens", "cost_usd", "duration_ms")


def judged_field(meaning: str, column: Column) -> str:
    if meaning in (VOTES, RATINGS):
        return "verdict" if meaning == VOTES else "score"
    return "score" if column.is_numeric and set(column.counts) != {"0", "1"} else "verdict"


def owner(header: str, judges: Mapping[int, str]) -> int | None:
    """The judge's column that one such as `cheap_confidence` belongs to."""
    key = header_key(header)
    names = {place: header_key(criterion_name(judge)) for place, judge in judges.items()}
    fitting = [place for place, name in names.items() if key.startswith(name) or key.endswith(name)]
    return max(fitting, key=lambda place: len(names[place]), default=None)


@dataclass
class _Seat:
    """One verdict of each row: what its header says, and the columns that hold the rest."""

    judge: str
    criterion: str = ""
    system: str = ""
    places: dict[str, int] = field(default_factory=dict)
    fields: dict[str, Any] = field(default_factory=dict)


class Panel:
    def __init__(
        self, columns: list[Column], judged: dict[int, str], details: dict[int, str], unsure: str | None
    ) -> None:
        """`details` are the columns that add a field, such as a confidence, to one judge's verdicts."""
        headers = {place: columns[place].header for place in judged}
        of_criteria = [place for place in judged if judged[place] == CRITERIA]
        split = dict(zip(of_criteria, split_criteria([headers[one] for one in of_criteria]), strict=True))
        seats: dict[tuple[str, ...], _Seat] = {}
        seat_of: dict[int, _Seat] = {}
        for place, meaning in judged.items():
            header, held = headers[place], judged_field(meaning, columns[place])
            if meaning == CRITERIA:
                keys = [(*split[place], ""), ("", header, "")]
            elif meaning == SYSTEMS:
                keys = [("", "", criterion_name(header)), ("", "", header)]
            else:
                keys = [(judge_name(header), "", ""), (header, "", "")]
            key = next((key for key in keys if key not in seats or held not in seats[key].places), None)
            if key is None:
                raise ColumnsError(f"two judges' columns are called {shorten(header)!r}; rename one")
            seat_of[place] = seats.setdefault(key, _Seat(*key))
            seat_of[place].places[held] = place
        for place, name in details.items():
            if (judge := owner(columns[place].header, headers)) is not None:
                seat_of[judge].places[name] = place
        self._seats = list(seats.values())
        for seat in self._seats:
            system = "author_model" if is_model(seat.system) else "system"
            said = {"criterion": seat.criterion, system: seat.system, "auditor_unsure": unsure}
            said["model"] = seat.judge and judge_model(seat.judge)
            seat.fields = {name: value for name, value in said.items() if value}
        self.places = {place for seat in self._seats for place in seat.places.values()}
        self.criteria = {seat.criterion for seat in self._seats} - {""}
        self.shares_truth = any(not (seat.criterion or seat.system) for seat in self._seats)
        self._items: set[tuple[Any, ...]] = set()
        self._has_repeats = False
        self._skipped: set[str] = set()

    def spread(self, line: int, shared: dict[str, Any], answers: dict[int, Any]) -> Iterator[Row | Note]:
        """A judge's empty cell is a missing verdict, but a criterion often applies to some rows only."""
        item = tuple(map(shared.get, ("point", "trace", "item", "attempt", "component", "order")))
        if item in self._items and not self._has_repeats:
            self._has_repeats = True
            yield Note("an item has several rows, which count as repeated votes on the same thing", line)
        self._items.add(item)
        seats = []
        for seat in self._seats:
            if not seat.criterion or not answers.keys().isdisjoint(seat.places.values()):
                seats.append(seat)
            elif seat.criterion not in self._skipped:
                self._skipped.add(seat.criterion)
                yield Caveat(
                    f"the empty cells of the criterion {shorten(seat.criterion)!r} were taken as not asked; "
                    "write ERROR where the judge failed",
                    line,
                )
        for number, seat in enumerate(seats):
            fields = shared | {name: answers.get(place) for name, place in seat.places.items()} | seat.fields
            if seat.judge:
                fields["component"] = " ".join(filter(None, (shared.get("component"), seat.judge)))
            if part := seat.criterion or seat.system:
                fields |= {"item": part_of(item_of(shared), part), "truth": None}
            if number:
                fields |= {name: None for name in SPENT if name in shared and name not in seat.places}
                if shared.get("id"):
                    fields["id"] = f"{shared['id']}-{number}"
            yield Row(line, fields)
        if shared.get("truth") and not self.shares_truth:
            yield OwnLabel(line, about_item(shared) | {"truth": shared["truth"]})
