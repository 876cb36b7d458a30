"""Events as JSON Lines, as one array, or as pretty-printed objects one after another."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import msgspec

from auditor import limits
from auditor.readers import values
from auditor.readers.records import Note, Rejected, Row
from auditor.readers.text import CHUNK, WESTERN, Decoder, is_longer
from auditor.readers.window import Window

_decode_line = msgspec.json.Decoder(dict[str, Any]).decode
# Unlike msgspec, this reads NaN and lone surrogates, and can stop after one value.
_decode_prefix = json.JSONDecoder(strict=False).raw_decode
# A value cut off by the window's end fails this close to it, as in `-Infinit` or half a surrogate pair.
_LONGEST_TOKEN = 16

# Files that were joined carry byte-order marks in the middle, and DOS ends one with Ctrl-Z.
_VALUE_START = re.compile(r"(?=[^\s,\ufeff\x1a\x1e])")
_AFTER_OBJECT = re.compile(r"[ \t]*+,?[ \t]*+(?:[\n{\x1a]|\Z)")
_AFTER_ELEMENT = re.compile(r'\s*+(?:[\]{]|\Z|,(?!\s*+"[^"\n]*+"\s*+:))')
_SPREAD_OBJECT = re.compile(r'\{[ \t]*\n(?!\{)|\{[^\n]*+\n[ \t]*["}]')
_LIST_THEN_LINES = re.compile(r"\[[^\n]*[^\s,\[:][ \t]*\n\s*\{")
_FIRST_KEY = re.compile(r'\{\s*"(\w+)"')
_USUAL_FIRST_KEYS = "kind|id|time|point|trace|item|component|verdict"


def read_json_events(stream: BinaryIO) -> Iterator[Row | Rejected | Note]:
    """A request's body. In an array, an event's line is its position, counted from 1."""
    # One event is too little to tell more encodings apart, and a name must read the same in every request.
    decoder = Decoder(stream, WESTERN)
    yield from json_rows(Window(decoder))
    if decoder.warning:
        yield Note(decoder.warning)


def json_rows(window: Window) -> Iterator[Row | Rejected]:
    if window.skip_to(_VALUE_START):
        if window.text[window.position] == "[" and not _LIST_THEN_LINES.match(window.text, window.position):
            yield from _arrays(window)
        yield from _lines(window)


def _lines(window: Window) -> Iterator[Row | Rejected]:
    while True:
        yield from _clean_lines(window)
        if not window.skip_to(_VALUE_START):
            return
        line = window.line
        try:
            if window.text[window.position] != "{":
                found = window.text[window.position : window.position + 80].partition("\n")[0]
                raise values.expected("a JSON object", found)
            yield Row(line, _take_value(window, _AFTER_OBJECT))
        except ValueError as error:
            yield Rejected(line, None, str(error))
            if _SPREAD_OBJECT.match(window.text, window.position):
                window.skip_to(re.compile(_object_at_margin(window.indentation() or 0)))
            else:
                window.skip_line()


def _clean_lines(window: Window) -> Iterator[Row]:
    """The fast path: whole lines in the window, up to the first that is not strictly one object."""
    text, limit, line = window.text, limits.MAX_EVENT_BYTES, window.line
    while (end := text.find("\n", window.position)) >= 0:
        if source := text[window.position : end]:
            if is_longer(source, limit):
                return
            try:
                fields = _decode_line(source)
            except (msgspec.DecodeError, RecursionError):
                return
            yield Row(line, fields)
        window.position = end + 1
        line += 1


def _arrays(window: Window) -> Iterator[Row | Rejected]:
    place, is_open = 0, False
    while window.skip_to(_VALUE_START):
        first = window.text[window.position]
        if first == ("]" if is_open else "["):
            is_open = not is_open
            window.position += 1
            continue
        if not is_open:
            return
        place += 1
        try:
            value = _take_value(window, _AFTER_ELEMENT)
        except ValueError as error:
            yield Rejected(place, None, str(error))
            if not _skip_element(window):
                return
            continue
        if isinstance(value, dict):
            yield Row(place, value)
        else:
            yield Rejected(place, None, str(values.expected("a JSON object", value)))
    if is_open:
        yield Rejected(place + 1, None, "the array stops before its closing ], so events may be missing")


def _take_value(window: Window, follower: re.Pattern[str]) -> Any:
    """Decode the value at the window's position and move past it. On `ValueError` nothing has moved."""
    if window.ahead < CHUNK // 8:
        window.extend()
    while True:
        fault = None
        try:
            value, end = _decode_prefix(window.text, window.position)
        except json.JSONDecodeError as error:
            fault = error.msg.removesuffix(" at").removesuffix(" starting")
            end = len(window.text) if fault == "Unterminated string" else error.pos
        except RecursionError:
            raise ValueError(values.too_deep()) from None
        except ValueError:
            raise ValueError("a number has too many digits") from None
        if is_longer(window.text[window.position : end], limits.MAX_EVENT_BYTES):
            raise ValueError(values.too_large())
        if end < len(window.text) - _LONGEST_TOKEN or not window.extend():
            break
    if fault or not follower.match(window.text, end):
        cause = fault[0].lower() + fault[1:] if fault else "unexpected text"
        raise ValueError(f"not valid JSON: {cause} at character {end - window.position + 1} of the event")
    window.position = end
    return value


def _object_at_margin(indentation: int) -> str:
    return rf"\n(?=[ \t]{{0,{indentation}}}\{{)"


def _skip_element(window: Window) -> bool:
    """Brackets and quotes cannot be trusted in a broken element, so look for how an event starts."""
    starts = []
    if (indentation := window.indentation()) is not None:
        starts.append(_object_at_margin(indentation))
    if not (starts and _SPREAD_OBJECT.match(window.text, window.position)):
        own = _FIRST_KEY.match(window.text, window.position)
        keys = f"{_USUAL_FIRST_KEYS}|{own[1][:40]}" if own else _USUAL_FIRST_KEYS
        starts.append(rf'[,\n](?=\s{{0,80}}\{{\s{{0,80}}"(?:{keys})")')
    if window.text[window.position] not in '{["':
        starts.append(r",(?=\s{0,80}\{)")
    return window.skip_to(re.compile("|".join(starts)))
