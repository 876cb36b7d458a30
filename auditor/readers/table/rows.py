"""Reads the rows under a header: one event each in a long table, and one for each judge in a wide table."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from auditor.readers.records import Note, Rejected, Row
from auditor.readers.table.cells import NUMBER_FIELDS, Spelling, decimal_mark, respeller
from auditor.readers.table.columns import Columns, name_columns
from auditor.readers.table.dates import is_day_first
from auditor.readers.table.delimited import Cells, Header

# Rows that are looked at first, to learn how the table writes numbers and dates.
_SAMPLE_ROWS = 20_000
_ROWS_TO_NAME_COLUMNS = 2_000
_SAMPLE_CHARS = 4_000_000
# Empty rows, rules drawn under a header, Markdown fences, and the Ctrl-Z that ends a DOS file.
_NO_DATA = re.compile(r"(?:[-=:+`]{3,}+)?\x1a?")
_UNIT = re.compile(r"[-\u2013\u2014]|\([^\d()]+\)|\[[^\d\[\]\"']+\]")
_TOTALS = frozenset(("total", "totals", "grand total", "sum", "mean", "average"))
_DECISION_FIELDS = frozenset(("component", "model", "verdict", "truth"))


def read_table(
    header: Header, records: Iterable[Cells | Rejected], overrides: Mapping[str, str]
) -> Iterator[Row | Rejected | Note]:
    records = iter(records)
    sample = _sample(records)
    units = sample.pop(0) if sample and _holds_units(sample[0]) else None
    rows = (record.cells for record in sample if isinstance(record, Cells))
    shown = list(islice((cells for cells in rows if _is_data(header.cells, cells)), _ROWS_TO_NAME_COLUMNS))
    columns = name_columns(header.cells, overrides, shown)
    yield from columns.notes
    if units:
        yield Note("the row under the header was taken as units and left out", units.line)
    spelling = Spelling(
        header.separator,
        decimal_mark(_cells_of(NUMBER_FIELDS, sample, columns.fields)),
        is_day_first(_cells_of({"time"}, sample, columns.fields)),
    )
    readers = [(field, respeller(field, spelling) if field else None) for field in columns.fields]
    width = len(header.cells)
    named = max(place for place, name in enumerate(header.cells, 1) if name)

    for record in chain(sample, records):
        if isinstance(record, Rejected):
            yield record
            continue
        line, cells = record
        if not _is_data(header.cells, cells):
            continue
        if cells[0].lower().rstrip(":") in _TOTALS and _is_summary(cells, columns, shown):
            yield Note(f"the row {cells[0]!r} was taken as a summary and left out", line)
            continue
        if len(cells) < named or any(cells[width:]):
            yield Rejected(line, None, f"the row has {len(cells)} cells, but the header has {named}")
            continue
        fields: dict[str, Any] = {"kind": columns.kind}
        answers: dict[int, Any] = {}
        try:
            for place, ((field, respell), cell) in enumerate(zip(readers, cells, strict=False)):
                if cell and field:
                    value = respell(cell) if respell else cell
                    if place in columns.judges:
                        answers[place] = value
                    else:
                        fields[field] = value
        except ValueError as error:
            yield Rejected(line, field, str(error))
        else:
            yield from columns.panel.spread(line, fields, answers) if columns.panel else (Row(line, fields),)


def _holds_units(record: Cells | Rejected) -> bool:
    filled = list(filter(None, record.cells)) if isinstance(record, Cells) else []
    return bool(filled) and all(map(_UNIT.fullmatch, filled))


def _is_data(header: list[str], cells: list[str]) -> bool:
    return not (_NO_DATA.fullmatch("".join(cells)) or _repeats(header, cells))


def _is_summary(cells: list[str], columns: Columns, shown: list[list[str]]) -> bool:
    """Under judges' columns, a summary holds counts or averages that are no item's answers."""
    if not columns.panel:
        return _decides_nothing(cells, columns.fields)
    own = {cells[place] for place in columns.judges if place < len(cells)} - {""}
    usual = {cell for row in shown if row[0] != cells[0] for cell in row[1:]}
    return not own or (not own <= usual and all(cell[0].isdigit() for cell in own))


def _sample(records: Iterator[Cells | Rejected]) -> list[Cells | Rejected]:
    sample, size = [], 0
    for record in records:
        sample.append(record)
        size += sum(map(len, record.cells)) + len(record.cells) if isinstance(record, Cells) else 0
        if len(sample) == _SAMPLE_ROWS or size > _SAMPLE_CHARS:
            break
    return sample


def _cells_of(wanted: Container[str], sample: list[Cells | Rejected], fields: list[str | None]) -> set[str]:
    places = [place for place, field in enumerate(fields) if field and field in wanted]
    rows = (record.cells for record in sample if isinstance(record, Cells))
    return {cells[place] for cells in rows for place in places if place < len(cells)}


def _decides_nothing(cells: list[str], fields: list[str | None]) -> bool:
    """Tells a row of totals from an item that is called `sum`."""
    own = [cell for field, cell in zip(fields[1:], cells[1:], strict=False) if field in _DECISION_FIELDS]
    return bool(own) and not any(own)


def _repeats(header: list[str], cells: list[str]) -> bool:
    """Files that were joined repeat their header, perhaps after a byte-order mark."""
    return cells[1:] == header[1:] and cells[0].strip('\ufeff"') == header[0]
