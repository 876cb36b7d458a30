"""Reads a point's verdicts and labels in one vocabulary, so that they can be compared."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import msgspec
from msgspec.structs import replace

from auditor.core.config import PointConfig
from auditor.core.events import BAD_SCORES, Verdict
from auditor.core.words import FAIL, MAYBE_NO_ANSWER, PASS, YES_NO, fold, is_no_answer, number, spelling

__all__ = ["FAIL", "PASS", "STRAY", "Usage", "Vocabulary", "is_blank", "is_missing", "is_rare"]

# Why a verdict is unread, when it is a rare number among 1 and 0 or a rare letter among C and I.
STRAY = "stray"
# The words of each side that are kept for pages, which see only one trace.
MOST_KEPT, LONGEST_KEPT = 300, 200
# Fewer labels than this cannot show that they are free text.
_MIN_TEXTS = 10

# Beside one of its companions, a word that could mean "no answer" is a class.
_COMPANIONS = {
    "none": {"low", "mild", "minor", "moderate", "medium", "high", "major", "severe", "partial", "some"},
    "invalid": {"valid"},
    "error": {"no error", "warning"},
    "unknown": {"known"},
    "missing": {"present"},
}


def is_rare(count: int, total: int) -> bool:
    return count <= max(total // 10, total >= 5)


class Usage(msgspec.Struct, frozen=True):
    """How often the judges and the labels of a point use each word."""

    said: dict[str, int] = {}
    labelled: dict[str, int] = {}

    def commonest(self) -> "Usage":
        return Usage(*(_commonest(side) for side in (self.said, self.labelled)))


def _commonest(side: Mapping[str, int]) -> dict[str, int]:
    short = Counter({word: count for word, count in side.items() if len(word) <= LONGEST_KEPT})
    return dict(short.most_common(MOST_KEPT))


def _folded(side: Mapping[str, int], folds: Mapping[str, str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for word, count in side.items():
        counts[folds[word]] += count
    return counts


def _is_number(word: str) -> bool:
    return number(word) is not None


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isascii() and word.isalpha()


class Vocabulary:
    """Built from every verdict and truth at a point, because `1` or `C` means pass only among its kind."""

    def __init__(self, usage: Usage, declared: PointConfig | None = None) -> None:
        declared = declared or PointConfig()
        self.usage = usage
        self._threshold = declared.threshold
        self._passing = {YES_NO.get(word, word) for word in map(fold, declared.passing)}
        self._missing = set(map(fold, declared.missing))
        self._missing_scores = set(map(number, self._missing)) - {None}
        self._yes_no = _declared_answers(declared) | YES_NO
        self._stray_kinds: list[Callable[[str], bool]] = []

        folds = {word: fold(word) for word in (*usage.said, *usage.labelled)}
        said, labelled = _folded(usage.said, folds), _folded(usage.labelled, folds)
        self._classes = self._doubtful_classes(said, labelled)
        self._said, self._labelled = (
            Counter({word: count for word, count in side.items() if not self._is_no_answer(word)})
            for side in (said, labelled)
        )
        if not self._passing:
            self._adopt({"c": PASS, "i": FAIL}, _is_letter)
            if self._threshold is None:
                self._adopt({"1": PASS, "0": FAIL}, _is_number)
        self._texts = self._free_text()
        uses = Counter(usage.said) + Counter(usage.labelled)
        # A class goes by its commonest spelling.
        self._names = {folds[word]: spelling(word) for word in sorted(uses, key=lambda one: (uses[one], one))}
        self._meanings = {word: self._meaning(folded) for word, folded in folds.items()}

    @classmethod
    def of(cls, words: Iterable[str], declared: PointConfig | None = None) -> "Vocabulary":
        return cls(Usage(Counter(words)), declared)

    def _doubtful_classes(self, said: Counter[str], labelled: Counter[str]) -> set[str]:
        """`none` or `error` is a class beside its like, or where people give it as one among other classes."""
        used = said + labelled
        among_classes = any(
            not (word in YES_NO or word in MAYBE_NO_ANSWER or _is_number(word) or _is_letter(word))
            and not is_no_answer(word)
            and not is_rare(count, labelled.total())
            for word, count in labelled.items()
        )
        return {
            word
            for word, companions in _COMPANIONS.items()
            if (among_classes and labelled[word] > 1)
            or not is_rare(sum(used[one] for one in companions), used.total())
        }

    def _is_no_answer(self, word: str) -> bool:
        if word in self._missing:
            return True
        if word in self._passing or word in self._yes_no or word in self._classes:
            return False
        return not word or word in MAYBE_NO_ANSWER or is_no_answer(word)

    def _adopt(self, pair: dict[str, str], is_kind: Callable[[str], bool]) -> None:
        """The pair means pass and fail, unless other words of its kind are common enough to make a scale."""
        sides = self._said, self._labelled
        used = self._said + self._labelled
        others = [word for word in used if is_kind(word) and word not in pair]
        odd = [sum(side[word] for word in others) for side in sides]
        if (
            4 * sum(odd) > sum(used[word] for word in (*pair, *YES_NO))
            or any(n > 1 and not is_rare(n, side.total()) for n, side in zip(odd, sides, strict=True))
            or any(self._is_shared(word) and word.isalnum() for word in others)
        ):
            return
        self._yes_no = pair | self._yes_no
        if any(used[word] for word in (*pair, *YES_NO)):
            self._stray_kinds.append(is_kind)

    def _is_shared(self, word: str) -> bool:
        """Judges and people who both use a word again and again mean it, however rare it is."""
        return min(self._said[word], self._labelled[word]) > 1 and not word.startswith("-")

    def _free_text(self) -> set[str]:
        """Labels that hardly repeat are reference answers or remarks, which `pass` must not make fails."""
        own = {word for word in self._labelled if word not in self._said and not _is_number(word)}
        return own if len(own) >= _MIN_TEXTS and 4 * len(own) > self._labelled.total() else set()

    def _is_stray(self, word: str) -> bool:
        return (
            word not in self._yes_no
            and any(is_kind(word) for is_kind in self._stray_kinds)
            and not self._is_shared(word)
        )

    def _meaning(self, word: str) -> str | None:
        if self._is_no_answer(word) or self._is_stray(word):
            return None
        if word in self._passing:
            return PASS
        if word in self._yes_no:
            return self._yes_no[word]
        if self._threshold is not None and (found := number(word)) is not None:
            return PASS if found >= self._threshold else FAIL
        return FAIL if self._passing and word not in self._texts else self._names.get(word, word)

    def read(self, word: str) -> str | None:
        """`pass`, `fail` or a class. None for a word that gives no answer."""
        return self._meanings[word] if word in self._meanings else self._meaning(fold(word))

    def is_stray(self, word: str) -> bool:
        return not self._is_no_answer(folded := fold(word)) and self._is_stray(folded)

    def answer(self, verdict: Verdict) -> str | None:
        """`pass`, `fail` or a class. None when the judge erred, said nothing, or gave a bare score."""
        if verdict.error is not None:
            return None
        if verdict.verdict is not None:
            return self._meanings.get(verdict.verdict) or self.read(verdict.verdict)
        if verdict.score is None or self._threshold is None or verdict.score in self._missing_scores:
            return None
        return PASS if verdict.score >= self._threshold else FAIL

    def settle(self, verdict: Verdict) -> Verdict:
        """The verdict as every analysis takes it: a copy, where what it says amounts to no answer."""
        word = verdict.verdict
        if verdict.error is not None:
            if word is None or verdict.error not in BAD_SCORES:
                return verdict
            # Earlier releases stored a good verdict with a bad score as an error.
            verdict = replace(verdict, error=None, bad_score=verdict.error)
        if word is not None and self.read(word) is None:
            if self.is_stray(word):
                return replace(verdict, verdict=None, score=None, scores=None, unread=STRAY)
            return replace(verdict, error=f"answered “{word}”")
        return self._without_missing_scores(verdict) if self._missing_scores else verdict

    def _without_missing_scores(self, verdict: Verdict) -> Verdict:
        scores = verdict.scores or {}
        if verdict.score not in self._missing_scores and self._missing_scores.isdisjoint(scores.values()):
            return verdict
        kept = replace(
            verdict,
            score=None if verdict.score in self._missing_scores else verdict.score,
            scores={name: one for name, one in scores.items() if one not in self._missing_scores} or None,
        )
        return replace(kept, error="its score is declared as missing") if is_missing(kept) else kept


def _declared_answers(declared: PointConfig) -> dict[str, str]:
    """People label in a judge's own words, though its verdicts arrive as pass and fail."""
    meanings: dict[str, set[str]] = {}
    for component in declared.components.values():
        for condition in component.answer.conditions if component.answer else ():
            for words, meaning in (condition.passing, PASS), (condition.failing, FAIL):
                for word in map(fold, words):
                    meanings.setdefault(word, set()).add(meaning)
    return {word: min(found) for word, found in meanings.items() if len(found) == 1 and not _is_number(word)}


def is_blank(verdict: Verdict) -> bool:
    """The call was traced but neither an answer nor an error was, as with a span that records no output."""
    return verdict.error is None and verdict.unread is None and is_missing(verdict)


def is_missing(verdict: Verdict) -> bool:
    return verdict.error is not None or (
        verdict.verdict is None and verdict.score is None and not verdict.scores
    )
