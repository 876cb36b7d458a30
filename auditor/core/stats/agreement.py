"""How often judges give the same answer. It needs no labels, and says nothing of who is right."""

from typing import NamedTuple

import numpy as np

from auditor.core.estimates import Estimate, estimate, unknown, wilson
from auditor.core.stats.accuracy import among
from auditor.core.stats.outcomes import MISSING, Codes, Floats
from auditor.core.stats.resampling import limits_of
from auditor.core.stats.voting import running_tallies

MIN_ITEMS = 100


class Agreement(NamedTuple):
    raw: Estimate
    alpha: Estimate
    # Only where every item has as many verdicts.
    fleiss: float | None = None


def agreement(answers: Codes, clusters: Codes | None = None, minimum: int = MIN_ITEMS) -> Agreement:
    """Krippendorff's alpha for nominal answers, over the items that were judged at least twice."""
    rows = (answers != MISSING).sum(axis=1) >= 2
    if (items := int(rows.sum())) < minimum:
        reason = f"needs {minimum} items that two judges answered; has {items}"
        return Agreement(unknown(reason), unknown(reason))
    ordered, clusters = np.sort(answers[rows], axis=1), among(clusters, rows)
    present = ordered != MISSING
    verdicts = present.sum(axis=1).astype(np.float64)
    agreeing = 2 * ((running_tallies(ordered) - 1) * present).sum(axis=1) / (verdicts - 1)
    n = float(verdicts.sum())
    observed = float(agreeing.sum()) / n
    low, high = limits_of(np.divide, [agreeing, verdicts], clusters)
    # Resampling cannot show a disagreement that the sample happens to lack.
    raw = estimate(observed, wilson(items, items)[0] if observed == 1 else low, high, items)

    # The spare last place is where MISSING points.
    shares = np.zeros(int(ordered.max()) + 2)
    for column in ordered.T:
        shares += np.bincount(column[column != MISSING], minlength=len(shares))
    if np.count_nonzero(shares) < 2:
        return Agreement(raw, unknown("only one label occurs, so agreement cannot be told from chance"))
    shares /= n
    chance = float(shares @ shares)

    def resampled(agreeing: Floats, common: Floats, verdicts: Floats) -> Floats:
        # Chance agreement to first order, so that the cost does not grow with the number of labels.
        return 1 - (n - 1) / n * (1 - agreeing / verdicts) / (1 - 2 * common / verdicts + chance)

    common = sum((shares[column] for column in ordered.T), np.zeros(items))
    low, high = limits_of(resampled, [agreeing, common, verdicts], clusters)
    alpha = 1 - (n - 1) * (1 - observed) / (n * (1 - chance))
    if observed == 1:
        low = _kappa(raw["low"], chance)
    fleiss = _kappa(observed, chance) if verdicts.min() == verdicts.max() else None
    return Agreement(raw, estimate(alpha, min(max(low, -1), alpha), max(high, alpha), items), fleiss)


def pair_agreement(answers: Codes) -> tuple[Codes, Codes]:
    """Above the diagonal of judges × judges: the items that both answered, and those answered alike."""
    columns = np.ascontiguousarray(answers.T)
    present = columns != MISSING
    shared, alike = np.zeros((2, len(columns), len(columns)), dtype=np.int64)
    for one, other in zip(*np.triu_indices(len(columns), 1), strict=True):
        both = present[one] & present[other]
        shared[one, other] = np.count_nonzero(both)
        alike[one, other] = np.count_nonzero(both & (columns[one] == columns[other]))
    return shared, alike


def cohen_kappa(one: Codes, other: Codes) -> float | None:
    """Of two judges that answered the same items. None when both only ever gave one answer."""
    labels = int(max(one.max(), other.max())) + 1
    chance = float(np.bincount(one, minlength=labels) @ np.bincount(other, minlength=labels)) / len(one) ** 2
    return _kappa(float((one == other).mean()), chance) if chance < 1 else None


def _kappa(observed: float, chance: float) -> float:
    return (observed - chance) / (1 - chance)
