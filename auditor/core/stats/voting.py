"""Plurality voting, by a whole panel and by its sub-panels. Every judge must have answered every item."""

from itertools import combinations
from math import comb

import numpy as np

from auditor.core.stats.outcomes import Codes, Floats
from auditor.core.stats.resampling import fixed_random

# Sub-panels of one size are sampled when there are more votes than this to count.
MAX_VOTES = 2_000_000
MAX_SAMPLED_SIZES = 16


def running_tallies(ordered: Codes) -> Codes:
    """For rows that are sorted: how often each answer has occurred in its row so far, itself included."""
    tallies = np.ones(ordered.shape, dtype=np.int16, order="F")
    for column in range(1, ordered.shape[1]):
        tallies[:, column] += tallies[:, column - 1] * (ordered[:, column] == ordered[:, column - 1])
    return tallies


def leaders(answers: Codes) -> tuple[Codes, Codes]:
    """For each item, the most votes that any answer has, and how many answers have them."""
    tallies = running_tallies(np.sort(answers, axis=1))
    most = tallies.max(axis=1)
    return most, (tallies == most[:, None]).sum(axis=1)


def vote_credit(answers: Codes, truth: Codes) -> Floats:
    """1 where the truth wins, and 1/m where it is one of m answers that tie."""
    right = (answers == truth[:, None]).sum(axis=1)
    credit: Floats = (2 * right > answers.shape[1]).astype(np.float64)
    contested = np.flatnonzero((right > 0) & (credit == 0))
    most, tied = leaders(answers[contested])
    credit[contested] = (right[contested] == most) / tied
    return credit


def size_curve(answers: Codes, truth: Codes) -> dict[int, float]:
    """The mean accuracy of the sub-panels of each odd size."""
    judges = answers.shape[1]
    sizes = list(range(1, judges + 1, 2))
    wrong = answers != truth[:, None]
    one_wrong_answer = np.where(wrong, answers, -1).max(axis=1, keepdims=True)
    if not (wrong & (answers != one_wrong_answer)).any():
        shares = np.bincount(wrong.sum(axis=1)) / len(truth)
        return {
            size: float(shares @ [_outvoted(judges, count, size) for count in range(len(shares))])
            for size in sizes
        }
    places = np.geomspace(1, len(sizes), MAX_SAMPLED_SIZES).round().astype(int) - 1
    if len(sizes) > MAX_SAMPLED_SIZES:
        sizes = [sizes[place] for place in np.unique(places)]
    return {size: _mean_credit(answers, truth, size) for size in sizes}


def _outvoted(judges: int, wrong: int, size: int) -> float:
    """The chance that a sub-panel seats only a minority of wrong judges: a hypergeometric tail."""
    ways = sum(comb(wrong, seated) * comb(judges - wrong, size - seated) for seated in range(size // 2 + 1))
    return ways / comb(judges, size)


def _mean_credit(answers: Codes, truth: Codes, size: int) -> float:
    items, judges = answers.shape
    if size in (1, judges) or comb(judges, size) * items * size <= MAX_VOTES:
        panels = combinations(range(judges), size)
        return float(np.mean([vote_credit(answers[:, list(panel)], truth).mean() for panel in panels]))
    random, draws = fixed_random(), MAX_VOTES // judges
    rows = np.tile(np.arange(items), draws // items) if items <= draws else random.choice(items, draws)
    return float(vote_credit(random.permuted(answers[rows], axis=1)[:, :size], truth[rows]).mean())
