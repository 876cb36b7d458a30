"""Formats that are read as a whole: Inspect logs and workbooks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import PurePath
from typing import IO

from auditor.core.events import DEFAULT_POINT
from auditor.readers.ids import file_ids
from auditor.readers.inspect.logs import Log, archived_log, as_text
from auditor.readers.inspect.rows import log_identity, log_rows
from auditor.readers.parsing import parse_rows
from auditor.readers.records import Accepted, ColumnsNote, Note, Rejected, Row, UnknownFormatError
from auditor.readers.table.columns import FLAG, count_recognised
from auditor.readers.table.delimited import HEADER_WITHIN_LINES, Cells, Header
from auditor.readers.table.rows import read_table
from auditor.readers.text import shorten

Parsed = Iterator[Accepted | Rejected | Note]


@dataclass(frozen=True)
class Reading:
    """What the user said about one file."""

    path: PurePath
    received: int
    point: str | None
    columns: Mapping[str, str]
    truth: str | None
    salt: str

    def parse(self, rows: Iterator[Row | Rejected | Note], fallback: str, source: str = "") -> Parsed:
        new_id = file_ids(source or self.path.name + self.salt)
        return parse_rows(
            rows, new_id=new_id, received=self.received, point=self.point, fallback_point=fallback
        )


def read_log(log: Log, reading: Reading) -> Parsed:
    """The ids come from the run, so its `.eval` and its `.json` hold the same events."""
    task = as_text(log.spec.get("task")) or DEFAULT_POINT
    return reading.parse(log_rows(log, reading.truth), task, log_identity(log))


def read_archive(file: IO[bytes], reading: Reading) -> Parsed:
    from auditor.readers.archive import Archive
    from auditor.readers.table.workbook import WORKBOOK_MEMBER, read_sheets

    archive = Archive(file)
    if WORKBOOK_MEMBER in archive.sizes:
        return _read_workbook(read_sheets(archive), reading)
    if log := archived_log(archive):
        return read_log(log, reading)
    raise UnknownFormatError("not a known format: a ZIP archive, but not an xlsx workbook or an Inspect log")


def _read_workbook(sheets: Iterator[tuple[str, list[Cells]]], reading: Reading) -> Parsed:
    """Sheets may reuse item names, so verdicts on a further sheet get a point of their own."""
    skipped: list[tuple[str, UnknownFormatError]] = []
    received, has_verdicts = reading.received, False
    for name, cells in sheets:
        if not cells:
            continue
        rows = _sheet_rows(cells, reading.columns)
        try:
            first = next(rows)
        except UnknownFormatError as error:
            skipped.append((name, error))
            continue
        if isinstance(first, ColumnsNote):
            first = replace(first, message=f"sheet {shorten(name)!r} {first.message}")
        point = f"{reading.path.stem} {name}" if has_verdicts else reading.path.stem
        source = f"{reading.path.name}{reading.salt} {name}"
        for record in replace(reading, received=received).parse(chain([first], rows), point, source):
            received += 1
            has_verdicts |= isinstance(record, Accepted) and record.event.kind != "label"
            yield record
    if received == reading.received:
        raise skipped[0][1] if skipped else UnknownFormatError("the workbook is empty")
    for name, _ in skipped:
        yield Note(
            f"sheet {shorten(name)!r} was skipped: it holds no verdicts or labels; name them with {FLAG}"
        )


def _sheet_rows(rows: list[Cells], columns: Mapping[str, str]) -> Iterator[Row | Rejected | Note]:
    def likeness(place: int) -> tuple[float, int]:
        filled = sum(map(bool, rows[place].cells))
        return count_recognised(rows[place].cells, columns) if filled > 1 else 0, min(filled, 3)

    start = max(range(min(len(rows), HEADER_WITHIN_LINES)), key=likeness)
    yield from read_table(Header(rows[start].cells, ",", 0), rows[start + 1 :], columns)
