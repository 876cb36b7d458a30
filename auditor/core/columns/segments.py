"""Encodes events as columns of raw codes. Nothing here depends on a configuration or on other events.

An event's form is all that it says, without where and when: `examiner on gpt-4o said fail`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import compress, count
from operator import or_
from struct import pack
from typing import Any, TypeVar
from zlib import crc32

import msgspec
from msgspec.structs import astuple, fields, replace

from auditor.core.columns import Array, np
from auditor.core.events import KINDS, AnyEvent, Event

K = TypeVar("K")

# A stored segment of another version is thrown away.
VERSION = 2
# Up to this many of a point's newest events are decoded for each analysis, and one removal costs as many.
SEGMENT_EVENTS = 5000
# Stands for a missing time, count or attempt.
ABSENT = -(2**63)

# Columns of floats, with NaN for none. They are absent where no event has any.
USAGE = ("input_tokens", "output_tokens", "cost_usd")

_NUMBERS = ("time", "seq", "received", "attempt")
_CODES = ("trace", "item", "alias", "form", "id_length")


class Segment(msgspec.Struct, gc=False):
    """Some events in order of arrival. `arrays` holds a column for each of `_NUMBERS` and `_CODES`."""

    forms: list[bytes]
    names: list[str]
    ids: bytes
    arrays: dict[str, bytes]


class _UsageInAttrs(msgspec.Struct, gc=False):
    """Format 1 kept these in `attrs`, where a value that does not fit still goes."""

    input_tokens: Any = None
    output_tokens: Any = None
    cost_usd: Any = None


class _Own(msgspec.Struct, gc=False):
    """No form holds these, since nearly every event has its own."""

    id: str = ""
    trace: str = ""
    item: str = ""
    alias: str = ""
    time: int = ABSENT
    seq: int = ABSENT
    received: int = 0
    attempt: int = ABSENT
    duration_ms: float = 0
    input_tokens: float | None = None
    output_tokens: float | None = None
    cost_usd: float | None = None
    attrs: _UsageInAttrs | None = None


def _form_class(cls: type[Event]) -> type[msgspec.Struct]:
    left_out = {*_Own.__struct_fields__, "text", "parent"}
    kept = [(one.name, one.type, one.default) for one in fields(cls) if one.name not in left_out]
    return msgspec.defstruct(cls.__name__, kept, tag=cls.kind, tag_field="kind", omit_defaults=True, gc=False)


_encode_lines = msgspec.json.Encoder().encode_lines
_own_parts = msgspec.json.Decoder(_Own).decode_lines
_form_parts = msgspec.json.Decoder(reduce(or_, map(_form_class, KINDS.values()))).decode_lines
_decode_form = msgspec.json.Decoder(AnyEvent).decode


def segment_of(events: Sequence[Event]) -> Segment:
    return take_apart(_encode_lines([replace(one, text=None) if one.text else one for one in events]))


def take_apart(lines: str | bytes) -> Segment:
    """Of events in their stored form, one a line. Decoding each half apart is quicker than parting objects."""
    said = _encode_lines(_form_parts(lines)).splitlines()
    own = dict(zip(_Own.__struct_fields__, zip(*map(astuple, _own_parts(lines)), strict=True), strict=True))
    # Of a duration, only that it runs backwards is ever noticed.
    if min(own["duration_ms"]) < 0:
        for place in np.flatnonzero(np.array(own["duration_ms"]) < 0).tolist():
            said[place] = said[place].removesuffix(b"}") + b',"duration_ms":-1.0}'
    forms: dict[bytes, int] = numbering()
    names = numbering("")
    ids = list(map(str.encode, own["id"]))
    codes = {
        "form": map(forms.__getitem__, said),
        **{name: map(names.__getitem__, own[name]) for name in ("trace", "item", "alias")},
        "id_length": map(len, ids),
    }
    arrays = {name: np.fromiter(found, "<i4", len(ids)).tobytes() for name, found in codes.items()}
    arrays |= {name: pack(f"<{len(ids)}q", *own[name]) for name in _NUMBERS}
    if any(own[name].count(None) < len(ids) for name in (*USAGE, "attrs")):
        usage = {name: _used(own[name], own["attrs"], name) for name in USAGE}
        if not all(np.isnan(one).all() for one in usage.values()):
            arrays |= {name: one.tobytes() for name, one in usage.items()}
    return Segment(list(forms), list(names), b"".join(ids), arrays)


def numbering(*first: K) -> defaultdict[K, int]:
    """Gives each key the next number when it is first looked up."""
    return defaultdict(count(len(first)).__next__, zip(first, count()))


def _used(given: Sequence[float | None], attrs: Sequence[_UsageInAttrs | None], name: str) -> Array:
    found, kinds = np.array(given, "<f8"), (int, float) if name == "cost_usd" else (int,)
    for place in compress(count(), attrs):
        if given[place] is None and type(kept := getattr(attrs[place], name)) in kinds and 0 <= kept < 2**53:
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
    starts = range(0, len(events), SEGMENT_EVENTS)
    return join(segment_of(events[start : start + SEGMENT_EVENTS]) for start in starts)
