"""How a point's judges combine, and the decision that follows for each item."""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from auditor.core.config import ANY, CASCADE, MAJORITY
from auditor.core.results.decision import Source
from auditor.core.stats.outcomes import MISSING, Codes, Mask

# A decision, or a truth. Any other value is MISSING.
FAILED, PASSED = 0, 1

# A later stage sees at least this share of what the earlier ones passed, and at most the rest of what they failed.
_HANDED_ON = 0.8
_MIN_STOPPED = 10
_ALPHA = 0.025


class Combining(NamedTuple):
    combine: str
    source: Source
    # Nothing is declared, and `all` fits the labels better than the majority that is assumed.
    in_doubt: bool = False
    # The columns of a cascade, first to last.
    stages: tuple[int, ...] = ()


def decide(votes: Codes, combine: str, erred: Mask | None = None) -> Codes:
    """PASSED, FAILED or MISSING for each row of `votes` (items × judges), which holds the same three values.

    A judge that was not asked has no say. A majority is of those who answered, and a tie is no majority, so
    it fails. Under the other rules, an item is undecided while a call that `erred` could have changed it.
    """
    errors = 0 if erred is None or combine == MAJORITY else count(erred)
    return from_counts(count(votes == PASSED), count(votes == FAILED), errors, combine)


def from_counts(passes: Codes, fails: Codes, errors: Codes | int, combine: str) -> Codes:
    passed = passes > fails if combine == MAJORITY else passes > 0 if combine == ANY else fails == 0
    decisions: Codes = passed.astype(np.int8)
    decisions[passes + fails == 0] = MISSING
    if combine != MAJORITY:
        decisions[(errors > 0) & (passed != (combine == ANY))] = MISSING
    return decisions


def count(marks: Mask) -> Codes:
    """In each row. Adding a few long columns is several times quicker than summing many short rows."""
    counts = np.zeros(len(marks), np.int16)
    for column in marks.T:
        counts += column
    return counts


def combining_of(votes: Codes, good: Codes, declared: str | None, erred: Mask | None = None) -> Combining:
    """`good` holds each row's truth."""
    asked = votes != MISSING if erred is None else (votes != MISSING) | erred
    sizes = [np.count_nonzero(column) for column in asked.T]
    fails = np.count_nonzero(votes == FAILED, axis=0)
    # Of two stages that saw as much, the earlier stopped nothing.
    order = tuple(sorted(np.flatnonzero(sizes).tolist(), key=lambda column: (-sizes[column], fails[column])))
    if declared:
        return Combining(declared, "declared", stages=order if declared == CASCADE else ())
    if len(order) < 2:
        # Every rule gives a lone judge's verdict, so nothing is assumed.
        return Combining(MAJORITY, "observed")
    if _hands_on(votes, asked, order):
        return Combining(CASCADE, "observed", stages=order)
    return Combining(MAJORITY, "assumed", _all_fits_better(votes[good != MISSING], good[good != MISSING]))


def _hands_on(votes: Codes, asked: Mask, order: tuple[int, ...]) -> bool:
    """Each judge sees what those before it passed, and hardly anything that they failed."""
    passed, stopped = votes[:, order[0]] == PASSED, votes[:, order[0]] == FAILED
    if stopped.sum() < _MIN_STOPPED:
        return False
    for column in order[1:]:
        saw = asked[:, column]
        if not passed.any() or saw[passed].mean() < _HANDED_ON or saw[stopped].mean() > 1 - _HANDED_ON:
            return False
        stopped = stopped | (votes[:, column] == FAILED)
        passed = passed & (votes[:, column] == PASSED)
    return True


def _all_fits_better(votes: Codes, good: Codes) -> bool:
    """Most of the items that a minority or half of the judges failed are bad: an exact sign test."""
    if not (good == PASSED).any():
        # On bad work alone, whatever fails more fits better.
        return False
    passes, fails = count(votes == PASSED), count(votes == FAILED)
    split = good[(fails > 0) & (passes >= fails)]
    return bool(len(split) and bdtrc(int((split == FAILED).sum()) - 1, len(split), 0.5) < _ALPHA)
