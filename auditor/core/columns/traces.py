"""A point's traces. Those that went alike are looked at once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice, pairwise, repeat

from auditor.core.columns import Array, mixed, np
from auditor.core.columns.rows import Rows, numbered
from auditor.core.events import Event


class Traces(Mapping[str, Rows[Event]]):
    """Each trace's events in order, and the traces in the order in which they began."""

    def __init__(self, events: Rows[Event]) -> None:
        self.events = events
        self.codes: list[int] = []
        if events:
            self.codes, self.numbers = numbered(events.column("trace"), len(events.columns.names))
            self.sizes = np.bincount(self.numbers)
            self.starts = np.cumsum(self.sizes) - self.sizes

    @cached_property
    def _order(self) -> Array:
        return np.argsort(self.numbers, kind="stable").astype(np.int32)

    @cached_property
    def grouped(self) -> Rows[Event]:
        """The events, trace by trace."""
        return self.events[self._order]

    @cached_property
    def names(self) -> list[str]:
        return list(map(self.events.columns.names.__getitem__, self.codes)) if self else []

    @cached_property
    def _by_code(self) -> Array:
        """The spare last place is for a name that the point does not have."""
        numbers = np.full(len(self.events.columns.names) + 1, -1)
        numbers[self._codes] = np.arange(len(self))
        return numbers

    def numbers_of(self, names: Iterable[str]) -> Array:
        if not self:
            return np.zeros(0, np.int64)
        numbers = self._by_code[np.fromiter(map(self.events.columns.codes.get, names, repeat(-1)), np.int64)]
        return numbers[numbers >= 0]

    def named(self, numbers: Array) -> list[str]:
        return self.events.columns.named(self._codes[numbers])

    @property
    def checksums(self) -> Array:
        return self.events.columns.checksums[self._codes]

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __getitem__(self, name: str) -> Rows[Event]:
        if not len(found := self.numbers_of([name])):
            raise KeyError(name)
        number = found[0]
        return self.grouped[self.starts[number] : self.starts[number] + self.sizes[number]]

    @cached_property
    def firsts(self) -> Rows[Event]:
        return self.grouped[self.starts] if self else Rows()

    @cached_property
    def lasts(self) -> Rows[Event]:
        return self.grouped[self.starts + self.sizes - 1] if self else Rows()

    def having(self, marked: Array) -> Array:
        """For each trace, whether one of its events is marked."""
        found = np.zeros(len(self), bool)
        found[self.numbers[marked]] = True
        return found

    def holding(self, events: Rows[Event]) -> Array:
        """For each trace, whether it holds one of these."""
        found = np.zeros(len(events.columns.names), bool)
        found[events.column("trace")] = True
        return found[self._codes]

    @cached_property
    def _codes(self) -> Array:
        return np.array(self.codes)

    @cached_property
    def latest_times(self) -> Array:
        return np.maximum.reduceat(self.grouped.column("at"), self.starts)

    def alike(self, marks: Array) -> list["Alike"]:
        """Traces are alike when their events have the same `marks` and attempts, item for item.

        Among a million different traces, two get one digest in about one analysis of 40 million.
        """
        grouped, numbers = self.grouped, self.numbers[self._order]
        distinct, groups = np.unique(self._digests(numbers, marks), return_inverse=True)
        groups = numbered(groups, len(distinct))[1]
        members, counts = np.argsort(groups, kind="stable"), np.bincount(groups)
        bounds = np.append(0, np.cumsum(counts))
        is_example = np.zeros(len(self), bool)
        is_example[members[bounds[:-1]]] = True
        examples = iter(grouped[is_example[numbers]])
        return [
            Alike(self, members[start:end], list(islice(examples, size)))
            for (start, end), size in zip(
                pairwise(bounds.tolist()), self.sizes[is_example].tolist(), strict=True
            )
        ]

    def _digests(self, numbers: Array, marks: Array) -> Array:
        """Of each trace. Worked out in place, since an analysis needs most memory here."""
        digests = np.arange(len(numbers))
        digests -= self.starts[numbers]
        items = self._items(digests)
        digests <<= 32
        digests |= items
        digests = digests.view(np.uint64)
        for column, rows in (self.events.columns["attempt"], self.grouped.places), (marks, self._order):
            digests = mixed(digests)
            digests += column[rows].view(np.uint64)
        return np.add.reduceat(mixed(digests), self.starts)

    def _items(self, positions: Array) -> Array:
        """For each event, where in its trace its item first occurs."""
        items = self.grouped.column("item")
        if (items == np.repeat(items[self.starts], self.sizes)).all():
            return np.zeros(len(items), np.int8)
        keys = self.numbers[self._order].astype(np.int64) << 32 | items
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        return positions[firsts][places]

    def names_of(self, groups: Iterable["Alike"]) -> list[str]:
        members = [group.members for group in set(groups)]
        return self.named(np.sort(np.concatenate(members))) if members else []

    def counterparts(self, chosen: Iterable[tuple["Alike", Iterable[Event]]]) -> Rows[Event]:
        """Events of examples, with their like in every trace that went alike, in order."""
        found = self.spread([(group, event) for group, own in chosen for event in own])
        return Rows(self.events.columns, np.sort(found.places)) if found else Rows()

    def spread(self, chosen: Sequence[tuple["Alike", Event]]) -> Rows[Event]:
        """For each event of an example in turn, its like in every trace that went alike."""
        if not chosen:
            return Rows()
        members = [group.members for group, _ in chosen]
        positions = np.repeat([group.position(event) for group, event in chosen], list(map(len, members)))
        rows: Array = self.starts[np.concatenate(members)] + positions
        return self.grouped[rows]


@dataclass(eq=False, slots=True)
class Alike:
    """Traces that went alike. `events` are those of the first, which stands for all."""

    traces: Traces
    # Their numbers, in the order in which they began.
    members: Array
    events: list[Event]
    _positions: dict[int, int] | None = None

    def __len__(self) -> int:
        return len(self.members)

    def position(self, event: Event) -> int:
        if not self._positions:
            self._positions = dict(zip(map(id, self.events), count()))
        return self._positions[id(event)]

    def places(self, events: Sequence[Event]) -> Array:
        """A row for each trace, with the places in the columns of the events that are like these."""
        positions = np.array(list(map(self.position, events)), np.int64)
        return self.traces.grouped.places[self.traces.starts[self.members][:, None] + positions]

    def like(self, events: Sequence[Event]) -> Rows[Event]:
        return Rows(self.traces.events.columns, self.places(events).ravel())

    def times(self, events: Sequence[Event]) -> Array:
        return self.traces.events.columns["at"][self.places(events)]

    def each(self, events: Sequence[Event]) -> Iterator[list[Event]]:
        """For each trace, its events that are like these."""
        found = list(self.like(events)) if len(self) > 1 else list(events)
        return (found[start : start + len(events)] for start in range(0, len(found), len(events)))
