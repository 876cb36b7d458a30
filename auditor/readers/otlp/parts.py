"""Reads a verdict from the parts of an output, also where a project hashes or drops text."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import regex

from auditor.core.answers import NOT_UNDERSTOOD, Answer, Condition
from auditor.core.defects import fingerprint
from auditor.core.events import Defect
from auditor.core.prose import listed
from auditor.core.vocabulary import FAIL, PASS
from auditor.readers.otlp import wording
from auditor.readers.otlp.outputs import Output, Value, as_defects, fold, json_in, tags_of

# An output's other parts are too unlikely to hold a verdict to be learned from, or kept under a veil.
LIKELY_PARTS = 40
# A pattern that backtracks must not hold up a worker.
_PATTERN_SECONDS = 0.1
_CODE = "~"
_BARE = frozenset(("true", "false", "raised", wording.EMPTY, wording.NOT_EMPTY))
_NAMED_BY_THE_OUTPUT = ("path", "tag", "after", "contains", "pattern", "returned")
_DESCRIPTIONS = {
    "path": "the field {}",
    "tool": "the tool that it calls",
    "tag": "the tag <{}>",
    "after": "what follows “{}:”",
    "word": "the {} word",
    "phrase": "the {} phrase",
    "number": "the {} number",
    "contains": "“contains {}”",
    "pattern": "the match of {}",
    "returned": "the returned {}",
    "evaluation": "its evaluation's {}",
}
_WHOLES = {"path:.": "the whole output", "returned:.": "what the step returns", "number:rating": "the rating"}


class Read(NamedTuple):
    verdict: str | None
    score: float | None
    unread: str | None
    defects: list[Defect]


def read_output(output: Output, answer: Answer) -> Read:
    if output.broken:
        return Read(None, None, output.broken, [])
    found = [value_of(output, condition.part) for condition in answer.conditions]
    results = set(map(meets, found, answer.conditions))
    score = next((value for value in found if isinstance(value, float)), output.score)
    if False in results:
        return Read(FAIL, score, None, _defects(output, answer.defects))
    if results == {True}:
        return Read(PASS, score, None, [])
    is_bare_score = all(isinstance(value, float) for value in found) and not any(
        map(_decides, answer.conditions)
    )
    return Read(None, score, None, []) if is_bare_score else Read(None, None, NOT_UNDERSTOOD, [])


def _decides(condition: Condition) -> bool:
    return condition != Condition(condition.part)


def meets(value: Value | None, condition: Condition) -> bool | None:
    """None when the value says neither."""
    if value is None:
        return None
    if condition.threshold is not None or condition.at_most is not None:
        return _is_within(value, condition) if isinstance(value, float) else None
    if value in _spellings(condition.passing):
        return True
    if value in _spellings(condition.failing):
        return False
    if bool(condition.passing) != bool(condition.failing):
        return bool(condition.failing)
    key = condition.part.partition(":")[2].rpartition(".")[2]
    plain = wording.meaning(value) or wording.meaning_of_flag(key, value)
    if plain is None and not _decides(condition) and value in (*wording.YES, *wording.NO):
        return value in wording.YES
    return plain and plain == PASS  # type: ignore[return-value]


def _is_within(number: float, condition: Condition) -> bool | None:
    lowest, highest, nearest = condition.threshold, condition.at_most, condition.nearest_fail
    if lowest is not None and number < lowest:
        return None if nearest is not None and number > nearest else False
    if highest is not None and number > highest:
        return None if nearest is not None and number < nearest else False
    return True


@lru_cache(maxsize=1024)
def _spellings(given: tuple[str, ...]) -> frozenset[Value]:
    """As typed, as folded and as veiled."""
    folded = {value if value.startswith(_CODE) or value.endswith("…") else fold(value) for value in given}
    return frozenset((*given, *folded, *map(_veiled_value, folded)))


def value_of(output: Output, part: str) -> Value | None:
    kind, _, which = part.partition(":")
    if part in output.parts:
        return output.parts[part]
    if kind in ("tag", "after"):
        part = part.casefold()
    found = output.parts.get(_veiled_name(part) if output.veiled else part)
    if found is None and kind == "contains":
        return fold(
            not output.veiled and bool(regex.search(rf"\b{regex.escape(which)}\b", output.text or ""))
        )
    if found is None and kind in ("pattern", "path") and (raw := _raw(output, part)) is not None:
        return fold(raw)
    return found


def _raw(output: Output, part: str) -> Any:
    """A part as the output has it, for one that was not split off beforehand."""
    kind, _, which = part.partition(":")
    text = output.text or ""
    if kind == "tag":
        return tags_of(text).get(which.casefold())
    if kind in ("path", "returned"):
        data = json_in(text)
        data = data.get(output.tools[-1], data) if output.tools and isinstance(data, dict) else data
        for key in which.split("."):
            if isinstance(data, list) and key.isdecimal() and len(key) < 9:
                data = data[int(key)] if int(key) < len(data) else None
            else:
                data = data.get(key) if isinstance(data, dict) else None
        return data
    pattern = {"pattern": which, "after": rf"(?i){regex.escape(which)}\W*:(.+)"}.get(kind)
    try:
        match = regex.search(pattern, text, timeout=_PATTERN_SECONDS) if pattern and text else None
    except (TimeoutError, regex.error):
        return None
    return match and match[1 if match.re.groups else 0]


def _defects(output: Output, part: str | None) -> list[Defect]:
    return output.defects if part is None or output.veiled else as_defects(_raw(output, part))


def veiled(output: Output, answers: Iterable[Answer]) -> Output:
    """Enough to tell equal values from different ones. A word's code is one of 4,096, so it cannot be undone."""
    parts = dict(list(output.parts.items())[:LIKELY_PARTS])
    defects = output.defects
    for answer in answers:
        asked = {
            one.part: value for one in answer.conditions if (value := value_of(output, one.part)) is not None
        }
        parts |= {
            part.casefold() if part.startswith(("tag", "after")) else part: asked[part] for part in asked
        }
        defects = (asked and _defects(output, answer.defects)) or defects
    return Output(
        parts={_veiled_name(part): _veiled_value(value) for part, value in parts.items()},
        defects=list(map(veiled_defect, defects)),
        broken=output.broken,
        looks=output.looks,
        score=output.score if output.score is not None and _is_grade(output.score) else None,
        words=min(output.words, 20),
        tools=output.tools,
        veiled=True,
    )


def veiled_defect(defect: Defect) -> Defect:
    return {"fingerprint": _digest(fingerprint(defect), 6)}


def _digest(text: str, digits: int) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:digits]


def _is_grade(number: float) -> bool:
    return abs(number) <= 100


def _veiled_name(part: str) -> str:
    kind, _, which = part.partition(":")
    is_open = kind not in _NAMED_BY_THE_OUTPUT or which == "."
    return part if is_open else f"{kind}:{_CODE}{_digest(which, 4)}"


def _veiled_value(value: Value) -> Value:
    if isinstance(value, float) and _is_grade(value):
        return round(value, 3)
    return value if value in _BARE else _CODE + _digest(str(value), 3)


def describe_part(part: str) -> str:
    kind, _, which = part.partition(":")
    return _WHOLES.get(part) or _DESCRIPTIONS.get(kind, "{}").format(which)


def describe_answer(answer: Answer) -> str:
    return "passes when " + " and ".join(
        f"{describe_part(condition.part)} {_describe(condition)}" for condition in answer.conditions
    )


def _describe(condition: Condition) -> str:
    limits = {"at least": condition.threshold, "at most": condition.at_most}
    if bounds := [f"{word} {limit:g}" for word, limit in limits.items() if limit is not None]:
        return f"is {' and '.join(bounds)}"
    if condition.passing:
        return f"is {' or '.join(condition.passing)}"
    return f"is other than {listed(condition.failing)}" if condition.failing else "says so"
