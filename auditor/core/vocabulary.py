"""Reads a point's verdicts and labels in one vocabulary, so that they can be compared."""

import math
from collections.abc import Iterable

from auditor.core.events import Verdict

PASS, FAIL = "pass", "fail"

_YES = ("pass", "passed", "true", "yes", "accept", "accepted", "correct")
_NO = ("fail", "failed", "false", "no", "reject", "rejected", "incorrect")
_WORDS = dict.fromkeys(_YES, PASS) | dict.fromkeys(_NO, FAIL)


def fold(word: str) -> str:
    """Trim and fold case, and spell `1`, `1.0` and `01` alike."""
    word = word.strip().casefold()
    number = _number(word)
    if number is None:
        return word
    return str(int(number)) if number.is_integer() and abs(number) < 1e15 else repr(number)


def _number(word: str) -> float | None:
    try:
        number = float(word)
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in word and abs(number) < 1e15 else None


class Vocabulary:
    """Built from every verdict and truth at a point, because `1` or `C` means pass only among its kind."""

    def __init__(
        self, words: Iterable[str], passing: Iterable[str] = (), threshold: float | None = None
    ) -> None:
        folded = {word: fold(word) for word in set(words)}
        used = set(folded.values())
        self._threshold = threshold
        self._passing = {_WORDS.get(fold(word), fold(word)) for word in passing}
        self._yes_no = dict(_WORDS)
        if {word for word in used if _number(word) is not None} <= {"0", "1"}:
            self._yes_no |= {"1": PASS, "0": FAIL}
        if {word for word in used if len(word) == 1 and word.isalpha()} <= {"c", "i"}:
            self._yes_no |= {"c": PASS, "i": FAIL}
        self._meanings = {word: self._meaning(plain) for word, plain in folded.items()}

    def _meaning(self, word: str) -> str | None:
        if not word:
            return None
        if word in self._passing:
            return PASS
        if word in _WORDS:
            return _WORDS[word]
        number = _number(word)
        if self._threshold is not None and number is not None:
            return PASS if number >= self._threshold else FAIL
        return FAIL if self._passing else self._yes_no.get(word, word)

    def read(self, word: str) -> str | None:
        return self._meanings[word] if word in self._meanings else self._meaning(fold(word))

    def answer(self, verdict: Verdict) -> str | None:
        """`pass`, `fail` or a class. None when the judge erred, said nothing, or gave a bare score."""
        if verdict.error is not None:
            return None
        if verdict.verdict is not None:
            return self._meanings.get(verdict.verdict) or self.read(verdict.verdict)
        if verdict.score is not None and self._threshold is not None:
            return PASS if verdict.score >= self._threshold else FAIL
        return None


def is_blank(verdict: Verdict) -> bool:
    """The call was traced but neither an answer nor an error was, as with a span that records no output."""
    return verdict.error is None and verdict.unread is None and is_missing(verdict)


def is_missing(verdict: Verdict) -> bool:
    return verdict.error is not None or (
        verdict.verdict is None and verdict.score is None and not verdict.scores
    )
