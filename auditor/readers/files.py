"""Reads a file of any known format, which is recognised by its content."""

from collections.abc import Iterator, Mapping
from typing import BinaryIO, Protocol

from auditor.readers.formats import (
    configuration,
    events,
    inspect_log,
    other_yaml,
    saved_otlp,
    text_table,
    unread,
    zipped,
)
from auditor.readers.records import Note, UnknownFormatError, UnreadableError
from auditor.readers.source import Record, Source, Start
from auditor.readers.table.columns import FLAG
from auditor.readers.text import CHUNK


class Format(Protocol):
    def handles(self, start: Start) -> bool: ...

    def read(self, source: Source) -> Iterator[Record]: ...


# The first that handles a file reads it.
FORMATS: tuple[Format, ...] = (
    unread,
    zipped,
    inspect_log,
    saved_otlp,
    # Tools' results may embed a configuration, so they come before it.
    configuration,
    events,
    text_table,
    other_yaml,
)

_UNRECOGNISED = (
    "not a known format: expected events as JSON Lines or a JSON array, a configuration as YAML or JSON, "
    "an evaluation tool's results, a saved OTLP body, "
    f"or a table with columns such as item, judge and verdict (name others with {FLAG})"
)


def read_file(
    stream: BinaryIO,
    name: str,
    *,
    received: int,
    point: str | None = None,
    columns: Mapping[str, str] | None = None,
    truth: str | None = None,
    salt: str = "",
) -> Iterator[Record]:
    """Streams the file, so an `UnreadableError` may follow events that were already given."""
    try:
        yield from _read(Source(Start(stream, name, columns or {}), received, point, truth, salt))
    except UnreadableError as error:
        error.file = name
        raise


def _read(source: Source) -> Iterator[Record]:
    start = source.start
    if len(start.data) < CHUNK and not start.text.strip():
        raise UnknownFormatError("the file is empty")
    chosen = next((format for format in FORMATS if format.handles(start)), None)
    if chosen is None:
        raise UnknownFormatError(_UNRECOGNISED)
    yield from chosen.read(source)
    if chosen in (events, text_table) and source.window.decoder.guessed:
        yield Note(
            "the file is not UTF-8 and was read as Windows-1252; if names look wrong, save it as UTF-8"
        )
