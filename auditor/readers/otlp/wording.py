"""The few words whose meaning is plain without watching what the application does."""

import re
import unicodedata
from functools import lru_cache

from auditor.core.vocabulary import FAIL, PASS

# What an output looks like when it is not plainly a pass or a fail: a verdict of unknown polarity, a score,
# a choice of where to go next, what a conversation is about, or how much of a task is left.
UNCLEAR, SCORE, ROUTE, SUBJECT, PROGRESS = "unclear", "score", "route", "subject", "progress"
EMPTY, NOT_EMPTY = "empty", "not empty"

_PASSING = (
    "pass passed passes accept accepted acceptable approve approved correct valid ok okay lgtm compliant safe "
    "factual faithful grounded supported relevant satisfactory sufficient accurate allowed ✅"
)
_FAILING = (
    "fail failed fails reject rejected unacceptable incorrect invalid violation noncompliant unsafe unfaithful "
    "ungrounded unsupported irrelevant unsatisfactory insufficient inaccurate hallucinated revise redo retry "
    "blocked ❌"
)
_MEANINGS = {
    **dict.fromkeys(_PASSING.split(), PASS),
    **dict.fromkeys(_FAILING.split(), FAIL),
    **{f"{no} {word}": FAIL for no in ("not", "non") for word in _PASSING.split()},
    **{f"needs {what}": FAIL for what in ("work", "improvement", "revision", "changes", "fix", "rework")},
}
YES, NO = ("true", "yes"), ("false", "no")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_FAULTS = _set(
    "error errors issue issues problem problems violation violations defects hallucination hallucinations "
    "toxic toxicity harmful flagged"
)
VERDICT_KEYS = _set(
    "verdict grade decision result evaluation judgement judgment assessment outcome status final"
)
SCORE_KEYS = _set("score rating grade quality")
DEFECT_KEYS = _FAULTS | _set(
    "feedback critique suggestions missing fixes complaint findings reason reasons comment reasoning explanation"
)
_ROUTE_KEYS = _set("next route goto destination agent worker action tool thought step node")
_ROUTE_WORDS = _set("finish terminate stop end continue tools")
_SUBJECT_KEYS = _set("intent category topic sentiment language")
_SUBJECT_WORDS = _set("bye goodbye farewell")
_PROGRESS_KEYS = _set("steps plan tasks more page pages cursor conversation chat")
_PROGRESS_FILLERS = _set("has is remaining next end ended over done finished")
_PARTIES = _set("user customer persona caller simulator planner replanner replan")
_PARTY_FILLERS = _set("simulated simulate sim fake synthetic agent proxy turn step node llm bot")

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Letters with their marks in any script, or one symbol such as a tick.
WORD = re.compile(
    r"[^\W_]++(?:[^\W_]++|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e])*+|[\u2600-\u27bf\U0001f300-\U0001faff]"
)


def words_of(text: str) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFKC", text).casefold())


@lru_cache(maxsize=4096)
def key_words(key: str) -> tuple[str, ...]:
    return tuple(words_of(_CAMEL.sub(" ", key)))


def look_of_word(value: object) -> str | None:
    if value in _ROUTE_WORDS or value in _SUBJECT_WORDS:
        return ROUTE if value in _ROUTE_WORDS else SUBJECT
    return meaning(value) or (UNCLEAR if value in YES or value in NO else None)


def look_of_key(key: str) -> str | None:
    words = key_words(key)
    if words and _ROUTE_KEYS.issuperset(words):
        return ROUTE
    return SUBJECT if words and words[-1] in _SUBJECT_KEYS and words[0] not in ("on", "off", "is") else None


def tells_progress(key: str) -> bool:
    """As `steps` and `has_more` do."""
    return _says_only(key, _PROGRESS_KEYS, _PROGRESS_FILLERS)


def names_a_party(name: str) -> bool:
    """A simulated user or a planner decides when a run ends, but not whether the work was good."""
    return _says_only(name, _PARTIES, _PARTY_FILLERS)


def _says_only(name: str, meant: frozenset[str], fillers: frozenset[str]) -> bool:
    words = set(key_words(name)) - fillers
    return bool(words) and words <= meant


def meaning(value: object) -> str | None:
    return _MEANINGS.get(value) if isinstance(value, str) else None


def meaning_of_flag(key: str, value: object) -> str | None:
    """`approved: true` passes and `has_errors: true` fails. Most other flags could mean either."""
    if value not in (*YES, *NO):
        return None
    words = [word for word in key_words(key) if word not in ("is", "has", "was", "contains")]
    when_true = FAIL if len(words) == 1 and words[0] in _FAULTS else meaning(" ".join(words))
    if when_true is None or value in YES:
        return when_true
    return PASS if when_true == FAIL else FAIL
