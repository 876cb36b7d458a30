"""Events as JSON Lines or a JSON array."""

from collections.abc import Iterator

from auditor.core.events import DEFAULT_POINT
from auditor.readers.fields import FIELDS
from auditor.readers.formats import looks
from auditor.readers.source import Record, Source, Start


def handles(start: Start) -> bool:
    if not looks.like_json(start.text):
        # A bad first line must not cost the rest.
        return looks.has_event_line(start.text)
    if start.is_document or (start.first and not looks.names_kind(start.text)):
        return not start.first.keys().isdisjoint(FIELDS)
    return True


def read(source: Source) -> Iterator[Record]:
    return source.parse(source.objects(), DEFAULT_POINT)
