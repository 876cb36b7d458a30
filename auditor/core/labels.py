"""The labels that stand at a point, those that contradict each other, and the judges that they cannot measure."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from auditor.core.clock import SECOND
from auditor.core.events import Label, Verdict
from auditor.core.vocabulary import is_rare
from auditor.core.words import FAIL, PASS, number

ItemKey = tuple[str, int]
# Fewer labels than this may miss a judge's words by chance.
MIN_LABELS = 5


class Truth(NamedTuple):
    value: str
    sampling: str | None


def is_withdrawn(event: Label | Verdict) -> bool:
    return isinstance(event, Label) and bool(event.withdrawn)


def _at_once(earlier: Label | Verdict, later: Label | Verdict) -> bool:
    """Without times, a correction is told from a contradiction by arriving in a later file or request."""
    if earlier.time is None and later.time is None:
        return abs(later.received - earlier.received) < SECOND
    return earlier.time == later.time


class Labels:
    """By question, and then by item and attempt. Add them in order."""

    def __init__(self) -> None:
        self.truths: dict[str, dict[ItemKey, Truth]] = defaultdict(dict)
        # The items that were last given different truths at the same time, with two of those.
        self.conflicts: dict[tuple[str, ItemKey], tuple[str, str]] = {}
        self._given_by: dict[str, dict[ItemKey, Label | Verdict]] = defaultdict(dict)

    def add(self, question: str, key: ItemKey, value: str, event: Label | Verdict) -> None:
        truths, given_by = self.truths[question], self._given_by[question]
        if key in truths:
            if is_withdrawn(event) or not _at_once(given_by[key], event):
                self.conflicts.pop((question, key), None)
            elif truths[key].value != value:
                self.conflicts[question, key] = truths[key].value, value
        truths[key] = Truth(value, event.sampling if isinstance(event, Label) else None)
        given_by[key] = event
        if is_withdrawn(event):
            del truths[key]


class Mismatch(NamedTuple):
    """A judge's words and those of its labels, the commonest first."""

    said: list[str]
    labelled: list[str]
    labels: int


def mismatch(said: Mapping[str, int], labelled: Counter[str]) -> Mismatch | None:
    """A judge that always gives one answer and is always wrong still speaks the labels' language."""
    answers, labels = sum(said.values()), labelled.total()
    if not answers or not labels:
        return None
    votes, marks = (side.get(PASS, 0) + side.get(FAIL, 0) for side in (said, labelled))
    if is_rare(answers - votes, answers):
        matches = 2 * marks >= labels
    elif is_rare(labels - marks, labels):
        matches = 2 * votes >= answers
    else:
        shared = said.keys() & labelled.keys()
        matches = (
            not is_rare(sum(labelled[word] for word in shared), labels)
            or not is_rare(sum(said[word] for word in shared), answers)
            or (labels < MIN_LABELS and all(map(_is_grade, (*said, *labelled))))
        )
    return None if matches else Mismatch(_commonest(said), _commonest(labelled), labels)


def _is_grade(word: str) -> bool:
    return len(word) == 1 or number(word) is not None


def _commonest(counts: Mapping[str, int]) -> list[str]:
    return sorted(counts, key=lambda word: (-counts[word], word))
