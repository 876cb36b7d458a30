"""Turns the fields that any format gave into checked events. Every ingested event passes through here."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec

from auditor import limits
from auditor.core.events import (
    BAD_SCORES,
    DEFAULT_POINT,
    EVERY_POINT,
    KINDS,
    Event,
    Label,
    Verdict,
    keep_in_attrs,
)
from auditor.readers import values
from auditor.readers.fields import ADDED, ANY_POINT, CHECKS, CHECKS_BY_KIND, FIELDS, FITS, near_miss
from auditor.readers.records import Accepted, Note, OwnLabel, Rejected, Row, UnreadableError
from auditor.readers.text import shorten, storable

# A sender that puts ids in its field names must not make every event pay for a spelling check.
_MAX_NAMES_CHECKED = 500

_encode = msgspec.json.Encoder().encode
_kind = values.one_of(*KINDS)
# For each kind and field: the event's own name for it, its check, and whether a value fits it.
# msgspec finds an interned name at once, and compares any other with every field.
_READERS = {
    kind: {
        field: (sys.intern(ADDED.get(field, field)), check, FITS.get(field)) for field, check in own.items()
    }
    for kind, own in CHECKS_BY_KIND.items()
}
_NO_READER = "", None, None


class FieldError(ValueError):
    """`field` is None when the fault is in the event as a whole."""

    def __init__(self, field: str | None, message: str) -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.field, self.message = field, message


def parse_event(fields: dict[str, Any], default_point: str | None = None) -> Event:
    """Check one event and fill its defaults, except the id and the arrival, which `parse_rows` gives."""
    return _parse(fields, default_point, DEFAULT_POINT)


def parse_rows(
    rows: Iterable[Row | Rejected | Note],
    *,
    new_id: Callable[[Event], str],
    received: int,
    point: str | None = None,
    fallback_point: str = DEFAULT_POINT,
) -> Iterator[Accepted | Rejected | Note]:
    """Events arrive a microsecond apart from `received`, unless an export says when they first arrived."""
    try:
        point, fallback_point = CHECKS["point"](point), CHECKS["point"](fallback_point) or DEFAULT_POINT
    except ValueError as error:
        raise UnreadableError(f"the default point is {error}") from None
    checked, last_fault = set(FIELDS), None
    for row in rows:
        if not isinstance(row, Row):
            yield row
            continue
        line, fields = row
        if not checked.issuperset(fields) and len(checked) < _MAX_NAMES_CHECKED:
            yield from _near_misses(row, checked)
        try:
            own = point or fallback_point if isinstance(row, OwnLabel) else point
            event = _parse(fields, own, fallback_point)
        except FieldError as error:
            # One bad cell spoils every event of a wide row.
            if last_fault != (line, error.field):
                yield Rejected(line, error.field, error.message)
            last_fault = line, error.field
            continue
        if not event.id:
            event.id = new_id(event)
            if not event.trace:
                event.trace = event.item = event.id
        if not event.received:
            event.received = received
        received += 1
        yield Accepted(line, event)


def _parse(fields: dict[str, Any], point: str | None, fallback_point: str) -> Event:
    event = _checked_event(fields)
    if len(_encode(event)) > limits.MAX_EVENT_BYTES:
        raise FieldError(None, values.too_large())
    if isinstance(event, Label):
        if event.truth is None:
            raise FieldError("truth", "a label needs a truth")
        named = event.point or point or ANY_POINT
        event.point = EVERY_POINT if named == ANY_POINT else named
    elif not event.point:
        event.point = point or fallback_point
    if not event.trace:
        event.trace = event.item or event.id
    if not event.item:
        event.item = event.trace
    if not event.component and event.role:
        event.component = event.model or event.requested_model or event.model_key or event.role
    if isinstance(event, Verdict) and (event.score is not None or event.scores):
        _drop_unusable_scores(event)
    return event


def _checked_event(fields: dict[str, Any]) -> Event:
    kind = fields.get("kind")
    if not (isinstance(kind, str) and kind in KINDS):
        kind = _read_kind(kind)
    readers = _READERS[kind]
    known: dict[str, Any] = {}
    unknown: dict[str, Any] = {}
    try:
        for field, value in fields.items():
            if value is None:
                continue
            name, check, fits = readers.get(field, _NO_READER)
            if check and (fits is None or fits(value)):
                if (value := check(value)) is not None:
                    known[name] = value
            elif field != "kind" and (value := values.plain(value)) not in (None, ""):
                unknown[storable(field)] = value
    except ValueError as error:
        raise FieldError(shorten(field), str(error)) from None
    if unknown:
        keep_in_attrs(unknown, known.setdefault("attrs", {}))
    return KINDS[kind](**known)


def _read_kind(value: Any) -> str:
    try:
        kind: str | None = _kind(value)
    except ValueError as error:
        raise FieldError("kind", str(error)) from None
    if kind is None:
        raise FieldError("kind", f"missing; every event needs one of {', '.join(KINDS)}")
    return kind


def _drop_unusable_scores(verdict: Verdict) -> None:
    fault = None
    if verdict.scores and not all(map(math.isfinite, verdict.scores.values())):
        verdict.scores = {
            name: score for name, score in verdict.scores.items() if math.isfinite(score)
        } or None
        fault = BAD_SCORES[1]
    if verdict.score is not None and not math.isfinite(verdict.score):
        verdict.score, fault = None, BAD_SCORES[0]
    if fault and verdict.error is None:
        if verdict.verdict is None:
            verdict.error = fault
        else:
            verdict.bad_score = fault


def _near_misses(row: Row, checked: set[str]) -> Iterator[Note]:
    kind = row.fields.get("kind")
    own = CHECKS_BY_KIND.get(kind.lower(), FIELDS) if isinstance(kind, str) else FIELDS
    absent = sorted(field for field in own if field not in row.fields)
    for field in row.fields:
        if field not in checked and len(checked) < _MAX_NAMES_CHECKED:
            checked.add(field)
            if meant := near_miss(field, absent):
                shown = shorten(field)
                yield Note(
                    f"unknown field {shown!r} is kept in attrs; did you mean {meant!r}?", row.line, shown
                )
