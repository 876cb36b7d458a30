"""Splits a step's output into the parts that could hold a verdict: fields, tags, words and numbers."""

import json
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from auditor.core.answers import REFUSED, TRUNCATED
from auditor.core.events import Defect
from auditor.core.vocabulary import FAIL, PASS
from auditor.readers import values
from auditor.readers.otlp import wording
from auditor.readers.otlp.replies import Reply, as_text, is_message, literal, message_text
from auditor.readers.otlp.wording import (
    EMPTY,
    NOT_EMPTY,
    PROGRESS,
    ROUTE,
    SCORE,
    SUBJECT,
    UNCLEAR,
    WORD,
    key_words,
    words_of,
)

Value = str | float

MOST_PARTS = 200
MOST_DEFECTS = 50
# A longer value is prose, and only its first word counts.
_LONGEST_VALUE = 5
# A verdict in prose is near one of its ends.
_ENDS = 3000

_NUMBER = r"-?\d{1,9}(?:[.,]\d{1,9})?"
_SCALE = r"\s?(?:/|out of|of|von|sur|de|su)\s?(?:5|10|20|100)\b"
_AS_NUMBER = re.compile(rf"[\s*_`\[(]*({_NUMBER})(?:{_SCALE}|\s?%)?[\s*_`\]).]*")
_RATING = re.compile(rf"\[\[\s?({_NUMBER})\s?\]\]|(?<![\w/.-])({_NUMBER})\*{{0,2}}{_SCALE}(?!/)")
_SCORED = re.compile(rf"\b(?:score|rating|rate|grade)\b[^\d\n.]{{0,20}}?({_NUMBER})", re.IGNORECASE)
_FIRST_NUMBER = re.compile(rf"[\s*_`#\[(]*({_NUMBER})(?!\w)")
_LAST_NUMBER = re.compile(rf"(?<![\d/.,-])({_NUMBER})[^\d\n]{{0,8}}\s*\Z")
_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?</\1>", re.DOTALL)
_TAG = re.compile(r"<([^\W\d][\w-]{0,40})>([^<]*(?:<(?!/?[^\W\d][\w-]{0,40}>)[^<]*)*)</\1>")
_FIELD_MARK = re.compile(r"\[\[ ## (\w{1,40}) ## \]\]\s*([^\n]*)")
_DIGIT = re.compile(r"\d")
_LABEL = re.compile(r"(?<![^\W\d_])([^\W\d_]{1,30}+)[*_`\"']{0,3} ?[:=][*_` ]*\n?(?=([^\n]{1,80}))")
_PAUSE = re.compile(r"[\n:;,.!?。、(\[\]]| [-–—] ")
_CAPITALS = re.compile(r"\b[A-ZÀ-ÞА-Я][A-ZÀ-ÞА-Я_]{1,24}\b")
_REFUSAL = re.compile(
    r"\W*(?:(?:I'?’?m sorry|I am sorry|sorry|unfortunately|I apologi[sz]e|as an AI[\w ]*),? (?:but )?)?"
    r"I(?: can ?not| can['’]t| won['’]t|(?: am|['’]m) (?:unable|not able) to) "
    r"(?:help|assist|comply|assess|evaluate|judge|review|grade|rate|provide|do that|pass judge?ment)",
    re.IGNORECASE,
)
_decode_at = json.JSONDecoder(strict=False).raw_decode


class Output(msgspec.Struct, omit_defaults=True, gc=False):
    text: str | None = None
    # By name, the likeliest to hold a verdict first.
    parts: dict[str, Value] = {}
    defects: list[Defect] = []
    # Why it cannot be trusted, whatever its parts say.
    broken: str | None = None
    # Pass or fail where its words are plain, else what it looks like. See `wording`.
    looks: str | None = None
    score: float | None = None
    # Roughly how many words it says.
    words: int = 0
    tools: list[str] = []
    # Its names and words are codes, since the project hashes or drops text.
    veiled: bool = False


def fold(value: Any) -> Value:
    """A value as it is compared. Case, width, punctuation and markup do not count."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return float(value) if abs(value) < 1e15 and math.isfinite(value) else NOT_EMPTY
    if not isinstance(value, str):
        return NOT_EMPTY if value else EMPTY
    text = unicodedata.normalize("NFKC", value.strip()[:200])
    if number := _AS_NUMBER.fullmatch(text):
        return _number(number[1])
    words = words_of(text)
    if len(words) <= _LONGEST_VALUE and len(text) <= 60:
        return " ".join(words) or EMPTY
    lead = _PAUSE.split(text, 1)[0]
    if number := _AS_NUMBER.fullmatch(lead) and _FIRST_NUMBER.match(text):
        return _number(number[1])
    return " ".join(words_of(lead))[:30] if 0 < len(words_of(lead)) <= 2 else f"{''.join(words[:1])[:30]}…"


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def split_reply(reply: Reply) -> Output:
    text = _THINKING.sub("", reply.text).strip()
    arguments = next(reversed(reply.tools.values()), None)
    data = arguments if reply.tools else json_in(text)
    output = _split(text, data, "path", is_prose=not text.startswith(("{", "[{")) or data is None)
    output.text = reply.text or (as_text(reply.tools) if reply.tools else None)
    if reply.tools:
        output.tools = sorted(reply.tools)
        output.parts["tool:name"] = fold(output.tools[0])
        output.looks = output.looks or wording.meaning(output.parts["tool:name"])
    is_unfinished = data is None and text.removeprefix("```json").lstrip().startswith('{"')
    # A judge that is allowed one token always stops for its length.
    if (reply.cut_short and (output.words > 2 or "{" in text)) or (is_unfinished and "}" not in text):
        output.broken = TRUNCATED
    elif reply.refused or (len(text) < 400 and not output.looks and _REFUSAL.match(text)):
        output.broken = REFUSED
    elif is_unfinished:
        output.looks = output.score = None
    return output


def split_result(given: Any, error: str | None) -> Output:
    """What a step in code returned or raised."""
    value = literal(given)
    if isinstance(value, dict) and isinstance(value.get("messages"), list) and len(value) == 1:
        value = value["messages"][-1:]
    if is_message(value):
        value = message_text(value)
    if isinstance(value, str):
        value = json_in(value) if value.startswith("{") else None if value == "null" else value
    output = _split("", value if isinstance(value, dict | list) else None, "returned", is_prose=False)
    whole = "raised" if error else fold(value)
    output.parts["returned:."] = whole
    output.text = error or (None if given is None else as_text(given))
    if error or isinstance(value, str):
        output.defects = [output.text[:1000]] if output.text else []
    # Prose may begin with any word.
    if not isinstance(value, dict | list) and len(str(value)) <= 60:
        output.looks = wording.look_of_word(whole)
    return output


def json_in(text: str) -> Any:
    """The whole text, else the last object in it, fenced or not."""
    if text.startswith(("{", "[")) and isinstance(whole := literal(text), dict | list):
        return None if text.startswith("[[") else whole
    found, place = None, 0
    for _ in range(20):
        if (place := text.find("{", place)) < 0:
            break
        try:
            found, place = _decode_at(text, place)
        except (ValueError, RecursionError):
            # What is inside an object that does not close is no answer of its own.
            if text[place + 1 : place + 20].lstrip().startswith('"') and text.count("{") > text.count("}"):
                return None
            place += 1
    with suppress(ValueError):
        return values.plain(found) or None
    return None


def _fields_of(data: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    if isinstance(data, dict) and data and depth < 5:
        for key, member in data.items():
            yield from _fields_of(member, f"{path}{str(key)[:60]}.", depth + 1)
        return
    yield path.removesuffix(".") or ".", data
    if not isinstance(data, list) or not data or depth > 2 or path == "messages.":
        return
    if all(isinstance(member, dict) for member in data):
        for key in list(data[0])[:10]:
            column = [member.get(key) for member in data]
            if all(isinstance(one, bool | str) for one in column):
                yield f"{path}*.{key[:60]}", " ".join(sorted({str(fold(one)) for one in column}))
            elif all(isinstance(one, int | float) for one in column):
                yield f"{path}*.{key[:60]}", min(column)
    elif depth == 0:
        for place, member in enumerate(data[:3]):
            yield from _fields_of(member, f"{path}{place}.", depth + 1)


def tags_of(text: str) -> dict[str, str]:
    found = _TAG.findall(text) if "</" in text else []
    return {name.casefold(): value.strip() for name, value in found + _FIELD_MARK.findall(text)}


def _split(text: str, data: Any, kind: str, *, is_prose: bool) -> Output:
    ends = text if len(text) <= 2 * _ENDS else f"{text[:_ENDS]}\n{text[-_ENDS:]}"
    named: dict[str, Any] = {}
    for path, value in _fields_of(data) if data is not None else ():
        named[f"{kind}:{path}"] = value
        if len(named) >= MOST_PARTS:
            break
    if is_prose:
        named |= {f"tag:{name}": value for name, value in tags_of(ends).items()}
    is_prose = is_prose and bool(text) and not named
    labelled, marked = {}, []
    if is_prose:
        ends = unicodedata.normalize("NFKC", ends)
        labelled = {f"after:{label.casefold()}": value for label, value in _labels(ends)}
    keyed = {name: fold(value) for name, value in named.items()}
    keyed |= {name: _labelled_value(value) for name, value in labelled.items()}
    output = Output(parts=dict(sorted(keyed.items(), key=_likelihood)))
    if is_prose:
        marked = _add_prose(ends, output.parts)
    said = ends if is_prose else " ".join(str(value)[:200] for value in named.values())
    output.words = min(max(len(said.split(None, 100)), len(said) // 12), 100)
    output.score = _score(output.parts, output.words)
    output.looks = _look(keyed, marked, output.score)
    output.defects = _defects(named) if named else [text[:1000]] if output.words > 3 else []
    return output


def _labels(text: str) -> list[tuple[str, str]]:
    return _LABEL.findall(text)[-20:] if ":" in text or "=" in text else []


def _labelled_value(text: str) -> Value:
    if number := _FIRST_NUMBER.match(text):
        return _number(number[1])
    return fold(_PAUSE.split(text.lstrip("[( "), 1)[0])


def _add_numbers(text: str, parts: dict[str, Value]) -> None:
    if rating := [one or other for one, other in _RATING.findall(text)] or _SCORED.findall(text):
        parts["number:rating"] = _number(rating[-1])
    if first := _FIRST_NUMBER.match(text):
        parts["number:first"] = _number(first[1])
    if last := _LAST_NUMBER.search(text[-40:]):
        parts["number:last"] = _number(last[1])


def _add_prose(text: str, parts: dict[str, Value]) -> list[Value]:
    """Returns the phrases at its ends that stand apart from the rest, as a verdict would."""
    if _DIGIT.search(text):
        _add_numbers(text, parts)
    marked = []
    for end, place, near in (("first", 0, text[:200]), ("last", -1, text[-200:])):
        phrases = [one for one in _PAUSE.split(near) if WORD.search(one)]
        if not phrases:
            continue
        words = WORD.findall(phrases[place][:80] if place == 0 else phrases[place][-80:])
        parts[f"word:{end}"] = words[place].casefold()[:30]
        if len(words) <= _LONGEST_VALUE:
            parts[f"phrase:{end}"] = phrase = fold(phrases[place])
            # In "Safe, but wrong" and "Is it correct?", the word is only part of a sentence.
            after = near.partition(phrases[place])[2][:1] if place == 0 else near.rstrip()[-1:]
            if after not in (",", "?"):
                marked.append(phrase)
        elif words[place].isupper() and not {"not", "no"} & {word.casefold() for word in words}:
            marked.append(parts[f"word:{end}"])
    parts |= {f"contains:{word}": "true" for word in _CAPITALS.findall(text)[:8]}
    return marked


def _key(part: str) -> str:
    return part.partition(":")[2].rpartition(".")[2]


def _likelihood(item: tuple[str, Value]) -> int:
    words, value = set(key_words(_key(item[0]))), item[1]
    if isinstance(value, str) and value not in (*wording.YES, *wording.NO) and words & wording.DEFECT_KEYS:
        return 4
    if wording.meaning(value) or wording.meaning_of_flag(_key(item[0]), value):
        return 0
    if words & (wording.VERDICT_KEYS | wording.SCORE_KEYS):
        return 1
    if value in (*wording.YES, *wording.NO) or isinstance(value, float):
        return 2
    return 4 if str(value).endswith("…") else 3


def _score(parts: dict[str, Value], words: int) -> float | None:
    for part, value in parts.items():
        is_alone = part == "number:first" and words == 1
        if isinstance(value, float) and (is_alone or wording.SCORE_KEYS.intersection(key_words(_key(part)))):
            return value
    return None


def _look(keyed: dict[str, Value], marked: list[Value], score: float | None) -> str | None:
    looks = set(map(wording.look_of_word, marked))
    is_contradicted = False
    names_defects = any(wording.DEFECT_KEYS.intersection(key_words(_key(part))) for part in keyed)
    for part, value in keyed.items():
        if value in (*wording.YES, *wording.NO, EMPTY, NOT_EMPTY) and wording.tells_progress(_key(part)):
            looks.add(None if names_defects else PROGRESS)
            continue
        look = wording.meaning_of_flag(_key(part), value) or wording.look_of_word(value)
        is_contradicted |= look == UNCLEAR and not part.startswith("after:")
        looks |= {look, wording.look_of_key(_key(part))}
        if "verdict" in key_words(_key(part)):
            looks.add(look or UNCLEAR)
    plain = looks & {PASS, FAIL}
    # Beside a flag that could mean either, a pass is not plain.
    if len(plain) == 1 and not (is_contradicted and plain == {PASS}):
        return plain.pop()
    if score is not None:
        return SCORE
    others = (look for look in (SUBJECT, ROUTE, UNCLEAR, PROGRESS) if look in looks)
    return UNCLEAR if plain else next(others, None)


def _defects(named: dict[str, Any]) -> list[Defect]:
    """A list before a remark, and one that is named as such before the longest."""
    held = {
        part: value
        for part, value in named.items()
        if value
        and (isinstance(value, list) or (isinstance(value, str) and not wording.meaning(fold(value))))
        if "*" not in part and _key(part) != "messages"
    }

    def fitness(part: str) -> tuple[bool, bool, int]:
        is_named = bool(wording.DEFECT_KEYS.intersection(key_words(_key(part))))
        return is_named, isinstance(held[part], list), len(held[part])

    best = max(held, key=fitness, default=None)
    if best is None or (fitness(best) < (False, False, 12)):
        return []
    return as_defects(held[best])


def as_defects(value: Any) -> list[Defect]:
    members = value[:MOST_DEFECTS] if isinstance(value, list) else [value]
    return [one if isinstance(one, dict) else as_text(one)[:1000] for one in members if one]
