"""What the panel's vote achieves, and whether a smaller panel or one judge would do better."""

from math import comb
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from auditor.core.estimates import Estimate, estimate, unknown, wilson
from auditor.core.panel.table import Table
from auditor.core.results.panel import AgainstBestJudge, AgainstIndependence, Recommendation, VoteFigures
from auditor.core.stats.accuracy import among, share
from auditor.core.stats.independence import independent_credit
from auditor.core.stats.outcomes import MISSING, Codes, Floats
from auditor.core.stats.resampling import mean_limits
from auditor.core.stats.selection import select
from auditor.core.stats.voting import leaders, size_curve, vote_credit

MIN_ITEMS = 100
MIN_ITEMS_TO_CHOOSE = 200
MAX_PANELS = 5000
DEFAULT_SIZE = 3
# Beyond these, a convolution holds only rounding error.
_DIGITS = 12


class Ballots(NamedTuple):
    """The labelled items that every judge answered. A judge that never answered at all has no seat."""

    names: list[str]
    answers: Codes
    truth: Codes
    clusters: Codes | None

    def shortfall(self, minimum: int) -> str | None:
        if len(self.names) < 2:
            return f"needs 2 judges; has {len(self.names)}"
        if len(self.truth) < minimum:
            return f"needs {minimum} labelled items that every judge answered; has {len(self.truth)}"
        return None


def ballots_of(table: Table) -> Ballots:
    seated = (table.answers != MISSING).any(axis=0)
    complete = (table.outcomes[:, seated] != MISSING).all(axis=1)
    rows = table.labelled[complete]
    names = [judge.name for judge, sits in zip(table.judges, seated, strict=True) if sits]
    return Ballots(names, table.answers[rows][:, seated], table.truth[rows], among(table.clusters, complete))


def majority_accuracy(ballots: Ballots) -> Estimate:
    if reason := ballots.shortfall(MIN_ITEMS):
        return unknown(reason)
    return share(vote_credit(ballots.answers, ballots.truth), ballots.clusters)


def vote_figures(ballots: Ballots) -> VoteFigures:
    if reason := ballots.shortfall(MIN_ITEMS):
        return {"independent_accuracy": unknown(reason), "condorcet_gap": unknown(reason)}
    names, answers, truth, clusters = ballots
    wrong, faults = answers != truth[:, None], (len(names) - 1) // 3
    best = int(wrong.sum(axis=0).argmin())
    return {
        **_against_independence(ballots),
        "voting": {
            "judges": len(names),
            "ties": share(leaders(answers)[1] > 1, clusters),
            "best_judge": names[best],
            "best_accuracy": share(~wrong[:, best], clusters),
            "faults_tolerated": faults,
            "breach_rate": share(wrong.sum(axis=1) > faults, clusters),
            "by_size": [
                {"size": size, "accuracy": value} for size, value in size_curve(answers, truth).items()
            ],
        },
    }


def _against_independence(ballots: Ballots) -> AgainstIndependence:
    _, answers, truth, clusters = ballots
    if 2 * np.count_nonzero(np.bincount(truth) == 1) > len(truth):
        reason = "most items have a truth of their own, so a judge's habits cannot be told from the item"
        return {"independent_accuracy": unknown(reason), "condorcet_gap": unknown(reason)}
    independent, observed = independent_credit(answers, truth), vote_credit(answers, truth)
    return {
        "independent_accuracy": _accuracy(independent, clusters),
        "condorcet_gap": _gap(independent, observed, clusters),
    }


def _accuracy(credit: Floats, clusters: Codes | None) -> Estimate:
    """The limits are taken on the log-odds scale, since the spread shrinks towards 0 and 1."""
    value, n = float(credit.mean().round(_DIGITS).clip(0, 1)), len(credit)
    if value in (0, 1):
        return estimate(value, *wilson(value * n, n), n)
    steps = (np.array(mean_limits(credit, clusters)) - value) / (value * (1 - value))
    low, high = expit(logit(value) + steps)
    return estimate(value, min(low, value), max(high, value), n)


def _gap(independent: Floats, observed: Floats, clusters: Codes | None) -> Estimate:
    gaps = (independent - observed).round(_DIGITS)
    value, (low, high) = float(gaps.mean()), mean_limits(gaps, clusters)
    # A vote that never varied may only have been spared the rare item on which it would.
    unseen = 0 if np.ptp(observed) else wilson(0, len(gaps))[1]
    return estimate(value, max(-1, min(low, value - unseen)), min(1, max(high, value + unseen)), len(gaps))


def against_best_judge(ballots: Ballots) -> AgainstBestJudge:
    """The whole panel's held-out gain over the best single judge."""
    if reason := ballots.shortfall(MIN_ITEMS_TO_CHOOSE):
        return {"gain": unknown(reason)}
    chosen = select(ballots.answers, ballots.truth, len(ballots.names), ballots.clusters)
    return {"gain": chosen.gain, "judge": ballots.names[chosen.judge], "baseline": chosen.baseline}


def recommendation(ballots: Ballots, size: int | None) -> Recommendation:
    size, judges = DEFAULT_SIZE if size is None else size, len(ballots.names)
    if size < 1 or size % 2 == 0:
        raise ValueError(f"size: expected an odd number of judges, such as 3 or 5; got {size}")
    reason = f"needs {size} judges; has {judges}" if judges < size else ballots.shortfall(MIN_ITEMS_TO_CHOOSE)
    if not reason and comb(judges, size) > MAX_PANELS:
        most = max(count for count in range(size, judges) if comb(count, size) <= MAX_PANELS)
        reason = f"needs a shortlist of at most {most} judges to try every panel of {size}; has {judges}"
    if reason:
        return {"size": size, "recommended": False, "gain": unknown(reason)}
    chosen = select(ballots.answers, ballots.truth, size, ballots.clusters)
    return {
        "size": size,
        "recommended": chosen.gain["low"] > 0,
        "gain": chosen.gain,
        "judges": [ballots.names[column] for column in chosen.panel],
        "best_judge": ballots.names[chosen.judge],
    }
