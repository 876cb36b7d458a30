"""Some of a point's events. Asking about their forms is quick; iterating builds an object for each."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar, cast, overload

from auditor.core.columns import Array, np
from auditor.core.columns.segments import Columns
from auditor.core.events import Event
from auditor.core.results.findings import Evidence

E = TypeVar("E", bound=Event, covariant=True)
F = TypeVar("F", bound=Event)
K = TypeVar("K", bound=Hashable)

# An attempt is at most a million, plus the repairs counted on from there.
_ATTEMPT_BITS = 31


class Rows(Sequence[E]):
    """A function that is given to `where`, `by`, `tally` or `coded` sees forms: no id, time, trace, item or attempt."""

    def __init__(self, columns: Columns | None = None, places: Array | None = None) -> None:
        self.columns = cast(Columns, columns)
        self.places = cast(Array, () if places is None else places)

    def __len__(self) -> int:
        return len(self.places)

    @overload
    def __getitem__(self, place: int) -> E: ...
    @overload
    def __getitem__(self, place: slice | Array) -> "Rows[E]": ...
    def __getitem__(self, place: int | slice | Array) -> "E | Rows[E]":
        if not isinstance(place, int):
            return Rows(self.columns, self.places[place]) if self else self
        if not -len(self) <= place < len(self):
            raise IndexError(place)
        return cast(E, self.columns.events(self.places[[place]])[0])

    def __iter__(self) -> Iterator[E]:
        return iter(self._events)

    def __reversed__(self) -> Iterator[E]:
        return reversed(self._events)

    @cached_property
    def _events(self) -> list[E]:
        return cast(list[E], self.columns.events(self.places)) if self else []

    def column(self, name: str) -> Array:
        return self.columns[name].take(self.places)

    @cached_property
    def _forms(self) -> tuple[list[int], Array]:
        """The forms here, in the order in which they first occur, and each row's place among them."""
        return numbered(self.column("form"), len(self.columns.forms))

    @property
    def forms(self) -> list[E]:
        return [cast(E, self.columns.forms[code]) for code in self._forms[0]] if self else []

    def coded(self, read: Callable[[E], K]) -> tuple[list[K], Array]:
        """The distinct values, and each row's place among them."""
        values: dict[K, int] = {}
        codes = [values.setdefault(read(form), len(values)) for form in self.forms]
        return list(values), np.array(codes, np.int32)[self._forms[1] if self else []]

    def mask(self, test: Callable[[E], object]) -> Array:
        return np.array([bool(test(form)) for form in self.forms], bool)[self._forms[1] if self else []]

    def where(self, test: Callable[[E], object]) -> "Rows[E]":
        kept = [bool(test(form)) for form in self.forms]
        if all(kept):
            return self
        return self[np.array(kept)[self._forms[1]]] if any(kept) else Rows()

    def of(self, kind: type[F]) -> "Rows[F]":
        return cast(Rows[F], self.where(lambda form: type(form) is kind))

    def read(self, change: Callable[[Event], Event]) -> "Rows[E]":
        """The same rows, with each form changed."""
        if not self:
            return self
        forms = list(self.columns.forms)
        for code in self._forms[0]:
            forms[code] = change(forms[code])
        changed = Rows[E](self.columns.with_forms(forms), self.places)
        changed._forms = self._forms
        return changed

    def by(self, read: Callable[[E], K]) -> "dict[K, Rows[E]]":
        if not self:
            return {}
        values, codes = self.coded(read)
        if len(values) == 1:
            return {values[0]: self}
        order = np.argsort(codes.astype(np.min_scalar_type(len(values))), kind="stable")
        groups = np.split(self.places[order], np.cumsum(np.bincount(codes))[:-1])
        return {value: Rows(self.columns, own) for value, own in zip(values, groups, strict=True)}

    def tally(self, read: Callable[[E], K]) -> Counter[K]:
        counts: Counter[K] = Counter()
        for form, count in zip(self.forms, self._counts, strict=True):
            counts[read(form)] += count
        return counts

    @cached_property
    def _counts(self) -> list[int]:
        return cast(list[int], np.bincount(self._forms[1]).tolist()) if self else []

    @property
    def keys(self) -> Array:
        """A number for each row's item and attempt."""
        return key_of(self.column("item"), np.maximum(self.column("attempt"), 0))

    def item_keys(self) -> list[tuple[str, int]]:
        if not self:
            return []
        attempts = np.maximum(self.column("attempt"), 0).tolist()
        return list(zip(self.columns.named(self.column("item")), attempts, strict=True))

    def names(self, column: str) -> list[str]:
        """The distinct traces or items, in the order in which they first occur."""
        if not self:
            return []
        return list(
            map(self.columns.names.__getitem__, numbered(self.column(column), len(self.columns.names))[0])
        )

    def with_name(self, column: str, names: Iterable[str]) -> "Rows[E]":
        if not self:
            return self
        wanted = np.zeros(len(self.columns.names), bool)
        wanted[[code for name in names if (code := self.columns.codes.get(name)) is not None]] = True
        return self[wanted[self.column(column)]]

    def last_of_each(self, column: str) -> "Rows[E]":
        """The last row of each trace or item."""
        if not self:
            return self
        last = np.full(len(self.columns.names), -1)
        np.maximum.at(last, self.column(column), np.arange(len(self)))
        return self[np.sort(last[last >= 0])]

    def last_of_each_attempt(self) -> "Rows[E]":
        if not (backwards := self[::-1]):
            return self
        return backwards[distinct(backwards.column("item"), np.maximum(backwards.column("attempt"), 0))[0]]

    def examples(self, most: int) -> Evidence:
        """The ids of the last events and the names of the last traces, the latest first."""
        latest = self[::-1]
        return {"events": [event.id for event in latest[:most]], "traces": latest.names("trace")[:most]}


def key_of(items: Array, attempts: Array) -> Array:
    return cast(Array, items.astype(np.int64) << _ATTEMPT_BITS | attempts)


def parts_of(keys: Array) -> tuple[Array, Array]:
    """The items and the attempts."""
    return keys >> _ATTEMPT_BITS, keys & (1 << _ATTEMPT_BITS) - 1


def distinct(items: Array, attempts: Array) -> tuple[Array, Array]:
    """Where each pair first occurs, in the order of the pairs, and each row's place among them."""
    width = int(attempts.max()) + 1
    keys, size = items.astype(np.int64) * width + attempts, (int(items.max()) + 1) * width
    if size > 4 * len(keys):
        return np.unique(keys, return_index=True, return_inverse=True)[1:]
    # A table is several times quicker than sorting.
    first = np.full(size, len(keys), np.int32)
    np.minimum.at(first, keys, np.arange(len(keys), dtype=np.int32))
    present = first < len(keys)
    return first[present], (np.cumsum(present) - 1)[keys]


def numbered(codes: Array, size: int) -> tuple[list[int], Array]:
    """The distinct codes, all below `size`, in the order in which they first occur, and each one's place there."""
    if len(codes) < size // 16:
        places: dict[int, int] = {}
        numbers = [places.setdefault(code, len(places)) for code in codes.tolist()]
        return list(places), np.array(numbers, np.int32)
    first = np.full(size, len(codes), np.int32)
    np.minimum.at(first, codes, np.arange(len(codes), dtype=np.int32))
    present = np.flatnonzero(first < len(codes))
    present = present[np.argsort(first[present])]
    first[present] = np.arange(len(present))
    return present.tolist(), first[codes]
