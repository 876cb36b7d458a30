"""The body of an OTLP/HTTP request, to spans."""

from collections.abc import Iterator
from typing import Literal

from auditor.readers.otlp import from_json, from_protobuf
from auditor.readers.otlp.records import read_each
from auditor.readers.records import AcceptedSpan, Rejected


def decode_request(
    body: bytes, signal: Literal["traces", "logs"], is_json: bool, received: int
) -> Iterator[AcceptedSpan | Rejected]:
    """Raises `UnreadableError` at once, before any span is given. Of logs, only evaluations are kept."""
    if is_json:
        readers = from_json.readers(from_json.load(body or b"{}"), signal, received)
    else:
        readers = from_protobuf.readers(body, signal, received)
    return read_each(list(readers))
