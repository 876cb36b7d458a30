"""A long table: one event a row, with its fields as columns."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from auditor.readers.records import Note, Rejected, Row
from auditor.readers.table.cells import NUMBER_FIELDS, Spelling, decimal_mark, respeller
from auditor.readers.table.columns import name_columns
from auditor.readers.table.dates import is_day_first
from auditor.readers.table.delimited import Cells, Header

# Rows that are looked at first, to learn how the table writes numbers and dates.
_SAMPLE_ROWS = 20_000
_SAMPLE_CHARS = 4_000_000
# Empty rows, rules drawn under a header, and the Ctrl-Z that ends a DOS file.
_NO_DATA = re.compile(r"(?:[-=:+]{3,}+)?\x1a?")
_TOTALS = frozenset(("total", "totals", "grand total", "sum", "mean", "average"))
_DECISION_FIELDS = frozenset(("component", "model", "verdict", "truth"))


def read_long(
    header: Header, records: Iterable[Cells | Rejected], overrides: Mapping[str, str]
) -> Iterator[Row | Rejected | Note]:
    columns = name_columns(header.cells, overrides)
    yield from columns.notes
    records = iter(records)
    sample = _sample(records) if {"time", *NUMBER_FIELDS}.intersection(columns.fields) else []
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
        if _NO_DATA.fullmatch("".join(cells)) or _repeats(header.cells, cells):
            continue
        if cells[0].lower().rstrip(":") in _TOTALS and _decides_nothing(cells, columns.fields):
            yield Note(f"the row {cells[0]!r} was taken as a summary and left out", line)
            continue
        if len(cells) < named or any(cells[width:]):
            yield Rejected(line, None, f"the row has {len(cells)} cells, but the header has {named}")
            continue
        fields: dict[str, Any] = {"kind": columns.kind}
        try:
            for (field, respell), cell in zip(readers, cells, strict=False):
                if cell and field:
                    fields[field] = respell(cell) if respell else cell
        except ValueError as error:
            yield Rejected(line, field, str(error))
        else:
            yield Row(line, fields)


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
