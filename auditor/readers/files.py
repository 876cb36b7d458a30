"""Reads a file of any known format, which is recognised by its content."""

import io
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any, BinaryIO

from auditor import limits
from auditor.core.events import DEFAULT_POINT
from auditor.readers import formats
from auditor.readers.compression import GZIP_MAGIC, gunzip
from auditor.readers.documents import Reading, read_archive, read_log
from auditor.readers.inspect.logs import is_json_log, json_log
from auditor.readers.jsonl import json_rows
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
from auditor.readers.table.delimited import Header, find_header, find_unknown_header, read_cells
from auditor.readers.table.rows import read_table
from auditor.readers.text import CHUNK, decode, is_longer, read_up_to
from auditor.readers.window import Window

Record = Accepted | AcceptedSpan | Rejected | Note | ConfigFile

_UNRECOGNISED = (
    "not a known format: expected events as JSON Lines or a JSON array, a configuration as YAML or JSON, "
    "an Inspect log, a saved OTLP body, Langfuse's scores, "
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
    # Compressing a file changes neither its point nor its events' ids.
    path = PurePath(name[:-3] if name.lower().endswith(".gz") else name)
    try:
        yield from _read_bytes(stream, name, Reading(path, received, point, columns or {}, truth, salt))
    except UnreadableError as error:
        error.file = name
        raise


def _read_bytes(stream: BinaryIO, name: str, reading: Reading) -> Iterator[Record]:
    start, stream = _peek(stream, CHUNK)
    if is_packed := start.startswith(GZIP_MAGIC):
        start, stream = _peek(gunzip(stream, None), CHUNK)
    if what := formats.unread_format(start):
        raise UnknownFormatError(f"not a known format: it is {what}")
    if start.startswith(formats.ZIP_MAGIC):
        # An archive's index is at its end, and a pipe cannot seek.
        with tempfile.SpooledTemporaryFile(limits.MAX_BODY_BYTES) as copy:
            shutil.copyfileobj(io.BytesIO(_whole(stream)) if is_packed else stream, copy)
            yield from read_archive(copy, reading)
    elif is_json_log(decode(start)):
        yield from read_log(json_log(decode(_whole(stream) if is_packed else stream.read())), reading)
    else:
        yield from _read_spans_or_text(start, stream, name, reading)


def _read_spans_or_text(start: bytes, stream: BinaryIO, name: str, reading: Reading) -> Iterator[Record]:
    """Protobuf has no signature, so only decoding tells it from text that starts with an empty line."""
    from auditor.readers.otlp.saved import may_be_otlp, read_saved

    is_too_large = False
    if may_be_otlp(start):
        data, stream = _peek(stream, limits.MAX_BODY_BYTES + 1)
        is_too_large = len(data) > limits.MAX_BODY_BYTES
        if not is_too_large and (spans := read_saved(data, reading.received)) is not None:
            yield from spans
            return
    try:
        yield from _read_text(Window(stream), name, reading)
    except UnknownFormatError:
        if is_too_large:
            raise TooLargeError.past_body_limit("the OTLP body holds") from None
        raise


def _read_text(window: Window, name: str, reading: Reading) -> Iterator[Record]:
    path, columns = reading.path, reading.columns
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
        rows, fallback = read_table(header, read_cells(window, header), columns), path.stem
    elif formats.looks_like_yaml(head) and ending not in (".csv", ".tsv"):
        yield _config(window, name)
        return
    else:
        raise UnknownFormatError(_UNRECOGNISED)
    yield from reading.parse(rows, fallback)
    if window.decoder.guessed:
        yield Note(
            "the file is not UTF-8 and was read as Windows-1252; if names look wrong, save it as UTF-8"
        )


def _table_header(head: str, columns: Mapping[str, str]) -> Header | None:
    header = find_header(head, lambda cells: count_recognised(cells, columns))
    # A title such as `Report: March` looks like YAML, and a YAML list such as `[item, score]` like a header.
    if header and formats.looks_like_yaml(head) and formats.looks_like_yaml(header.cells[0] + " "):
        return None
    return header or (
        None if formats.looks_like_yaml(head) or head.lstrip().startswith("{") else find_unknown_header(head)
    )


def _config(window: Window, name: str) -> ConfigFile:
    limit = limits.MAX_CONFIG_BYTES
    while window.ahead <= limit and window.extend():
        pass
    if is_longer(window.text, limit):
        raise TooLargeError(f"the configuration is larger than {limit:,} bytes (AUDITOR_MAX_CONFIG_BYTES)")
    return ConfigFile(name, window.text)


def _peek(stream: BinaryIO, size: int) -> tuple[bytes, BinaryIO]:
    start = read_up_to(stream, size)
    return start, io.BufferedReader(_Rejoined(start, stream))


def _whole(expanding: BinaryIO) -> bytes:
    data = read_up_to(expanding, limits.MAX_BODY_BYTES + 1)
    if len(data) > limits.MAX_BODY_BYTES:
        raise TooLargeError.past_body_limit("the gzip data expands to")
    return data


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
