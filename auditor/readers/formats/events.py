"""Events as JSON Lines or a JSON array."""

from collections.abc import Iterator, Mapping
from typing import Any

from auditor.core.events import DEFAULT_POINT, KINDS
from auditor.readers.formats import looks
from auditor.readers.source import Record, Source, Start


def handles(start: Start) -> bool:
    if not looks.like_json(start.text):
        # A bad first line must not cost the rest.
        return looks.has_event_line(start.text)
    if start.first:
        return has_kind(start.first, start.columns)
    return looks.names_kind(start.text)


def has_kind(row: dict[str, Any], columns: Mapping[str, str]) -> bool:
    """Another tool's rows may have a `kind` of their own."""
    kind = row.get("kind")
    return isinstance(kind, str) and kind.strip().lower() in KINDS and columns.get("kind", "kind") == "kind"


def read(source: Source) -> Iterator[Record]:
    return source.parse(source.objects(), DEFAULT_POINT)
