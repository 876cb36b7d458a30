"""The sheets of an Excel workbook, as the text that their cells show."""

import re
from collections.abc import Iterator
from datetime import date, time
from itertools import product

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from auditor import limits
from auditor.readers import values
from auditor.readers.archive import Archive
from auditor.readers.records import TooLargeError, UnreadableError
from auditor.readers.table.delimited import Cells
from auditor.readers.text import shorten

WORKBOOK_MEMBER = "xl/workbook.xml"
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br\s*=\s*["']([A-Za-z]+)(\d{1,18})["'][^<>]*+(?<!/)>""")
_SHARED_STRINGS = re.compile(rb"""uniqueCount\s*=\s*["'](\d{1,20})""")
# A sheet is held as a full rectangle, so each cell costs memory even when it is empty.
_BYTES_A_CELL = 8


def read_sheets(archive: Archive) -> Iterator[tuple[str, list[Cells]]]:
    """Each visible sheet's name, and its rows that are not empty."""
    _check_size(archive)
    archive.file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(archive.file)
        for sheet in book.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                yield sheet.name, _rows(book.get_sheet_by_name(sheet.name, load_merged_cells=True))
    except BaseException as error:
        # A panic in the library is no `Exception`, and its class cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise UnreadableError(f"the workbook is damaged: {shorten(str(error), 200)}") from None


def _check_size(archive: Archive) -> None:
    """The library expands without a bound, so every part is measured first."""
    if sum(archive.sizes.values()) > limits.MAX_BODY_BYTES:
        raise TooLargeError.past_body_limit("the workbook expands to")
    for name in archive.sizes:
        part = archive.read(name)
        width = height = 0
        for cell in _FILLED_CELL.finditer(part):
            width, height = max(width, _column_number(cell[1])), max(height, int(cell[2]))
        strings = max(map(int, _SHARED_STRINGS.findall(part)), default=0)
        if max(width * height, strings) * _BYTES_A_CELL > limits.MAX_BODY_BYTES:
            raise TooLargeError.past_body_limit(
                f"{shorten(name)}, with {height:,} rows of {width:,} cells, takes"
            )


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper()[:8]:
        number = number * 26 + letter - ord("A") + 1
    return number


def _rows(sheet: CalamineSheet) -> list[Cells]:
    rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    # A cell merged downwards holds for each of its rows. One merged only sideways is a title.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if top < bottom and top < len(rows):
            below = range(top + 1, min(bottom + 1, len(rows)))
            for row, column in product(below, range(left, min(right + 1, len(rows[top])))):
                rows[row][column] = rows[top][left]
    return [Cells(line, cells) for line, cells in enumerate(rows, 1) if any(cells)]


def _text(value: object) -> str:
    if isinstance(value, date | time):
        return value.isoformat()
    return values.word(value if isinstance(value, int | float) else str(value)) or ""
