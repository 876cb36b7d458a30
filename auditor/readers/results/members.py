"""Takes values out of another tool's file, in which anything may be absent or of another type."""

import csv
import hashlib
import io
import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from auditor.core.clock import parse_time
from auditor.readers import values
from auditor.readers.formats import looks
from auditor.readers.inspect.logs import Json, as_object, as_objects, as_text
from auditor.readers.records import Rejected, Row
from auditor.readers.source import Source, Start
from auditor.readers.table.delimited import Cells, Header, find_header, read_cells
from auditor.readers.text import shorten

__all__ = ["Json", "as_object", "as_objects", "as_text"]

# A provider's error may quote the key that it refused, and a prompt may be filled with one.
_KEY = re.compile(
    r"\b(?:(?:sk|gsk|hf|pplx|nvapi|xai)[-_]|AIza|AKIA)(?=[\w-]{0,80}\d)[\w-]{16,}"
    r"|(?i:(?<=bearer )|(?<=[?&]key=)|(?<=api_key=)|(?<=apikey=))[\w.~+/-]{16,}"
)
_NAME_CHARS = 120
_TELLING = ("userinput", "contexts", "traceid", "datatype", "assessments", "graderreason", "annotator")
# As a spreadsheet saves a share in much of the world. Three digits after the comma could be thousands.
_DECIMAL_COMMA = re.compile(r"0,\d+|\d+,(?:\d{1,2}|\d{4,})")


def as_name(value: Any) -> str:
    return "" if isinstance(value, dict | list) else shorten(as_prose(values.word(value)), _NAME_CHARS)


def as_prose(value: Any) -> str:
    """Text to show, without API keys. Any other value is written as JSON."""
    if value is None or value in ([], {}) or value != value:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return _KEY.sub("[key removed]", text)


def as_number(value: Any) -> float | None:
    if isinstance(value, str) and _DECIMAL_COMMA.fullmatch(value):
        value = value.replace(",", ".")
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def as_time(value: Any) -> Any:
    """The value if it is a time, since a bad one must not cost the verdict."""
    try:
        return value if value and parse_time(value) else None
    except ValueError:
        return None


def unquoted(value: Any) -> Any:
    """What a text holds as JSON, else the value itself."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def usage(input_tokens: Any = None, output_tokens: Any = None, cost: Any = None) -> Json:
    counts = {"input_tokens": as_number(input_tokens), "output_tokens": as_number(output_tokens)}
    found: Json = {name: int(count) for name, count in counts.items() if count}
    return found | {"cost_usd": as_number(cost) or None}


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]


def names_of(start: Start) -> list[str]:
    """A table's headers, or the keys of the first JSON object. Empty for the auditor's own events."""
    if start.first or start.text.lstrip().startswith("{"):
        names = list(start.first)
    else:
        names = header.cells if (header := _header(start)) else []
    return [] if "kind" in names else names


def _header(start: Start) -> Header | None:
    """A tool writes its headers on the first line, but whoever opened the file may have put a title above."""
    headers = []
    for separator in ",;\t":
        with suppress(csv.Error):
            lines = csv.reader(io.StringIO(start.text), delimiter=separator, skipinitialspace=True)
            cells = next((cells for cells in lines if cells and not cells[0].startswith("sep=")), [])
            headers.append(Header([cell.strip() for cell in cells], separator, lines.line_num))
    first = max(headers, key=lambda header: len(header.cells), default=None)
    if first and _count_telling(first.cells):
        return first
    return find_header(start.text, _count_telling) or first


def _count_telling(cells: list[str]) -> int:
    return sum(plain_name(cell) in _TELLING or cell.startswith("[") for cell in cells)


def plain_name(name: str) -> str:
    return name.replace("_", "").replace(" ", "").lower()


def cells_of(source: Source) -> tuple[Header, Iterator[Cells | Rejected]]:
    header = _header(source.start) or Header([], ",", 0)
    return header, read_cells(source.window, header)


def is_remapped(start: Start) -> bool:
    """Whoever says what one of the file's columns means wants it read as a plain table."""
    named = {name.casefold() for name in start.columns}
    return bool(named) and any(name.casefold() in named for name in names_of(start))


def rows_of(source: Source) -> Iterator[Row | Rejected]:
    """The same rows from a table, JSON Lines or a JSON array."""
    if source.start.first:
        yield from source.objects()
        return
    header, rows = cells_of(source)
    for row in rows:
        if isinstance(row, Rejected):
            yield row
        elif len(row.cells) == len(header.cells):
            yield Row(row.line, dict(zip(header.cells, row.cells, strict=True)))
        elif any(row.cells):
            yield Rejected(row.line, None, f"{len(row.cells)} cells under {len(header.cells)} headers")


def is_damaged(start: Start, *keys: str) -> bool:
    """Whether a JSON object that cannot be parsed names these keys, so that its own reader says what is wrong."""
    if start.first or not start.text.lstrip().startswith("{") or looks.names_kind(start.text):
        return False
    return all(re.search(rf'"(?:{key})"\s*:', start.text) for key in keys)
