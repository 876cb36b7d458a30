"""Splits delimited text into cells.

The standard `csv` module cannot go back after a stray quote, which would cost the rows that follow.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from auditor import limits
from auditor.readers import values
from auditor.readers.records import Rejected
from auditor.readers.text import is_longer
from auditor.readers.window import Window

_SEPARATORS = (",", ";", "\t", "|", ":", "^", "~", "\x1f", "\x01", " ")
_DECLARED_SEPARATOR = re.compile(r'\s*"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
# Titles and notes above a header rarely take more than a few lines.
HEADER_WITHIN_LINES = 100
_STRAY_QUOTE = 'a stray quote; put the whole cell in quotes, and write a quote within it as ""'


class Cells(NamedTuple):
    line: int
    cells: list[str]


class Header(NamedTuple):
    cells: list[str]
    separator: str
    end: int


class _Splitter:
    def __init__(self, separator: str) -> None:
        self.separator = separator
        mark = re.escape(separator)
        # Spaces align columns, so a run of them is one separator.
        after = r"(?: *+(?=\n|\Z))?(\n|\Z| )" if separator == " " else rf" *+({mark}|\n|\Z)"
        self._cell = re.compile(rf' *+(?:"((?:[^"]++|"")*+)"|(?!")([^{mark}\n]*+)){after}')
        self._unclosed = re.compile(r' *+"(?:[^"]++|"")*+\Z')

    def split(self, text: str, start: int) -> tuple[list[str] | None, int]:
        """The record's cells, or None at a stray quote, and how far the text was read."""
        cells = []
        while match := self._cell.match(text, start):
            quoted, bare, after = match.groups()
            cells.append((bare if quoted is None else quoted.replace('""', '"')).strip())
            start = match.end()
            if not after or after[-1] == "\n":
                return cells, start
        return None, len(text) if self._unclosed.match(text, start) else start


def find_header(head: str, recognised: Callable[[list[str]], float]) -> Header | None:
    """The line and separator that give the most known column names; the first of equals."""
    declared = _DECLARED_SEPARATOR.match(head)
    start = declared.end() if declared else 0
    splitters = [_Splitter(separator) for separator in ((declared[1],) if declared else _SEPARATORS)]
    best, most = None, 0.0
    for line in head[start:].split("\n", HEADER_WITHIN_LINES)[:HEADER_WITHIN_LINES]:
        for splitter in splitters:
            cells, end = splitter.split(head, start) if splitter.separator in line else (None, 0)
            if not cells or sum(map(bool, cells)) < 2:
                continue
            count: float = recognised(cells)
            if splitter.separator in " :":
                # These also split prose, so most of the words must be known, and a usual separator wins.
                count = count - 1.5 if count > len(cells) / 2 else 0
            if count > most:
                best, most = Header(cells, splitter.separator, end), count
        start += len(line) + 1
    return best


def find_unknown_header(head: str) -> Header | None:
    """For a table without one known name: the first line as wide as most of the lines."""
    lines = head.split("\n", HEADER_WITHIN_LINES)[:HEADER_WITHIN_LINES]
    for separator in ",;\t":
        splitter = _Splitter(separator)
        starts = accumulate((len(line) + 1 for line in lines), initial=0)
        split = [
            splitter.split(head, start) for start, line in zip(starts, lines, strict=False) if line.strip()
        ]
        widths = Counter(len(cells) for cells, _ in split if cells and len(cells) > 1)
        for width, count in widths.most_common(1):
            for cells, end in split if count > max(1, len(split) / 2) else ():
                if cells and len(cells) == width and sum(map(bool, cells)) > 1:
                    return Header(cells, separator, end)
    return None


def read_cells(window: Window, header: Header) -> Iterator[Cells | Rejected]:
    """The records from the window's position on, with each cell trimmed."""
    splitter = _Splitter(header.separator)
    while window.ahead or window.extend():
        line = window.line
        try:
            yield Cells(line, _take_record(window, splitter, len(header.cells)))
        except ValueError as error:
            yield Rejected(line, None, str(error))
            window.skip_line()


def _take_record(window: Window, splitter: _Splitter, width: int) -> list[str]:
    limit = limits.MAX_EVENT_BYTES
    end = window.line_end(limit)
    if end is None or is_longer(line := window.text[window.position : end], limit):
        raise ValueError(values.too_large())
    if '"' not in line and splitter.separator != " ":
        window.position = min(end + 1, len(window.text))
        return [cell.strip() for cell in line.split(splitter.separator)]
    while True:
        cells, end = splitter.split(window.text, window.position)
        if end - window.position > limit + 1:
            raise ValueError(f"a quote is never closed, or {values.too_large()}")
        if end < len(window.text) or not window.extend():
            break
    if cells is None or _swallows_rows(window.text[window.position : end], splitter.separator, cells, width):
        raise ValueError(_STRAY_QUOTE)
    window.position = end
    return cells


def _swallows_rows(record: str, separator: str, cells: list[str], width: int) -> bool:
    """Two stray quotes on different lines look like one long cell, but its lines are whole rows."""
    lines = [line for line in record.split("\n") if line]
    return len(lines) > 1 and (
        len(cells) != width or all(line.count(separator) == width - 1 for line in lines)
    )
