"""Inspect's logs as JSON. Its `.eval` logs are ZIP archives."""

from collections.abc import Iterator

from auditor.core.events import DEFAULT_POINT
from auditor.readers.inspect.logs import Log, as_text, is_json_log, json_log
from auditor.readers.inspect.rows import log_identity, log_rows
from auditor.readers.source import Parsed, Record, Source, Start


def handles(start: Start) -> bool:
    return is_json_log(start.text)


def read(source: Source) -> Iterator[Record]:
    data = source.whole() if source.start.is_packed else source.start.stream().read()
    return read_log(json_log(source.start.decode(data)), source)


def read_log(log: Log, source: Source) -> Parsed:
    """The ids come from the run, so its `.eval` and its `.json` hold the same events."""
    task = as_text(log.spec.get("task")) or DEFAULT_POINT
    return source.parse(log_rows(log, source.truth), task, log_identity(log))
