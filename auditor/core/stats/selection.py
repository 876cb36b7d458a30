"""Chooses the best panel and the best single judge, and compares them on items that had no say in the choice."""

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


class Selection(NamedTuple):
    # Both chosen on all the items. Among equals, the first columns win.
    panel: list[int]
    judge: int
    gain: Estimate


def select(
    answers: Codes, truth: Codes, size: int, clusters: Codes | None = None, folds: int = FOLDS
) -> Selection:
    fold = _deal(len(truth), clusters, folds)
    panels = [list(panel) for panel in combinations(range(answers.shape[1]), size)]
    telling = np.flatnonzero((answers != answers[:, :1]).any(axis=1))
    if len(telling) > (affordable := MAX_VOTES // (len(panels) * size)):
        telling = fixed_random().choice(telling, affordable, replace=False)
    sample, sample_truth, sample_fold = answers[telling], truth[telling], fold[telling]
    by_panel = np.array(
        [np.bincount(sample_fold, vote_credit(sample[:, panel], sample_truth), folds) for panel in panels]
    )
    by_judge = np.array([np.bincount(fold, column == truth, folds) for column in answers.T])

    gains = np.empty(len(truth))
    for held_out in range(folds):
        rows = fold == held_out
        panel, judge = (_best(np.delete(scores, held_out, axis=1)) for scores in (by_panel, by_judge))
        gains[rows] = vote_credit(answers[rows][:, panels[panel]], truth[rows])
        gains[rows] -= answers[rows, judge] == truth[rows]
    mean, margin = float(gains.mean()), SELECTION_NOISE * Z * _standard_error(gains, clusters)
    gain = estimate(mean, max(-1, mean - margin), min(1, mean + margin), len(gains))
    return Selection(panels[_best(by_panel)], _best(by_judge), gain)


def _deal(items: int, clusters: Codes | None, folds: int) -> Codes:
    """A trace stays in one fold, where there are enough of them."""
    if clusters is None or clusters.max() + 1 < MIN_CLUSTERS:
        return fixed_random().permutation(items) % folds
    return (fixed_random().permutation(int(clusters.max()) + 1) % folds)[clusters]


def _best(scores: Floats | Codes) -> int:
    # Thirds of a point add up inexactly, which must not break a tie.
    return int(scores.sum(axis=1).round(6).argmax())


def _standard_error(values: Floats, clusters: Codes | None) -> float:
    variance = float(values.var(ddof=1)) * len(values)
    if clusters is not None and clusters.max() > 0:
        sums = np.bincount(clusters, values - values.mean())
        variance = max(variance, float(sums.var(ddof=1)) * len(sums))
    return float(np.sqrt(variance)) / len(values)
