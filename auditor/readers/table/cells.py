"""Respells cells as the parser expects them: spreadsheets write numbers, dates and gaps their own way."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import NamedTuple

from auditor.readers import values
from auditor.readers.fields import FIELDS
from auditor.readers.table.dates import respell_date

Respell = Callable[[str], object]

NUMBER_FIELDS = frozenset(("score", "confidence", "duration_ms", "seq", "attempt"))
# Here `NA` may be a real name, and anything may be real text.
_VERBATIM_FIELDS = frozenset(("id", "item", "trace", "point", "component", "text"))
_GAPS = frozenset(("na", "n/a", "#n/a", "<na>", "null", "nan", "nat", "\\n", "-", "–", "—"))
_FORMULA_ERRORS = frozenset(("#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"))
# The same errors, as Excel writes them in other languages.
_FORMULA_ERRORS |= {"#wert!", "#bezug!", "#zahl!", "#valeur!", "#nom?", "#nombre!", "#¡valor!", "#¡div/0!"}
_FORMULA_ERRORS |= {"#valor!", "#valore!", "#waarde!", "#знач!", "#дел/0!"}
_GAPS |= {"#nv", "#n/d", "#n/b", "#н/д"}
_STRUCTURED_FIELDS = (
    "args",
    "result",
    "attrs",
    "scores",
    "defects",
    "addressed",
    "changed",
    "saw",
    "evidence",
)

_NUMBER = re.compile(r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?%?")
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_SPACING = re.compile(r"(?<=\d)[ \u00a0\u202f'’](?=\d{3}(?!\d)|%)")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}%?")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?%?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?%?"),
}
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
# JSON cannot start like this, but the way that Python and pandas print a list or a dict does.
_PYTHON_LITERAL = re.compile(r"[\[{]+'")
_PYTHON_TOKEN = re.compile(r"""'((?:[^'\\]|\\.)*+)'|"(?:[^"\\]|\\.)*+"|\b(True|False|None|nan)\b""")
_PYTHON_WORDS = {"True": "true", "False": "false", "None": "null", "nan": "NaN"}


class Spelling(NamedTuple):
    """How one table writes numbers and dates. None where its first rows do not show it."""

    separator: str
    decimal_mark: str | None
    day_first: bool | None


def decimal_mark(numbers: Iterable[str]) -> str | None:
    """The mark that a sample of numbers shows to be the decimal one, if they agree."""
    marks = {_own_mark(_SPACING.sub("", number)) for number in numbers} - {None}
    return marks.pop() if len(marks) == 1 else None


def _own_mark(number: str) -> str | None:
    if not _NUMBER.fullmatch(number) or _EITHER_WAY.fullmatch(number):
        return None
    for mark, grouped in _GROUPED.items():
        if grouped.fullmatch(number):
            return mark
    return "," if "," in number else "." if "." in number else None


def is_gap(cell: str) -> bool:
    return not cell or cell.lower() in _GAPS or cell.lower() in _FORMULA_ERRORS


def respeller(field: str, spelling: Spelling) -> Respell | None:
    """None for a field whose cells need no change."""
    if field in _VERBATIM_FIELDS or field not in FIELDS:
        return None
    respell: Respell = str
    if field in NUMBER_FIELDS:
        respell = partial(_number, mark=spelling.decimal_mark, separator=spelling.separator)
    elif field in ("input_tokens", "output_tokens", "cost_usd"):
        respell = partial(_amount, spelling=spelling)
    elif field == "time":
        respell = partial(_time, day_first=spelling.day_first)
    elif field in ("verdict", "truth") and (spelling.decimal_mark == "," or spelling.separator != ","):
        respell = _decimal_point
    elif field in _STRUCTURED_FIELDS:
        respell = _structure
    gaps: dict[str, str | None] = dict.fromkeys(_GAPS | _FORMULA_ERRORS)
    if field == "score":
        # A score that failed to compute is more than a gap: it makes the verdict missing.
        gaps |= dict.fromkeys((*_FORMULA_ERRORS, "nan"), "nan")
        gaps["error"] = "nan"

    def read(cell: str) -> object:
        return gaps[lower] if (lower := cell.lower()) in gaps else respell(cell)

    # A few words fill most cells. A structure is not shared between rows.
    return read if field in _STRUCTURED_FIELDS else lru_cache(1024)(read)


def _time(cell: str, day_first: bool | None) -> str:
    return respell_date(_decimal_point(cell), day_first)


def _number(cell: str, mark: str | None, separator: str) -> str:
    if mark != "," and _PLAIN.fullmatch(cell):
        return cell
    number = _SPACING.sub("", unicodedata.normalize("NFKC", cell).replace("−", "-"))
    if not _NUMBER.fullmatch(number):
        return cell
    mark = _own_mark(number) or mark
    if mark is None and "," in number:
        # Semicolons are what spreadsheets use where the comma is the decimal mark.
        if separator != ";":
            raise ValueError(
                f"the comma in {cell} could mark decimals or thousands; "
                f"write {number.replace(',', '.')} or {number.replace(',', '')}"
            )
        mark = ","
    mark = mark or "."
    if _GROUPED[mark].fullmatch(number):
        number = number.replace("." if mark == "," else ",", "")
    return number.replace(mark, ".")


def _amount(cell: str, spelling: Spelling) -> object:
    """A cell that is no number stays as it is, and goes to `attrs`."""
    try:
        amount = float(_number(cell.strip("$ "), spelling.decimal_mark, spelling.separator))
    except ValueError:
        return cell
    return int(amount) if amount.is_integer() else amount


def _decimal_point(cell: str) -> str:
    return cell.replace(",", ".") if "," in cell and _DECIMAL_COMMA.fullmatch(cell) else cell


def _structure(cell: str) -> object:
    if _PYTHON_LITERAL.match(cell):
        found = values.unpacked(_PYTHON_TOKEN.sub(_as_json, cell))
        return cell if isinstance(found, str) else found
    return values.unpacked(cell)


def _as_json(token: re.Match[str]) -> str:
    if token[1] is not None:
        return '"' + token[1].replace("\\'", "'").replace('"', '\\"') + '"'
    return _PYTHON_WORDS.get(token[0], token[0])
