"""Encodes events as columns of raw codes. Nothing here depends on a configuration or on other events.

An event's form is all that it says, without where and when: `examiner on gpt-4o said fail`.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count, repeat
from operator import attrgetter, is_
from typing import Any, TypeVar, cast
from zlib import crc32

import msgspec
from msgspec.structs import replace

from auditor.core.columns import Array, np
from auditor.core.events import AnyEvent, Event, Repair

K = TypeVar("K")

# A stored segment of another version is thrown away.
VERSION = 2
# Stands for a missing time, count or attempt.
ABSENT = -(2**63)

# Columns of floats, with NaN for none. They are absent where no event has any.
USAGE = ("input_tokens", "output_tokens", "cost_usd")

# No form holds these, since nearly every event has its own. Each is given with the value that stands for none.
_OWN: dict[str, object] = {
    **dict.fromkeys(("time", "seq", "attempt", "text", "attrs", "parent", "duration_ms", *USAGE)),
    **{"id": "", "trace": "", "item": "", "received": 0},
}
_NUMBERS = ("time", "seq", "received", "attempt")
_CODES = ("trace", "item", "alias", "form", "id_length")
_encode = msgspec.json.Encoder().encode
_decode_form = msgspec.json.Decoder(AnyEvent).decode


class Segment(msgspec.Struct, gc=False):
    """Some events in order of arrival. `arrays` holds a column for each of `_NUMBERS` and `_CODES`."""

    forms: list[bytes]
    names: list[str]
    ids: bytes
    arrays: dict[str, bytes]


def segment_of(events: Sequence[Event]) -> Segment:
    return take_apart(list(map(replace, events)))


def take_apart(events: Sequence[Event]) -> Segment:
    """Leaves only the form in each event. It goes a field at a time, so that the loops run in C."""
    own = {name: _take(events, name, blank) for name, blank in _OWN.items()}
    aliases = [""] * len(events)
    for place in compress(count(), map(is_, map(type, events), repeat(Repair))):
        repair = cast(Repair, events[place])
        aliases[place], repair.alias = repair.alias or "", None
    # Of a duration, only that it runs backwards is ever noticed.
    for event, duration in compress(zip(events, own["duration_ms"], strict=True), own["duration_ms"]):
        event.duration_ms = -1.0 if duration < 0 else None
    forms: dict[bytes, int] = numbering()
    names = numbering("")
    ids = list(map(str.encode, own["id"]))
    codes = {
        "form": map(forms.__getitem__, map(_encode, events)),
        "trace": map(names.__getitem__, own["trace"]),
        "item": map(names.__getitem__, own["item"]),
        "alias": map(names.__getitem__, aliases),
        "id_length": map(len, ids),
    }
    arrays = {name: np.fromiter(found, "<i4", len(events)).tobytes() for name, found in codes.items()}
    arrays |= {name: _filled(own[name], ABSENT, "<i8").tobytes() for name in _NUMBERS}
    usage = {name: _filled(_used(own[name], own["attrs"], name), np.nan, "<f8") for name in USAGE}
    if not all(np.isnan(one).all() for one in usage.values()):
        arrays |= {name: one.tobytes() for name, one in usage.items()}
    return Segment(list(forms), list(names), b"".join(ids), arrays)


def numbering(*first: K) -> defaultdict[K, int]:
    """Gives each key the next number when it is first looked up."""
    return defaultdict(count(len(first)).__next__, zip(first, count()))


def _take(events: Sequence[Event], name: str, blank: object) -> list[Any]:
    values = list(map(attrgetter(name), events))
    if values[0] != blank or values.count(blank) < len(values):
        deque(map(setattr, events, repeat(name), repeat(blank)), maxlen=0)
    return values


def _filled(values: list[Any], absent: float, dtype: str) -> Array:
    if values[0] is None and values.count(None) == len(values):
        return np.full(len(values), absent, dtype)
    return np.array([absent if value is None else value for value in values], dtype)


def _used(found: list[Any], attrs: list[Any], name: str) -> list[Any]:
    """Format 1 kept it in `attrs`, where a value that does not fit still goes."""
    kinds = (int, float) if name == "cost_usd" else (int,)
    for place in compress(count(), attrs):
        if found[place] is None and type(kept := attrs[place].get(name)) in kinds and 0 <= kept < 2**53:
            found[place] = kept
    return found


@dataclass(eq=False)
class Columns:
    """A row for each event. `trace`, `item` and `alias` are places in `names`, and `form` in `forms`."""

    forms: list[Event]
    names: list[str]
    codes: dict[str, int]
    ids: bytearray
    arrays: dict[str, Array]

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]

    @cached_property
    def alphabetical(self) -> Array:
        """The codes, in the order of their names."""
        return np.array(sorted(range(len(self.names)), key=self.names.__getitem__), np.int32)

    @cached_property
    def ranks(self) -> Array:
        """Each name's place in alphabetical order."""
        ranks = np.empty(len(self.names), np.int32)
        ranks[self.alphabetical] = np.arange(len(ranks))
        return ranks

    @cached_property
    def checksums(self) -> Array:
        """Of each name. Unlike its code, it is the same in every analysis."""
        return np.fromiter(map(crc32, map(str.encode, self.names)), np.uint64, len(self.names))

    def with_forms(self, forms: list[Event]) -> "Columns":
        changed = copy(self)
        changed.forms = forms
        return changed

    def named(self, codes: Array) -> list[str]:
        return list(map(self.names.__getitem__, codes.tolist()))

    def events(self, rows: Array) -> list[Event]:
        def column(name: str) -> list[Any]:
            values = self[name][rows].tolist()
            return [None if value == ABSENT else value for value in values] if ABSENT in values else values

        ids, forms = self.ids, self.forms
        events = [
            replace(
                forms[form],
                id=ids[end - length : end].decode(),
                time=time,
                seq=seq,
                received=received,
                trace=trace,
                item=item,
                attempt=attempt,
            )
            for form, end, length, time, seq, received, trace, item, attempt in zip(
                *map(column, ("form", "id_end", "id_length", "time", "seq", "received")),
                self.named(self["trace"][rows]),
                self.named(self["item"][rows]),
                column("attempt"),
                strict=True,
            )
        ]
        aliases = self["alias"][rows]
        for place in np.flatnonzero(aliases).tolist():
            events[place].alias = self.names[aliases[place]]
        return events


@dataclass(frozen=True, eq=False)
class Names(Sequence[str]):
    """Looked up only when they are read, since few of them ever are."""

    every: list[str]
    codes: Array

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, place: Any) -> Any:
        codes = self.codes[place]
        return Names(self.every, codes) if isinstance(place, slice) else self.every[codes]


def join(segments: Iterable[Segment]) -> Columns | None:
    """None when they hold no event."""
    forms: dict[bytes, int] = numbering()
    names = numbering("")
    parts: dict[str, list[Array]] = {name: [] for name in (*_NUMBERS, *_CODES)}
    ids = bytearray()
    usage: dict[str, list[Array]] = {name: [] for name in USAGE}
    has_usage = False
    for segment in segments:
        own_names = np.fromiter(map(names.__getitem__, segment.names), np.int32)
        renumbered = dict.fromkeys(("trace", "item", "alias"), own_names)
        renumbered["form"] = np.fromiter(map(forms.__getitem__, segment.forms), np.int32)
        for name, own in parts.items():
            array = np.frombuffer(segment.arrays[name], "<i8" if name in _NUMBERS else "<i4")
            own.append(renumbered[name].take(array) if name in renumbered else array)
        ids += segment.ids
        has_usage |= (is_given := USAGE[0] in segment.arrays)
        for name, own in usage.items():
            size = len(parts["form"][-1])
            own.append(
                np.frombuffer(segment.arrays[name], "<f8") if is_given else np.broadcast_to(np.nan, size)
            )
    if not forms:
        return None
    parts |= usage if has_usage else {}
    arrays = {name: np.concatenate(parts.pop(name)) for name in list(parts)}
    arrays["form"] = arrays["form"].astype(np.min_scalar_type(len(forms)))
    arrays["at"] = np.where(arrays["time"] == ABSENT, arrays["received"], arrays["time"])
    arrays["id_end"] = np.cumsum(arrays["id_length"], dtype=np.int64)
    names.default_factory = None
    return Columns(list(map(_decode_form, forms)), list(names), names, ids, arrays)


def columns_of(events: Sequence[Event]) -> Columns | None:
    return join([segment_of(events)]) if events else None
