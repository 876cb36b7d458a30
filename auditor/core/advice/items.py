"""The labelled items on which sets of judges are compared, and how much an error on each one counts."""

from functools import partial

import numpy as np

from auditor.core.config import MAJORITY
from auditor.core.decision.combining import FAILED, PASSED, decide
from auditor.core.panel.table import Table
from auditor.core.panel.vote import MIN_ITEMS_TO_CHOOSE, ballots_of
from auditor.core.stats.accuracy import among
from auditor.core.stats.outcomes import MISSING, Codes, Floats, Mask
from auditor.core.stats.selection import Credit, Folds

MIN_EACH = 10
# With uneven labels, no more of the items than this may be of kinds that have none.
_MAX_UNSEEN = 0.02


class NoAdviceError(Exception):
    """Says why the labels cannot support advice."""


def seated(table: Table) -> list[int]:
    return [at for at, answers in enumerate(table.answers.T) if (answers != MISSING).any()]


def credit_under(combine: str) -> Credit:
    return partial(_is_right, combine)


def _is_right(combine: str, votes: Codes, good: Codes) -> Floats:
    """An item that these judges left unanswered counts against them."""
    return np.where(decide(votes, combine) == good, 1.0, 0.0)


def classified_items(table: Table) -> Folds:
    """For judges that give classes, where only a vote has a meaning and every error counts the same."""
    if table.combining.combine != MAJORITY:
        raise NoAdviceError(f"`{table.combining.combine}` needs judges that answer with a pass or a fail")
    ballots = ballots_of(table)
    if reason := table.sample.withheld or ballots.shortfall(MIN_ITEMS_TO_CHOOSE):
        raise NoAdviceError(reason)
    return Folds(ballots.answers, ballots.truth, ballots.clusters)


def gated_items(table: Table, cost: float | None) -> Folds:
    """For judges that pass and fail. A bad item counts `cost` times, or else the two classes count alike."""
    votes, sample = table.votes[:, seated(table)], table.sample
    if not all((own != MISSING).any() for own in votes.T):
        raise NoAdviceError("only some of the judges answer with a pass or a fail")
    decided = sample.scope & (sample.decisions != MISSING)
    rows = np.flatnonzero(decided & (table.good != MISSING))
    good = table.good[rows]
    bad = int((good == FAILED).sum())
    if len(rows) < MIN_ITEMS_TO_CHOOSE:
        raise NoAdviceError(f"needs {MIN_ITEMS_TO_CHOOSE} labelled items; has {len(rows)}")
    if min(bad, len(rows) - bad) < MIN_EACH:
        raise NoAdviceError(
            f"needs {MIN_EACH} bad and {MIN_EACH} good labelled items; has {bad:,} and {len(rows) - bad:,}"
        )
    weights = _stand_for(table, decided, rows)
    if cost is None:
        cost = float(weights[good == PASSED].sum() / weights[good == FAILED].sum())
    weights = weights * np.where(good == FAILED, cost, 1)
    return Folds(votes[rows], good, among(table.trace_codes, rows), weights / weights.mean())


def _stand_for(table: Table, decided: Mask, rows: Codes) -> Floats:
    """How many items each label stands for."""
    sample = table.sample
    kinds = _patterns(table) if sample.tilt else 2 * sample.strata.astype(np.intp) + sample.decisions.clip(0)
    items = np.bincount(kinds[decided])
    labels = np.bincount(kinds[rows], minlength=len(items))
    if sample.tilt and items[labels == 0].sum() > _MAX_UNSEEN * items.sum():
        raise NoAdviceError(f"{sample.tilt}; label some items at random")
    return (items / np.maximum(labels, 1))[kinds[rows]]


def _patterns(table: Table) -> Codes:
    """Numbers the items by who said what, and at which kind of attempt. Any of it may have guided the labels."""
    attempts = [marks for marks in (table.retried, table.superseded) if marks is not None]
    kinds = np.zeros(len(table.votes), np.intp)
    for column in (*table.votes.T, *attempts):
        kinds = 3 * kinds + column % 3
        kinds = (np.cumsum(np.bincount(kinds) > 0) - 1)[kinds]
    return kinds
