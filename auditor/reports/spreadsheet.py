"""The one place that writes CSV. No cell runs as a formula."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from auditor.core.plain import printable

_LINE = re.compile(r"[^\r\n\t]+")


def header(columns: Sequence[str]) -> str:
    """The byte order mark makes Excel read UTF-8."""
    return f"\ufeff{','.join(columns)}\r\n"


def lines(rows: Iterable[Iterable[Any]], *, multiline: bool = False) -> str:
    """Line breaks and tabs in a cell are written as escapes, unless `multiline`."""
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [_inert(cell, multiline) for cell in row] for row in rows
    )
    return out.getvalue()


def _inert(cell: Any, multiline: bool) -> Any:
    """An apostrophe makes a spreadsheet take the cell as text. Some also act on full-width signs."""
    if not isinstance(cell, str):
        return cell
    text = _LINE.sub(lambda line: printable(line[0]), cell) if multiline else printable(cell)
    starts_formula = unicodedata.normalize("NFKC", text).lstrip().startswith(("=", "+", "-", "@"))
    return "'" * starts_formula + text
