"""Some of a point's events. Asking about their forms is quick; iterating builds an object for each."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import TypeVar, cast, overload

from auditor.core.columns import Array, np
from auditor.core.columns.segments import Columns, columns_of, numbering
from auditor.core.events import Event
from auditor.core.results.findings import Evidence

E = TypeVar("E", bound=Event, covariant=True)
F = TypeVar("F", bound=Event)
K = TypeVar("K", bound=Hashable)

# An attempt is at most a million, plus the repairs counted on from there.
_ATTEMPT_BITS = 31
# With so many times more codes than rows, a table of all codes costs more than a loop over the rows.
_SPARSE = 16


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
    def _codes(self) -> list[int]:
        """Of the forms here, in the order in which they first occur."""
        if not self:
            return []
        codes, numbers = numbered(self.column("form"), len(self.columns.forms))
        self._numbers = numbers.astype(np.min_scalar_type(len(codes)))
        return codes

    @cached_property
    def _numbers(self) -> Array:
        """Each row's place in `_codes`."""
        codes = self._codes
        if len(self) < len(self.columns.forms) // _SPARSE:
            return numbered(self.column("form"), len(self.columns.forms))[1]
        places = np.zeros(len(self.columns.forms), np.min_scalar_type(len(codes)))
        places[codes] = np.arange(len(codes))
        return places.take(self.column("form"))

    @cached_property
    def _splits(self) -> "dict[bytes, list[Rows[E]]]":
        """Many statistics split the same rows in the same way, as by judge."""
        return {}

    def _part(self, places: Array, codes: Iterable[int]) -> "Rows[E]":
        """It has every row of some forms, so their order is known without looking."""
        part = Rows[E](self.columns, places)
        part._codes = list(codes)
        return part

    def _each(self, values: Sequence[object], dtype: type) -> Array:
        """From a value for each form to one for each row."""
        return np.array(values, dtype).take(self._numbers) if self else np.zeros(0, dtype)

    @property
    def forms(self) -> list[E]:
        return cast(list[E], list(map(self.columns.forms.__getitem__, self._codes))) if self else []

    def coded(self, read: Callable[[E], K]) -> tuple[list[K], Array]:
        """The distinct values, and each row's place among them."""
        values: dict[K, int] = numbering()
        codes = [values[read(form)] for form in self.forms]
        return list(values), self._each(codes, np.int32)

    def mask(self, test: Callable[[E], object]) -> Array:
        return self._each([bool(test(form)) for form in self.forms], bool)

    def where(self, test: Callable[[E], object]) -> "Rows[E]":
        kept = [bool(test(form)) for form in self.forms]
        if all(kept):
            return self
        if not any(kept):
            return Rows()
        return self._part(self.places[self._each(kept, bool)], compress(self._codes, kept))

    def of(self, kind: type[F]) -> "Rows[F]":
        return cast(Rows[F], self.where(lambda form: type(form) is kind))

    def read(self, change: Callable[[Event], Event]) -> "Rows[E]":
        """The same rows, with each form changed."""
        if not self:
            return self
        forms = list(self.columns.forms)
        for code in self._codes:
            forms[code] = change(forms[code])
        return self.within(self.columns.with_forms(forms))

    def within(self, columns: Columns) -> "Rows[E]":
        """The same rows, in columns that differ only in their forms."""
        same = Rows[E](columns, self.places)
        same._codes = self._codes
        return same

    def by(self, read: Callable[[E], K]) -> "dict[K, Rows[E]]":
        values: dict[K, int] = numbering()
        groups = [values[read(form)] for form in self.forms]
        if len(values) < 2:
            return dict.fromkeys(values, self)
        narrow = np.array(groups, np.min_scalar_type(len(values)))
        if (split := narrow.tobytes()) not in self._splits:
            codes: list[list[int]] = [[] for _ in values]
            for code, group in zip(self._codes, groups, strict=True):
                codes[group].append(code)
            ends = np.cumsum(np.bincount(narrow, self._counts)[:-1], dtype=np.int64)
            places = self.places.take(np.argsort(narrow.take(self._numbers), kind="stable"))
            self._splits[split] = list(map(self._part, np.split(places, ends), codes))
        return dict(zip(values, self._splits[split], strict=True))

    def tally(self, read: Callable[[E], K]) -> Counter[K]:
        counts: Counter[K] = Counter()
        for form, count in zip(self.forms, self._counts, strict=True):
            counts[read(form)] += count
        return counts

    @cached_property
    def _counts(self) -> list[int]:
        return cast(list[int], np.bincount(self._numbers).tolist()) if self else []

    @property
    def keys(self) -> Array:
        """A number for each row's item and attempt."""
        return key_of(self.column("item"), np.maximum(self.column("attempt"), 0))

    def find(self, keys: Array) -> Array:
        """Each row's place among some sorted `keys`, or -1."""
        found = np.full(len(self), -1, np.int32)
        if self and len(keys):
            is_named = np.zeros(len(self.columns.names), bool)
            is_named[parts_of(keys)[0]] = True
            near = np.flatnonzero(is_named.take(self.column("item")))
            wanted = self[near].keys
            places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            found[near] = np.where(keys[places] == wanted, places, -1)
        return found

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


def rows_of(events: Iterable[F]) -> Rows[F]:
    """In the order in which they are given."""
    if isinstance(events, Rows):
        return events
    given = list(events)
    return Rows(columns_of(given), np.arange(len(given)))


def key_of(items: Array, attempts: Array) -> Array:
    return cast(Array, items.astype(np.int64) << _ATTEMPT_BITS | attempts)


def one_key(item: int, attempt: int) -> int:
    return item << _ATTEMPT_BITS | attempt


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
    return first[present], (np.cumsum(present, dtype=np.int32) - 1).take(keys)


def numbered(codes: Array, size: int) -> tuple[list[int], Array]:
    """The distinct codes, all below `size`, in the order in which they first occur, and each one's place there."""
    if len(codes) < size // _SPARSE:
        places: dict[int, int] = {}
        numbers = [places.setdefault(code, len(places)) for code in codes.tolist()]
        return list(places), np.array(numbers, np.int32)
    first = np.full(size, len(codes), np.int32)
    np.minimum.at(first, codes, np.arange(len(codes), dtype=np.int32))
    present = np.flatnonzero(first < len(codes))
    present = present[np.argsort(first[present])]
    first[present] = np.arange(len(present))
    return present.tolist(), first.take(codes)
