"""A long table: one event a row, with its fields as columns."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from auditor.readers.records import Note, Rejected, Row
from auditor.readers.table.cells import NUMBER_FIELDS, decimal_mark, respeller
from auditor.readers.table.columns import name_columns
from auditor.readers.table.delimited import Cells, Header

# Rows that are looked at first, to learn how the table writes numbers.
_SAMPLE_ROWS = 200
# Empty rows, rules drawn under a header, and the Ctrl-Z that ends a DOS file.
_NO_DATA = re.compile(r"(?:[-=:+]{3,}+)?\x1a?")


def read_long(
    header: Header, records: Iterable[Cells | Rejected], overrides: Mapping[str, str]
) -> Iterator[Row | Rejected | Note]:
    columns = name_columns(header.cells, overrides)
    yield from columns.notes
    records = iter(records)
    sample = list(islice(records, _SAMPLE_ROWS)) if NUMBER_FIELDS.intersection(columns.fields) else []
    mark = decimal_mark(_numbers(sample, columns.fields))
    readers = [
        (field, respeller(field, mark, header.separator) if field else None) for field in columns.fields
    ]
    width = len(header.cells)
    named = max(place for place, name in enumerate(header.cells, 1) if name)

    for record in chain(sample, records):
        if isinstance(record, Rejected):
            yield record
            continue
        line, cells = record
        if _NO_DATA.fullmatch("".join(cells)) or _repeats(header.cells, cells):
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


def _numbers(sample: list[Cells | Rejected], fields: list[str | None]) -> Iterator[str]:
    for record in sample:
        if isinstance(record, Cells):
            yield from (
                cell for field, cell in zip(fields, record.cells, strict=False) if field in NUMBER_FIELDS
            )


def _repeats(header: list[str], cells: list[str]) -> bool:
    """Files that were joined repeat their header, perhaps after a byte-order mark."""
    return cells[1:] == header[1:] and cells[0].strip('\ufeff"') == header[0]
