"""Recognises and reads OTLP bodies that were saved to files, and the collector's JSON Lines."""

import re
from collections.abc import Iterator

from auditor.readers.otlp.from_json import LAYOUTS, load, readers
from auditor.readers.otlp.records import read_each
from auditor.readers.records import AcceptedSpan, Rejected, UnreadableError
from auditor.readers.text import decode

_JSON_START = re.compile(r'\s*\{\s*"resource(Spans|Logs)"\s*:')
# A resource group, then its resource or its first scope, each with a length.
_PROTOBUF_START = re.compile(
    rb"\n[\x80-\xff]{0,4}[\x01-\x7f][\n\x12][\x80-\xff]{0,4}[\x00-\x7f][\n\x10\x12\x1a]"
)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def may_be_otlp(start: bytes) -> bool:
    """A quick look at a file's first few kilobytes."""
    return _is_json(start) or bool(_PROTOBUF_START.match(start) and _CONTROL.search(start))


def read_saved(data: bytes, received: int) -> Iterator[AcceptedSpan | Rejected] | None:
    """None for any other kind of file. Raises `UnreadableError` for a saved body that is damaged."""
    if not may_be_otlp(data[:4096]):
        return None
    if _is_json(data[:4096]):
        return _read_json(decode(data), received)
    # Loading protobuf is slow, and most files do not need it.
    from auditor.readers.otlp import from_protobuf

    signal = from_protobuf.signal_of(data)
    if signal is None and b"service.name" not in data[:4096]:
        return None
    return read_each(list(from_protobuf.readers(data, signal or "traces", received)))


def _is_json(start: bytes) -> bool:
    return bool(_JSON_START.match(decode(start)))


def _read_json(text: str, received: int) -> Iterator[AcceptedSpan | Rejected]:

    try:
        request = load(text)
    except UnreadableError:
        lines = text.strip().split("\n", 2)
        if len(lines) == 1 or not lines[0].rstrip().endswith("}"):
            raise
        return _read_lines(text, received)
    return _read_request(request, received)


def _read_request(request: object, received: int) -> Iterator[AcceptedSpan | Rejected]:

    return read_each([read for signal in LAYOUTS for read in readers(request, signal, received)])


def _read_lines(text: str, received: int) -> Iterator[AcceptedSpan | Rejected]:

    for number, line in enumerate(text.split("\n"), 1):
        try:
            for record in _read_request(load(line.strip() or "{}"), received):
                if isinstance(record, Rejected):
                    yield Rejected(number, None, f"record {record.line}: {record.message}")
                else:
                    yield AcceptedSpan(number, record.span)
        except UnreadableError as error:
            yield Rejected(number, None, error.message)
