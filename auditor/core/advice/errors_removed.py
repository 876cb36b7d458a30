"""What several judges buy: the share of the best judge's errors that they avoid together."""

import numpy as np

from auditor.core.advice.items import credit_under, seated
from auditor.core.decision.combining import FAILED, PASSED
from auditor.core.estimates import Estimate, Z, estimate, unknown
from auditor.core.panel.table import Table
from auditor.core.panel.vote import MIN_ITEMS, ballots_of
from auditor.core.results.advice import Advised, ErrorsRemoved
from auditor.core.stats.accuracy import among
from auditor.core.stats.outcomes import MISSING, Codes, Floats, Mask
from auditor.core.stats.selection import standard_error
from auditor.core.stats.voting import vote_credit


def errors_removed(table: Table) -> Advised:
    if len(columns := seated(table)) < 2 or table.sample.withheld:
        return {}
    if not table.passes_and_fails:
        _, answers, truth, clusters = ballots = ballots_of(table)
        if ballots.shortfall(MIN_ITEMS):
            return {}
        right = answers == truth[:, None]
        best = right[:, right.sum(axis=0).argmax()]
        return {"errors_removed": {"overall": _removed(vote_credit(answers, truth), best, clusters)}}

    rows = np.flatnonzero(table.good != MISSING)
    rows = rows[(table.votes[rows][:, columns] != MISSING).all(axis=1)]
    if len(rows) < MIN_ITEMS:
        return {}
    votes, good, clusters = table.votes[rows][:, columns], table.good[rows], among(table.trace_codes, rows)
    right, together = votes == good[:, None], credit_under(table.combining.combine)(votes, good)
    # By accuracy alone, a judge that passes everything is the best where bad work is rare.
    by_class = [right[good == truth].mean(axis=0) for truth in (PASSED, FAILED) if (good == truth).any()]
    best = right[:, np.sum(by_class, axis=0).argmax()]
    block: ErrorsRemoved = {"overall": _removed(together, best, clusters)}
    if (bad := good == FAILED).sum() > 1:
        block["bad_items"] = _removed(together[bad], best[bad], among(clusters, bad))
    return {"errors_removed": block}


def _removed(together: Floats, best: Mask, clusters: Codes | None) -> Estimate:
    if best.all():
        return unknown("the best judge made no error")
    errors, gains = 1 - float(best.mean()), together - best
    value = float(gains.mean()) / errors
    # As in the paired test, the sample is given one more item each way.
    margin = Z * standard_error(gains - value * ~best, clusters, padding=2) / errors
    return estimate(value, value - margin, min(1, value + margin), len(best))
