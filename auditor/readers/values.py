"""Checks one value and gives it its stored type. None means absent; `ValueError` says what is wrong."""

import json
import math
import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from auditor import limits
from auditor.core.clock import parse_time
from auditor.core.events import Defect, Source, canonical_json
from auditor.core.words import MAYBE_NO_ANSWER, fold, is_no_answer
from auditor.readers.text import shorten, storable

Check = Callable[[Any], Any]

_BOOLEANS = dict.fromkeys(("true", "yes", "y", "t", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "f", "off", "0"), False
)
_NO_ERROR = frozenset(("false", "no", "0", "0.0", "none", "null"))


def too_large() -> str:
    return f"the event is larger than {limits.MAX_EVENT_BYTES:,} bytes (AUDITOR_MAX_EVENT_BYTES)"


def too_deep() -> str:
    return f"nested more than {limits.MAX_NESTING} levels deep (AUDITOR_MAX_NESTING)"


def expected(what: str, value: Any) -> ValueError:
    if isinstance(value, dict | list):
        return ValueError(f"expected {what}, not {'a list' if isinstance(value, list) else 'an object'}")
    shown = json.dumps(shorten(value) if isinstance(value, str) else value, ensure_ascii=False, default=str)
    return ValueError(f"expected {what}, not {shorten(shown, 70)}")


def plain(value: Any, level: int = 2) -> Any:
    """Any JSON value, made storable. The event is level 1, so its fields are level 2."""
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, int):
        return value
    if not isinstance(value, dict | list | tuple):
        return storable(str(value))
    if level > limits.MAX_NESTING:
        raise ValueError(too_deep())
    if isinstance(value, dict):
        return {storable(str(key)): plain(member, level + 1) for key, member in value.items()}
    return [plain(member, level + 1) for member in value]


def word(value: Any) -> str | None:
    """Trimmed text, in which `1`, `1.0` and `"1"` are the same."""
    if isinstance(value, str):
        return storable(value.strip()) or None
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            return None
        return str(int(value)) if value.is_integer() else repr(value)
    if value is None:
        return None
    raise expected("text or a number", value)


def name(value: Any) -> str | None:
    # Most values of most events are names that need no change.
    found = value.strip() if type(value) is str and value.isprintable() else word(value)
    if found and len(found) > limits.MAX_NAME_CHARS:
        raise ValueError(f"longer than {limits.MAX_NAME_CHARS} characters (AUDITOR_MAX_NAME_CHARS)")
    return found or None


def composed(check: Check) -> Check:
    """For values that are compared: macOS writes an accent as a character of its own."""

    @lru_cache(maxsize=1024)
    def check_text(value: str) -> Any:
        return check(unicodedata.normalize("NFC", value))

    def check_any(value: Any) -> Any:
        if not isinstance(value, str):
            return check(value)
        # These values repeat, but a long one must not stay in memory.
        return (check_text if len(value) < 200 else check_text.__wrapped__)(value)

    return check_any


def text(value: Any) -> str | None:
    if isinstance(value, str):
        return storable(value) or None
    if isinstance(value, dict | list):
        return canonical_json(plain(value)).decode() if value else None
    return word(value)


def error(value: Any) -> str | None:
    found = (text(value) or "").strip()
    return found if found and found.lower() not in _NO_ERROR else None


def _is_blank(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else value is None or value != value


def score(value: Any) -> float | None:
    """May be NaN or infinite, as is a word such as `timeout`. The parser then leaves the score out."""
    if isinstance(value, str) and not value.strip():
        return None
    try:
        if isinstance(value, str) and value.rstrip().endswith("%"):
            return float(value.rstrip()[:-1].rstrip() + "e-2")
        return float(value)
    except OverflowError:
        return math.inf
    except (TypeError, ValueError):
        if isinstance(value, str) and (is_no_answer(folded := fold(value)) or folded in MAYBE_NO_ANSWER):
            return math.nan
        raise expected("a number", value) from None


def number(value: Any) -> float | None:
    found = score(value)
    return found if found is not None and math.isfinite(found) else None


def share(value: Any) -> float | None:
    found = number(value)
    if found is not None and not 0 <= found <= 1:
        raise expected("a number from 0 to 1", value)
    return found


def whole_number(low: int, high: int) -> Check:
    def check(value: Any) -> int | None:
        found = value
        if type(value) is not int:
            if _is_blank(value):
                return None
            try:
                # Through a float, a long counter would lose its last digits.
                found = int(value) if isinstance(value, str) and "." not in value else float(value)
            except (TypeError, ValueError):
                found = math.nan
        if isinstance(value, bool) or not low <= found <= high or found != int(found):
            raise expected(f"a whole number from {low:,} to {high:,}", value)
        return int(found)

    return check


def time(value: Any) -> int | None:
    return None if _is_blank(value) else parse_time(value)


def boolean(value: Any) -> bool | None:
    found = None if isinstance(value, dict | list) else word(value)
    if found is None and _is_blank(value):
        return None
    if (truth := _BOOLEANS.get((found or "").lower().removesuffix(".0"))) is None:
        raise expected("true or false", value)
    return truth


def one_of(*choices: str) -> Check:
    def check(value: Any) -> str | None:
        if isinstance(value, str) and (choice := value.strip().lower()) in choices:
            return choice
        if _is_blank(value):
            return None
        raise expected(f"one of {', '.join(choices)}", value)

    return check


def unpacked(value: Any) -> Any:
    """The list or object that a text holds as JSON, else the value itself."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return json.loads(value, strict=False)
        except RecursionError:
            raise ValueError(too_deep()) from None
        except ValueError:
            pass
    return value


def _object(value: Any, what: str) -> dict[str, Any]:
    found = unpacked(value)
    if isinstance(found, dict):
        return found
    if _is_blank(found) or found == []:
        return {}
    raise expected(what, value)


def attrs(value: Any) -> dict[str, Any] | None:
    # Not a level of its own, since unknown fields move into it and must still be readable when exported.
    return plain(_object(value, "an object"), level=1) or None


def scores(value: Any) -> dict[str, float] | None:
    given = _object(value, "an object of criteria and numbers")
    read = {name(key) or "": score(member) for key, member in given.items() if member is not None}
    return {criterion: found for criterion, found in read.items() if found is not None} or None


def _list_of(check: Check) -> Check:
    """A lone member stands for a list. An empty list is kept: `changed: []` says that nothing changed."""

    def check_all(value: Any) -> list[Any] | None:
        if _is_blank(value):
            return None
        found = unpacked(value)
        members = found if isinstance(found, list | tuple) else (found,)
        return [checked for member in members if (checked := check(member)) is not None]

    return check_all


def _defect(value: Any) -> Defect | None:
    if isinstance(value, dict):
        return plain(value, level=3) or None
    if isinstance(value, list | bool):
        raise expected("a defect as text or an object", value)
    return word(value)


def _source(value: Any) -> Source:
    if not isinstance(value, dict):
        raise expected("a list of {agent, session, model}", value)
    return Source(name(value.get("agent")), name(value.get("session")), name(value.get("model")))


defects = _list_of(_defect)
evidence = _list_of(_source)
paths = _list_of(composed(word))
_names = _list_of(name)


def field_names(value: Any) -> Any:
    """Field names hold no commas, so `spec, defects` is two of them."""
    found = unpacked(value)
    return _names(re.split("[,;|]", found) if isinstance(found, str) and found.strip() else found)
