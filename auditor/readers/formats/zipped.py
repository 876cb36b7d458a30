"""ZIP archives: xlsx workbooks and Inspect's `.eval` logs."""

import io
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

from auditor import limits
from auditor.readers.formats.inspect_log import read_log
from auditor.readers.inspect.logs import archived_log
from auditor.readers.records import (
    Accepted,
    ColumnsNote,
    Note,
    Rejected,
    RejectedInSheet,
    Row,
    UnknownFormatError,
)
from auditor.readers.source import Parsed, Record, Source, Start
from auditor.readers.table.columns import count_recognised
from auditor.readers.table.delimited import HEADER_WITHIN_LINES, Cells, Header
from auditor.readers.table.headers import FLAG
from auditor.readers.table.rows import read_table
from auditor.readers.text import shorten


def handles(start: Start) -> bool:
    return start.data.startswith(b"PK\x03\x04")


def read(source: Source) -> Iterator[Record]:
    from auditor.readers.archive import Archive
    from auditor.readers.table.workbook import WORKBOOK_MEMBER, read_sheets

    start = source.start
    # An archive's index is at its end, and a pipe cannot seek.
    with tempfile.SpooledTemporaryFile(limits.MAX_BODY_BYTES) as copy:
        shutil.copyfileobj(io.BytesIO(source.whole()) if start.is_packed else start.stream(), copy)
        archive = Archive(copy)
        if WORKBOOK_MEMBER in archive.sizes:
            yield from _read_workbook(read_sheets(archive), source)
        elif log := archived_log(archive):
            yield from read_log(log, source)
        else:
            raise UnknownFormatError(
                "not a known format: a ZIP archive, but not an xlsx workbook or an Inspect log"
            )


def _read_workbook(sheets: Iterator[tuple[str, list[Cells]]], source: Source) -> Parsed:
    """Sheets may reuse item names, so verdicts on a further sheet get a point of their own."""
    skipped: list[tuple[str, UnknownFormatError]] = []
    received, has_verdicts = source.received, False
    for name, cells in sheets:
        if not cells:
            continue
        rows = _sheet_rows(cells, source.columns)
        try:
            first = next(rows)
        except UnknownFormatError as error:
            skipped.append((name, error))
            continue
        if isinstance(first, ColumnsNote):
            first = replace(first, message=f"sheet {shorten(name)!r} {first.message}")
        point = f"{source.path.stem} {name}" if has_verdicts else source.path.stem
        identity = f"{source.path.name}{source.salt} {name}"
        for record in replace(source, received=received).parse(chain([first], rows), point, identity):
            received += 1
            has_verdicts |= isinstance(record, Accepted) and record.event.kind != "label"
            if isinstance(record, Rejected):
                yield RejectedInSheet(record.line, record.field, record.message, shorten(name))
            else:
                yield record
    if received == source.received:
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
