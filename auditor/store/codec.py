"""Events and calls to their stored columns, and back."""

from collections.abc import Iterable

import msgspec

from auditor.core.events import AnyEvent, Event, content_digest
from auditor.core.lineup.calls import Call

# Each column with its PostgreSQL type.
COLUMNS = {
    **dict.fromkeys(("event_id", "point", "trace", "kind"), "text"),
    **{"at": "bigint", "digest": "bytea"},
    **dict.fromkeys(("body", "text", "attrs"), "text"),
}
Columns = tuple[str, str, str, str, int, bytes, str, str | None, str | None]

_encode = msgspec.json.Encoder().encode
decode_body = msgspec.json.Decoder(AnyEvent).decode
decode_calls = msgspec.json.Decoder(list[Call]).decode


def to_columns(event: Event, as_sent: Event | None = None) -> Columns:
    """The digest is of the event as it was sent, so that a repeat is known whatever has folded its names."""
    bare = event.text is None and event.attrs is None
    body = _encode(event if bare else msgspec.structs.replace(event, text=None, attrs=None)).decode()
    attrs = None if event.attrs is None else _encode(event.attrs).decode()
    digest = content_digest(as_sent or event)
    return event.id, event.point, event.trace, event.kind, event.at, digest, body, event.text, attrs


def from_columns(body: str, text: str | None, attrs: str | None) -> Event:
    event: Event = decode_body(body)
    event.text = text
    event.attrs = None if attrs is None else msgspec.json.decode(attrs)
    return event


def encode_calls(calls: Iterable[Call]) -> str:
    return _encode(list(calls)).decode()
