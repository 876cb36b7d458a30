"""Encodes events as columns of raw codes. Nothing here depends on a configuration or on other events.

An event's form is all that it says, without where and when: `examiner on gpt-4o said fail`.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from operator import attrgetter
from typing import Any
from zlib import crc32

import msgspec
from msgspec.structs import replace

from auditor.core.columns import Array, np
from auditor.core.events import KINDS, AnyEvent, Event, Repair

# A stored segment of another version is thrown away.
VERSION = 2
# Stands for a missing time, count or attempt.
ABSENT = -(2**63)

# Columns of floats, with NaN for none. They are absent where no event has any.
USAGE = ("input_tokens", "output_tokens", "cost_usd")

# No form holds these, since nearly every event has its own.
_UNREAD = dict.fromkeys(("text", "attrs", "parent", *USAGE))
_PLACE = {"id": "", "time": None, "seq": None, "received": 0, "trace": "", "item": "", "attempt": None}
_NUMBERS = ("time", "seq", "received", "attempt")
_CODES = ("trace", "item", "alias", "form", "id_length")
_encode = msgspec.json.Encoder().encode
_decode_form = msgspec.json.Decoder(AnyEvent).decode
_form_values: dict[type[Event], Callable[[Event], Any]] = {
    cls: attrgetter("kind", *(set(cls.__struct_fields__) - {*_UNREAD, *_PLACE, "alias", "duration_ms"}))
    for cls in KINDS.values()
}


class Segment(msgspec.Struct, gc=False):
    """Some events in order of arrival. `arrays` holds a column for each of `_NUMBERS` and `_CODES`."""

    forms: list[bytes]
    names: list[str]
    ids: bytes
    arrays: dict[str, bytes]


def segment_of(events: Sequence[Event]) -> Segment:
    keys = [_encode((_form_values[type(one)](one), (one.duration_ms or 0) < 0)) for one in events]
    examples = dict(zip(keys, events, strict=True))
    codes = list(map(dict(zip(examples, count())).__getitem__, keys))
    named = {
        "trace": [event.trace for event in events],
        "item": [event.item for event in events],
        "alias": [event.alias or "" if type(event) is Repair else "" for event in events],
    }
    names = dict(zip(dict.fromkeys(["", *named["trace"], *named["item"], *named["alias"]]), count()))
    ids = [event.id.encode() for event in events]
    columns = {name: list(map(names.__getitem__, own)) for name, own in named.items()}
    columns |= {"form": codes, "id_length": list(map(len, ids))}
    arrays = {name: np.array(own, "<i4").tobytes() for name, own in columns.items()}
    for name in _NUMBERS:
        numbers = [ABSENT if value is None else value for value in map(attrgetter(name), events)]
        arrays[name] = np.array(numbers, "<i8").tobytes()
    usage = {name: np.array(_used(events, name), "<f8") for name in USAGE}
    if not all(np.isnan(own).all() for own in usage.values()):
        arrays |= {name: own.tobytes() for name, own in usage.items()}
    return Segment(list(map(_form, examples.values())), list(names), b"".join(ids), arrays)


def _used(events: Sequence[Event], name: str) -> list[float | None]:
    """Format 1 kept it in `attrs`, where a value that does not fit still goes."""
    found = list(map(attrgetter(name), events))
    kinds = (int, float) if name == "cost_usd" else (int,)
    for place, attrs in enumerate(map(attrgetter("attrs"), events)):
        if attrs and found[place] is None and type(kept := attrs.get(name)) in kinds and 0 <= kept < 2**53:
            found[place] = kept
    return found


def _form(event: Event) -> bytes:
    # Of a duration, only that it runs backwards is ever noticed.
    blanks: dict[str, Any] = {"duration_ms": -1.0 if (event.duration_ms or 0) < 0 else None}
    blanks |= {"alias": None} if isinstance(event, Repair) else {}
    return _encode(replace(event, **_UNREAD, **_PLACE, **blanks))


@dataclass(eq=False)
class Columns:
    """A row for each event. `trace`, `item` and `alias` are places in `names`, and `form` in `forms`."""

    forms: list[Event]
    names: list[str]
    codes: dict[str, int]
    ids: bytes
    arrays: dict[str, Array]

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]

    @cached_property
    def ranks(self) -> Array:
        """Each name's place in alphabetical order."""
        ranks = np.empty(len(self.names), np.int32)
        ranks[sorted(range(len(ranks)), key=self.names.__getitem__)] = np.arange(len(ranks))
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


def join(segments: Iterable[Segment]) -> Columns | None:
    """None when they hold no event."""
    forms: dict[bytes, int] = {}
    names = {"": 0}
    parts: dict[str, list[Array]] = {name: [] for name in (*_NUMBERS, *_CODES)}
    ids = []
    usage: dict[str, list[Array]] = {name: [] for name in USAGE}
    has_usage = False
    for segment in segments:
        own_names = [names.setdefault(name, len(names)) for name in segment.names]
        own_forms = [forms.setdefault(form, len(forms)) for form in segment.forms]
        renumbered = dict.fromkeys(("trace", "item", "alias"), np.array(own_names, np.int32))
        renumbered["form"] = np.array(own_forms, np.int32)
        for name, own in parts.items():
            array = np.frombuffer(segment.arrays[name], "<i8" if name in _NUMBERS else "<i4")
            own.append(renumbered[name][array] if name in renumbered else array)
        ids.append(segment.ids)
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
    arrays["at"] = np.where(arrays["time"] == ABSENT, arrays["received"], arrays["time"])
    arrays["id_end"] = np.cumsum(arrays["id_length"], dtype=np.int64)
    return Columns(list(map(_decode_form, forms)), list(names), names, b"".join(ids), arrays)


def columns_of(events: Sequence[Event]) -> Columns | None:
    return join([segment_of(events)]) if events else None
