"""JSON and JSON Lines rows without `kind`, which are read as a table."""

import marshal
import re
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

from auditor import limits
from auditor.core.events import DEFAULT_POINT, KINDS
from auditor.readers.formats import looks
from auditor.readers.formats.events import has_kind
from auditor.readers.records import (
    ColumnsError,
    ForeignTableError,
    Note,
    Rejected,
    Row,
    UnknownFormatError,
    UnreadableError,
)
from auditor.readers.source import Record, Source, Start
from auditor.readers.table.columns import count_recognised
from auditor.readers.table.delimited import Cells, Header
from auditor.readers.table.headers import KEEP, header_key, usual_field
from auditor.readers.table.json_cells import JsonColumns
from auditor.readers.table.json_layouts import names_a_judgment, rows_of
from auditor.readers.table.json_lists import JudgmentLists
from auditor.readers.table.rows import read_table
from auditor.readers.text import storable

# An upload must not reach the disk before its text is hashed or dropped. The copy outgrows the file.
_IN_MEMORY_BYTES = 3 * limits.MAX_BODY_BYTES
# A comment or a Markdown fence above the rows costs only its own line.
_AFTER_REMARKS = re.compile(r'(?:\s*+(?:```|//|#).*+)++\s*+\{"')
_WAY_OUT = "write one JSON object a row, with keys such as item, judge and verdict"


def handles(start: Start) -> bool:
    return looks.like_json(start.text) or bool(_AFTER_REMARKS.match(start.text))


def read(source: Source) -> Iterator[Record]:
    start = source.start
    rows = rows_of(start.first, source.columns) if start.is_document else source.objects()
    columns, first_fault, has_rows, has_events = JsonColumns(source.columns), None, False, False
    lists = JudgmentLists(source.columns)
    # The last row may bring a new column, and a pipe cannot be read twice.
    with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES) as copy:
        for row in lists.spread(_copied(rows, copy)):
            if isinstance(row, Rejected):
                first_fault = first_fault or row
            else:
                has_rows, has_events = True, has_events or has_kind(row.fields, source.columns)
                columns.see({} if has_events else row.fields)
        if not (has_rows or first_fault or start.is_document):
            return
        if not has_rows:
            raise start.fault or _without_rows(first_fault)
        if has_events:
            yield from source.parse(_again(copy), DEFAULT_POINT)
        else:
            table = _table(columns, lists.spread(_again(copy)), source)
            yield from source.parse(chain(lists.notes(), table), source.path.stem)


def _table(
    columns: JsonColumns, rows: Iterator[Row | Rejected], source: Source
) -> Iterator[Row | Rejected | Note]:
    paths = columns.paths()
    names = [".".join(path) for path in paths]
    if not any(names):
        raise _without_rows(None)
    if not (source.start.is_named or _looks_judged(names, source)):
        raise UnknownFormatError("not a known format: no key names a verdict, a score or an item's truth")
    if "kind" in names and "kind" not in map(header_key, source.columns):
        raise (ColumnsError if names_a_judgment(names) else ForeignTableError)(
            f"no row's kind is one of {', '.join(KINDS)}; "
            f"if the rows are a table with a column of that name, add --column kind={KEEP}",
            [(storable(name), KEEP) for name in names],
        )
    cells = (
        Cells(row.line, columns.cells(row.fields, paths)) if isinstance(row, Row) else row for row in rows
    )
    return read_table(Header(names, ",", 0), cells, source.columns)


def _looks_judged(names: list[str], source: Source) -> bool:
    """Folders hold data sets, summaries and settings as JSON, with keys such as `expected` or `score`."""
    fields = {usual_field(name) for name in names}
    if not set(map(header_key, source.columns)).isdisjoint(map(header_key, names)):
        return True
    if source.start.is_document:
        return names_a_judgment(names) and bool(fields & {"item", "component"})
    is_panel = count_recognised([name for name in names if not usual_field(name)], {}) > 0
    return names_a_judgment(names) or is_panel or {"item", "truth"} <= fields


def _without_rows(fault: Rejected | None) -> UnreadableError:
    if fault is None:
        return UnknownFormatError(f"the JSON holds no rows; {_WAY_OUT}")
    is_foreign = fault.message.startswith("expected a JSON object")
    return (UnknownFormatError if is_foreign else UnreadableError)(f"{fault.message}; {_WAY_OUT}", fault.line)


def _copied(rows: Iterable[Row | Rejected], copy: IO[bytes]) -> Iterator[Row | Rejected]:
    for row in rows:
        data = marshal.dumps((row.line, row.fields if isinstance(row, Row) else row.message))
        copy.write(len(data).to_bytes(8) + data)
        yield row


def _again(copy: IO[bytes]) -> Iterator[Row | Rejected]:
    copy.seek(0)
    while size := copy.read(8):
        line, content = marshal.loads(copy.read(int.from_bytes(size)))
        yield Row(line, content) if isinstance(content, dict) else Rejected(line, None, content)
