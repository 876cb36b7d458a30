"""Reads a file of any known format, which is recognised by its content."""

import io
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any, BinaryIO

from auditor import limits
from auditor.core.events import DEFAULT_POINT
from auditor.readers import formats
from auditor.readers.compression import GZIP_MAGIC, gunzip
from auditor.readers.ids import file_ids
from auditor.readers.jsonl import json_rows
from auditor.readers.parsing import parse_rows
from auditor.readers.records import (
    Accepted,
    AcceptedSpan,
    ConfigFile,
    Note,
    Rejected,
    Row,
    TooLargeError,
    UnknownFormatError,
    UnreadableError,
)
from auditor.readers.table.columns import FLAG, count_recognised
from auditor.readers.table.delimited import Header, find_header, read_cells
from auditor.readers.table.long import read_long
from auditor.readers.text import is_longer, read_up_to
from auditor.readers.window import Window

_UNRECOGNISED = (
    "not a known format: expected events as JSON Lines or a JSON array, a configuration as YAML or JSON, "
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
) -> Iterator[Accepted | AcceptedSpan | Rejected | Note | ConfigFile]:
    """Streams the file, so an `UnreadableError` may follow events that were already given."""
    try:
        yield from _read(Window(_unpacked(stream)), name, received, point, columns or {}, salt)
    except UnreadableError as error:
        error.file = name
        raise


def _read(
    window: Window, name: str, received: int, point: str | None, columns: Mapping[str, str], salt: str
) -> Iterator[Accepted | Rejected | Note | ConfigFile]:
    # Compressing a file changes neither its point nor its events' ids.
    path = PurePath(name[:-3] if name.lower().endswith(".gz") else name)
    # Only its keys tell an event from a configuration or another tool's document.
    while formats.is_cut_object(window.text) and window.ahead <= limits.MAX_EVENT_BYTES and window.extend():
        pass
    ending, head = path.suffix.lower(), window.text
    rows: Iterator[Row | Rejected | Note]
    if not head.strip() and window.ended:
        raise UnknownFormatError("the file is empty")
    if ending in (".yaml", ".yml") or formats.is_config(head):
        yield _config(window, name)
        return
    if formats.is_json_events(head):
        rows, fallback = json_rows(window), DEFAULT_POINT
    elif formats.is_binary(head):
        raise UnknownFormatError(_UNRECOGNISED)
    elif header := _table_header(head, columns):
        window.position = header.end
        rows, fallback = read_long(header, read_cells(window, header), columns), path.stem
    elif formats.looks_like_yaml(head) and ending not in (".csv", ".tsv"):
        yield _config(window, name)
        return
    else:
        raise UnknownFormatError(_UNRECOGNISED)
    yield from parse_rows(
        rows, new_id=file_ids(path.name + salt), received=received, point=point, fallback_point=fallback
    )
    if window.decoder.guessed:
        yield Note(
            "the file is not UTF-8 and was read as Windows-1252; if names look wrong, save it as UTF-8"
        )


def _table_header(head: str, columns: Mapping[str, str]) -> Header | None:
    header = find_header(head, lambda cells: count_recognised(cells, columns))
    # A title such as `Report: March` looks like YAML, and a YAML list such as `[item, score]` like a header.
    if header and formats.looks_like_yaml(head) and formats.looks_like_yaml(header.cells[0] + " "):
        return None
    return header


def _config(window: Window, name: str) -> ConfigFile:
    limit = limits.MAX_CONFIG_BYTES
    while window.ahead <= limit and window.extend():
        pass
    if is_longer(window.text, limit):
        raise TooLargeError(f"the configuration is larger than {limit:,} bytes (AUDITOR_MAX_CONFIG_BYTES)")
    return ConfigFile(name, window.text)


def _unpacked(stream: BinaryIO) -> BinaryIO:
    start = read_up_to(stream, formats.SIGNATURE_BYTES)
    if what := formats.unread_format(start):
        raise UnknownFormatError(f"not a known format: it is {what}")
    whole = io.BufferedReader(_Rejoined(start, stream))
    return gunzip(whole, None) if start.startswith(GZIP_MAGIC) else whole


class _Rejoined(io.RawIOBase):
    """Puts back the bytes that were read to recognise a stream, which may be a pipe."""

    def __init__(self, start: bytes, rest: BinaryIO) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._start.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
