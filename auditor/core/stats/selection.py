"""Chooses among sets of judges, and measures the choice on items that had no say in it."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from auditor.core.estimates import Estimate, Z, estimate
from auditor.core.stats.outcomes import Codes, Floats
from auditor.core.stats.resampling import MIN_CLUSTERS, fixed_random
from auditor.core.stats.voting import vote_credit

FOLDS = 5
# An empirical allowance for the noise of choosing, which the spread of the held-out items leaves out.
SELECTION_NOISE = 1.5
# Past this many votes to count, panels are ranked on a sample. The gain is still measured on every item.
MAX_VOTES = 50_000_000

# How right some judges' answers are together, from 0 to 1 for each item.
Credit = Callable[[Codes, Codes], Floats]


class Choice(NamedTuple):
    # Chosen on all the items. Among equals, the first wins.
    panel: list[int]
    # For each fold, the panel that the other folds chose.
    by_fold: list[list[int]]


class Folds:
    """Labelled items, dealt into folds. `weights` have a mean of 1."""

    def __init__(
        self,
        answers: Codes,
        truth: Codes,
        clusters: Codes | None = None,
        weights: Floats | None = None,
        folds: int = FOLDS,
    ) -> None:
        self.answers, self.truth, self.clusters = answers, truth, clusters
        self.weights = np.ones(len(truth)) if weights is None else weights
        self._count, self._fold = folds, _deal(len(truth), clusters, folds)
        # Where the judges agree, every panel does as well as any other.
        self._telling = np.flatnonzero((answers != answers[:, :1]).any(axis=1))

    def choose(self, panels: Sequence[list[int]], credit: Credit) -> Choice:
        rows = self._telling
        if len(rows) > (affordable := MAX_VOTES // sum(map(len, panels))):
            rows = fixed_random().choice(rows, affordable, replace=False)
        answers, truth = np.asfortranarray(self.answers[rows]), self.truth[rows]
        fold, weights = self._fold[rows], self.weights[rows]
        scores = np.array(
            [np.bincount(fold, weights * credit(answers[:, panel], truth), self._count) for panel in panels]
        )
        by_fold = [panels[_best(np.delete(scores, held_out, axis=1))] for held_out in range(self._count)]
        return Choice(panels[_best(scores)], by_fold)

    def held_out(self, choice: Choice, credit: Credit) -> Floats:
        earned = np.empty(len(self.truth))
        for held_out, panel in enumerate(choice.by_fold):
            rows = np.flatnonzero(self._fold == held_out)
            earned[rows] = credit(self.answers[:, panel][rows], self.truth[rows])
        return earned

    def mean(self, values: Floats) -> float:
        return float((self.weights * values).mean())

    def gain(self, gains: Floats, unseen: int = 0) -> Estimate:
        """`unseen` allows for so many more items that differ, which a small sample may have missed."""
        mean = self.mean(gains)
        error = standard_error(self.weights * (gains - mean), self.clusters, unseen * self.weights.max() ** 2)
        margin = SELECTION_NOISE * Z * error
        return estimate(mean, max(-1, mean - margin), min(1, mean + margin), len(gains))


class Selection(NamedTuple):
    panel: list[int]
    judge: int
    gain: Estimate
    # The best judge's held-out accuracy, to which the gain adds.
    baseline: float


def select(
    answers: Codes, truth: Codes, size: int, clusters: Codes | None = None, folds: int = FOLDS
) -> Selection:
    """The most accurate vote of `size` judges, against the most accurate judge."""
    items, columns = Folds(answers, truth, clusters, folds=folds), range(answers.shape[1])
    panel = items.choose([list(panel) for panel in combinations(columns, size)], vote_credit)
    judge = items.choose([[column] for column in columns], vote_credit)
    alone = items.held_out(judge, vote_credit)
    gain = items.gain(items.held_out(panel, vote_credit) - alone)
    return Selection(panel.panel, judge.panel[0], gain, items.mean(alone))


def standard_error(residuals: Floats, clusters: Codes | None, padding: float = 0) -> float:
    """Of a mean. `padding` is added to the sum of squares."""
    variance = float(residuals.var(ddof=1)) * len(residuals)
    if clusters is not None and clusters.max() > 0:
        sums = np.bincount(clusters, residuals)
        variance = max(variance, float(sums.var(ddof=1)) * len(sums))
    return float(np.sqrt(variance + padding)) / len(residuals)


def _deal(items: int, clusters: Codes | None, folds: int) -> Codes:
    """A trace stays in one fold, where there are enough of them."""
    if clusters is None or clusters.max() + 1 < MIN_CLUSTERS:
        return fixed_random().permutation(items) % folds
    return (fixed_random().permutation(int(clusters.max()) + 1) % folds)[clusters]


def _best(scores: Floats | Codes) -> int:
    # Thirds of a point add up inexactly, which must not break a tie.
    return int(scores.sum(axis=1).round(6).argmax())
