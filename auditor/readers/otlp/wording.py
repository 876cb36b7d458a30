"""The few words whose meaning is plain without watching what the application does."""

import re
import unicodedata

from auditor.core.vocabulary import FAIL, PASS

# What an output looks like when it is not plainly a pass or a fail: a verdict of unknown polarity, a score,
# or a choice of where to go next.
UNCLEAR, SCORE, ROUTE = "unclear", "score", "route"
EMPTY, NOT_EMPTY = "empty", "not empty"

_PASSING = (
    "pass passed passes accept accepted acceptable approve approved correct valid ok okay lgtm compliant safe "
    "factual faithful grounded supported relevant satisfactory sufficient accurate ✅"
)
_FAILING = (
    "fail failed fails reject rejected unacceptable incorrect invalid violation noncompliant unsafe unfaithful "
    "ungrounded unsupported irrelevant unsatisfactory insufficient inaccurate hallucinated revise redo retry ❌"
)
_MEANINGS = {
    **dict.fromkeys(_PASSING.split(), PASS),
    **dict.fromkeys(_FAILING.split(), FAIL),
    **{f"{no} {word}": FAIL for no in ("not", "non") for word in _PASSING.split()},
    **{f"needs {what}": FAIL for what in ("work", "improvement", "revision", "changes", "fix", "rework")},
}
_FAULTS = frozenset(
    "error errors issue issues problem problems violation violations defects hallucination hallucinations "
    "toxic toxicity harmful flagged".split()
)
YES, NO = ("true", "yes"), ("false", "no")

VERDICT_KEYS = frozenset(
    "verdict grade decision result evaluation judgement judgment assessment outcome status final".split()
)
SCORE_KEYS = frozenset("score rating grade quality".split())
DEFECT_KEYS = _FAULTS | frozenset(
    "feedback critique suggestions missing fixes complaint findings reason reasons comment".split()
)
ROUTE_KEYS = frozenset(
    "next route intent category topic destination agent worker action tool thought sentiment".split()
)
ROUTE_WORDS = frozenset("finish terminate stop end continue tools bye goodbye".split())

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Letters with their marks in any script, or one symbol such as a tick.
WORD = re.compile(
    r"[^\W_](?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e])*|[\u2600-\u27bf\U0001f300-\U0001faff]"
)


def words_of(text: str) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def key_words(key: str) -> list[str]:
    return words_of(_CAMEL.sub(" ", key))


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
