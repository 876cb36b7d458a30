"""Recognises and reads OTLP bodies and Langfuse's scores that were saved to files, whole or as JSON Lines."""

import re
from collections.abc import Callable, Iterator

from auditor.readers.otlp.from_json import LAYOUTS, load, readers
from auditor.readers.otlp.records import read_each
from auditor.readers.otlp.scores import read_saved_scores, starts_with_score
from auditor.readers.records import AcceptedSpan, Rejected, UnknownFormatError, UnreadableError
from auditor.readers.text import CHUNK, decode

ReadBody = Callable[[object, int], Iterator[AcceptedSpan | Rejected]]

_JSON_START = re.compile(r'\s*\{\s*"resource(Spans|Logs)"\s*:')
# A resource group, then its resource or its first scope, each with a length.
_PROTOBUF_START = re.compile(
    rb"\n[\x80-\xff]{0,4}[\x01-\x7f][\n\x12][\x80-\xff]{0,4}[\x00-\x7f][\n\x10\x12\x1a]"
)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def may_be_otlp(start: bytes) -> bool:
    """A quick look at a file's first few kilobytes."""
    return bool(_json_reader(start) or (_PROTOBUF_START.match(start) and _CONTROL.search(start)))


def is_saved(data: bytes) -> bool:
    if _json_reader(data[:CHUNK]):
        return True
    if not may_be_otlp(data[:4096]):
        return False
    # Loading protobuf is slow, and most files do not need it.
    from auditor.readers.otlp import from_protobuf

    return b"service.name" in data[:4096] or from_protobuf.signal_of(data) is not None


def read_saved(data: bytes, received: int) -> Iterator[AcceptedSpan | Rejected] | None:
    """None for any other kind of file. Raises `UnreadableError` for a saved body that is damaged."""
    if read := _json_reader(data[:CHUNK]):
        return _read_json(decode(data), read, received)
    if not is_saved(data):
        return None
    from auditor.readers.otlp import from_protobuf

    signal = from_protobuf.signal_of(data)
    if signal is None and _holds_metrics(data):
        raise UnknownFormatError("it holds OTLP metrics, which are not audited; traces and logs are")
    return read_each(list(from_protobuf.readers(data, signal or "traces", received)))


def _holds_metrics(data: bytes) -> bool:
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.metrics.v1.metrics_pb2 import MetricsData

    try:
        groups = MetricsData.FromString(data).resource_metrics
    except DecodeError:
        return False
    metrics = [metric for group in groups for scope in group.scope_metrics for metric in scope.metrics]
    return bool(metrics) and all(metric.name and metric.WhichOneof("data") for metric in metrics)


def _json_reader(start: bytes) -> ReadBody | None:
    text = decode(start)
    if _JSON_START.match(text):
        return _read_request
    return read_saved_scores if starts_with_score(text) else None


def _read_json(text: str, read: ReadBody, received: int) -> Iterator[AcceptedSpan | Rejected]:

    try:
        request = load(text)
    except UnreadableError:
        lines = text.strip().split("\n", 2)
        if len(lines) == 1 or not lines[0].rstrip().endswith(("}", "]")):
            raise
        return _read_lines(text, read, received)
    return read(request, received)


def _read_request(request: object, received: int) -> Iterator[AcceptedSpan | Rejected]:

    return read_each([read for signal in LAYOUTS for read in readers(request, signal, received)])


def _read_lines(text: str, read: ReadBody, received: int) -> Iterator[AcceptedSpan | Rejected]:

    for number, line in enumerate(text.split("\n"), 1):
        try:
            for record in read(load(line.strip()), received) if line.strip() else ():
                if isinstance(record, Rejected):
                    yield Rejected(number, None, f"record {record.line}: {record.message}")
                else:
                    yield AcceptedSpan(number, record.span)
        except UnreadableError as error:
            yield Rejected(number, None, error.message)
