"""Among the items that two judges both miss, the share on which they give the same wrong answer."""

from typing import NamedTuple

import numpy as np

from auditor.core.estimates import Estimate, estimate, wilson
from auditor.core.stats.outcomes import MISSING, Codes, Floats, Mask
from auditor.core.stats.resampling import mean_limits

MIN_JOINT = 20
MIN_LABELS = 3


class SameErrors(NamedTuple):
    """Judges × judges: joint errors, those with one answer, and how many the judges' habits would explain."""

    joint: Floats
    same: Floats
    by_habit: Floats


def same_errors(answers: Codes, truth: Codes) -> SameErrors:
    wrong, judges = _wrong(answers, truth), answers.shape[1]
    joint, same, by_habit = np.zeros((3, judges, judges))
    for judge in range(judges):
        own = answers[wrong[:, judge]]
        joint[judge], same[judge] = wrong[wrong[:, judge]].sum(axis=0), (own == own[:, [judge]]).sum(axis=0)
    erred = np.flatnonzero(wrong.any(axis=1))
    erred = erred[np.argsort(truth[erred], kind="stable")]
    for rows in np.split(erred, np.flatnonzero(np.diff(truth[erred])) + 1):
        erring = np.flatnonzero(wrong[rows].any(axis=0))
        if len(erring) > 1:
            cells = np.ix_(rows, erring)
            by_habit[np.ix_(erring, erring)] += _by_habit(answers[cells], wrong[cells])
    return SameErrors(joint, same, by_habit)


def _wrong(answers: Codes, truth: Codes) -> Mask:
    return np.asarray((answers != truth[:, None]) & (answers != MISSING))


def _by_habit(answers: Codes, wrong: Mask) -> Floats:
    """Within one truth class."""
    labels, places = np.unique(answers[wrong], return_inverse=True)
    habits = np.zeros((wrong.shape[1], len(labels)))
    np.add.at(habits, (np.nonzero(wrong)[1], places), 1)
    habits /= habits.sum(axis=1, keepdims=True)
    errors = wrong.astype(np.float32)
    return (errors.T @ errors) * (habits @ habits.T)


def mean_rate(
    answers: Codes, truth: Codes, counts: SameErrors, pairs: Mask, clusters: Codes | None = None
) -> Estimate:
    """The mean over `pairs`. Its interval resamples each item's first-order influence on that mean."""
    wrong = _wrong(answers, truth)
    rates = counts.same / np.maximum(counts.joint, 1)
    weights = pairs / np.maximum(counts.joint, 1) * len(truth) / pairs.sum()
    influence, counted = np.zeros(len(truth)), np.zeros(len(truth), dtype=bool)
    for judge in np.flatnonzero(pairs.any(axis=1)):
        rows = wrong[:, judge]
        own, both = answers[rows], wrong[rows]
        influence[rows] += (own == own[:, [judge]]) @ weights[judge] - both @ (weights * rates)[judge]
        counted[rows] |= both[:, pairs[judge]].any(axis=1)
    value, n = float(rates[pairs].mean()), int(counted.sum())
    low, high = mean_limits(value + influence, clusters)
    if pairs.sum() == 1 or value in (0, 1):
        least, most = wilson(value * n, n)
        low, high = (least, most) if clusters is None else (min(low, least), max(high, most))
    return estimate(value, max(0, min(low, value)), min(1, max(high, value)), n)
