"""Reads a file of any known format, which is recognised by its content."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import BinaryIO, Protocol

from auditor.readers.formats import (
    configuration,
    events,
    inspect_log,
    json_table,
    other_yaml,
    saved_otlp,
    text_table,
    unread,
    zipped,
)
from auditor.readers.records import Caveat, UnknownFormatError, UnreadableError
from auditor.readers.results import (
    alpaca_eval,
    arena_hard,
    deepeval,
    fastchat,
    judgebench,
    langfuse,
    mlflow,
    promptfoo,
    promptfoo_csv,
    pydantic_evals,
    ragas,
)
from auditor.readers.source import Record, Source, Start
from auditor.readers.table.headers import FLAG


class Format(Protocol):
    def handles(self, start: Start) -> bool: ...

    def read(self, source: Source) -> Iterator[Record]: ...


RESULTS: tuple[Format, ...] = (
    *(promptfoo, promptfoo_csv, deepeval, mlflow, pydantic_evals),
    *(langfuse, ragas, fastchat, arena_hard, alpaca_eval, judgebench),
)
# The first that handles a file reads it.
FORMATS: tuple[Format, ...] = (
    unread,
    zipped,
    # These may embed a configuration, and Langfuse's exports resemble the scores that its SDK sends.
    *RESULTS,
    saved_otlp,
    inspect_log,
    configuration,
    events,
    json_table,
    text_table,
    other_yaml,
)

_UNRECOGNISED = (
    "not a known format: expected events or rows as JSON Lines or JSON, a configuration as YAML or JSON, "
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
    is_named: bool = True,
) -> Iterator[Record]:
    """Streams the file, so an `UnreadableError` may follow events that were already given.

    More is asked of a file that nobody named, and that was only found in a folder.
    """
    try:
        yield from _read(Source(Start(stream, name, columns or {}, is_named), received, point, truth, salt))
    except UnreadableError as error:
        error.file = name
        raise


def holds_results(stream: BinaryIO, name: str, columns: Mapping[str, str]) -> bool:
    start = Start(stream, name, columns)
    return next((format for format in FORMATS if format.handles(start)), None) in RESULTS


def _read(source: Source) -> Iterator[Record]:
    start = source.start
    chosen = next((format for format in FORMATS if format.handles(start)), None)
    if chosen is None:
        raise UnknownFormatError(_UNRECOGNISED if start.text.strip() else "the file is empty")
    records, said = chosen.read(source), None
    # Early for a preview, which reads only the first records, and again for what shows later in the file.
    for part in (islice(records, 1), records):
        yield from part
        if start.decoder and (warning := start.decoder.warning) and warning != said:
            yield Caveat(said := warning)
