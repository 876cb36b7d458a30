"""Finds the header and the separator of delimited text, and reads its records with `csv`."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from auditor import limits
from auditor.readers import values
from auditor.readers.records import Rejected
from auditor.readers.text import is_longer
from auditor.readers.window import Window

_SEPARATORS = (",", ";", "\t", "|", ":", "^", "~", "\x1f", "\x01", " ")
_DECLARED_SEPARATOR = re.compile(r'\s*"?sep=([^"\n])"?[,;\t]*\n', re.IGNORECASE)
# Titles and notes above a header rarely take more than a few lines.
HEADER_WITHIN_LINES = 100
# A header may have line breaks within its cells.
_HEADER_LINES = 100
_STRAY_QUOTE = 'a stray quote; put the whole cell in quotes, and write a quote within it as ""'

# A record is bounded by the limit on an event instead.
csv.field_size_limit(2**31 - 1)


class Cells(NamedTuple):
    line: int
    cells: list[str]


class Header(NamedTuple):
    """`end` is the number of its last line."""

    cells: list[str]
    separator: str
    end: int


def find_header(head: str, recognised: Callable[[list[str]], float]) -> Header | None:
    """The line and separator that give the most known column names; the first of equals."""
    declared = _DECLARED_SEPARATOR.match(head)
    lines = _lines_of(head)
    best, most = None, 0.0
    for place in range(declared[0].count("\n") if declared else 0, min(len(lines), HEADER_WITHIN_LINES)):
        for separator in (declared[1],) if declared else _SEPARATORS:
            header = _header_at(lines, place, separator) if separator in lines[place] else None
            if not header or sum(map(bool, header.cells)) < 2:
                continue
            count: float = recognised(header.cells)
            if separator in " :":
                # These also split prose, so most of the words must be known, and a usual separator wins.
                count = count - 1.5 if count > len(header.cells) / 2 else 0
            if count > most:
                best, most = header, count
    return best


def find_unknown_header(head: str) -> Header | None:
    """For a table without one known name: the first line as wide as most of the lines."""
    lines = _lines_of(head)
    filled = [place for place, line in enumerate(lines[:HEADER_WITHIN_LINES]) if line.strip()]
    for separator in ",;\t":
        headers = list(filter(None, (_header_at(lines, place, separator) for place in filled)))
        widths = Counter(len(header.cells) for header in headers if len(header.cells) > 1)
        for width, count in widths.most_common(1):
            for header in headers if count > max(1, len(filled) / 2) else ():
                if len(header.cells) == width and sum(map(bool, header.cells)) > 1:
                    return header
    return None


def _lines_of(head: str) -> list[str]:
    return [line + "\n" for line in head.split("\n")]


def _header_at(lines: list[str], place: int, separator: str) -> Header | None:
    taken = [lines[place]]
    cells = _split(taken, iter(lines[place + 1 : place + _HEADER_LINES]), separator)
    return Header(cells, separator, place + len(taken)) if cells else None


def read_cells(window: Window, header: Header) -> Iterator[Cells | Rejected]:
    """The records under the header, with each cell trimmed. A bad record costs only its first line."""
    for _ in range(header.end):
        window.skip_line()
    lines, line, unclosed_until = _Lines(window), header.end + 1, 0
    for first in lines:
        taken = [first]
        # A quote that opens among the lines of one that failed would fail too, after the same long search.
        cells = _split(taken, lines if line >= unclosed_until else iter(()), header.separator)
        if cells is None or (len(taken) > 1 and _swallows_rows(taken, cells, header)):
            yield Rejected(line, None, _fault(taken))
            unclosed_until = max(unclosed_until, line + len(taken) - 1)
            lines.again.extendleft(reversed(taken[1:]))
            line += 1
        else:
            yield Cells(line, cells)
            line += len(taken)


class _Lines:
    """Each line with its line feed, or an empty text for one past the limit. Those in `again` come first."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self.again: deque[str] = deque()

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        if self.again:
            return self.again.popleft()
        window, limit = self._window, limits.MAX_EVENT_BYTES
        end = window.line_end(limit)
        if end is None or is_longer(line := window.text[window.position : end], limit):
            window.skip_line()
            return ""
        if not line and end == len(window.text):
            raise StopIteration
        window.position = min(end + 1, len(window.text))
        return line + "\n"


def _split(taken: list[str], more: Iterator[str], separator: str) -> list[str] | None:
    """The cells of the record that starts with the line in `taken`, which gains its further lines."""
    if not taken[0]:
        return None
    try:
        # Only a quote makes a record go on past its line.
        cells = _first_record(_record_lines(taken, more) if '"' in taken[0] else iter(taken), separator)
    except csv.Error:
        # `csv` allows spaces before a quoted cell, but not after one.
        padding = re.compile(rf'(?<=") ++(?={re.escape(separator)}|\n)')
        try:
            cells = _first_record((padding.sub("", line) for line in _record_lines(taken, more)), separator)
        except csv.Error:
            return None
    if separator == " " and taken[-1].endswith(" \n") and len(cells) > 1 and not cells[-1]:
        cells.pop()
    return [cell.strip() for cell in cells] or [""]


def _first_record(lines: Iterator[str], separator: str) -> list[str]:
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), [])


def _record_lines(taken: list[str], more: Iterator[str]) -> Iterator[str]:
    """The lines taken so far, then as many more as `csv` asks for and the limit allows."""
    size = 0
    for place, line in enumerate(chain(tuple(taken), more)):
        if place == len(taken):
            taken.append(line)
        size += len(line)
        if not line or size > limits.MAX_EVENT_BYTES + 1:
            return
        yield line


def _swallows_rows(taken: list[str], cells: list[str], header: Header) -> bool:
    """Two stray quotes on different lines look like one long cell, but its lines are whole rows."""
    width = len(header.cells)
    return len(cells) != width or all(
        line.count(header.separator) == width - 1 for line in taken if line != "\n"
    )


def _fault(taken: list[str]) -> str:
    if not taken[0]:
        return values.too_large()
    if not taken[-1] or sum(map(len, taken)) > limits.MAX_EVENT_BYTES + 1:
        return f"a quote is never closed, or {values.too_large()}"
    return _STRAY_QUOTE
