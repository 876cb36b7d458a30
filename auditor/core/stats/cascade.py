"""How many bad items survive being checked again and again by one verifier."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from auditor.core.estimates import Estimate, estimate, proportion, unknown
from auditor.core.judges.flags import BLIND_ITEMS, BLIND_SPOT, is_blind
from auditor.core.results.judges import CascadeFigures, CascadeFit, CascadeStep
from auditor.core.stats.outcomes import Floats

MIN_REPEATED, MIN_MIXED = 50, 10
# The curve goes to twice the depth that was reached, once that is this deep.
MIN_DEPTH_TO_EXTEND = 5
BLIND_DEPTH = 8
# Later checks of an item are left out, which bounds the cost and biases nothing.
MAX_DEPTH = 50

# One bad item's verdicts in order, True for an accept.
Checks = Sequence[bool]


def cascade(items: Sequence[Checks]) -> CascadeFigures:
    items = [checks[:MAX_DEPTH] for checks in items]
    repeated = sum(len(checks) > 1 for checks in items)
    return {
        "bad_items": len(items),
        "repeated": repeated,
        "accept_rate": proportion(sum(checks[0] for checks in items), len(items), of="labelled bad item"),
        **_fit_if_possible(items, repeated),
    }


def _fit_if_possible(items: Sequence[Checks], repeated: int) -> CascadeFit:
    mixed = sum(0 < sum(checks) < len(checks) for checks in items)
    if repeated < MIN_REPEATED:
        reason = f"needs {MIN_REPEATED} labelled bad items that were checked twice; has {repeated}"
    elif mixed < MIN_MIXED:
        reason = f"needs {MIN_MIXED} bad items that were both accepted and rejected; has {mixed}"
    else:
        return _fitted(items)
    return {"curve": [], "blind_share": unknown(reason), "p": None, "ceiling": None}


def _fitted(items: Sequence[Checks]) -> CascadeFit:
    # Imported late, since it loads scipy.
    from auditor.core.stats.cascade_fit import fit_cascade, passing

    tally = Counter((sum(checks), len(checks)) for checks in items)
    fit = fit_cascade(tally)
    reached = sorted(map(len, items))[-MIN_REPEATED]
    stops_early = _stops_on_a_verdict(items)

    def ranged(best: Floats, plausible: Floats) -> Estimate:
        return estimate(best[0], plausible.min(), plausible.max(), len(items))

    curve: list[CascadeStep] = [
        {
            "depth": depth,
            "passing": ranged(passing(fit.best, depth), passing(fit.plausible, depth)),
            "if_independent": float(passing(fit.best, 1)[0] ** depth),
            "observed": None if stops_early or depth > reached else _observed(tally, depth),
        }
        for depth in range(1, reached * (2 if reached >= MIN_DEPTH_TO_EXTEND else 1) + 1)
    ]
    deep = sum(len(checks) >= BLIND_DEPTH for checks in items)
    if deep < BLIND_ITEMS:
        reason = f"needs {BLIND_ITEMS} labelled bad items that were checked {BLIND_DEPTH} times; has {deep}"
        return {
            "depth": reached,
            "stops_early": stops_early,
            "curve": curve,
            "p": None,
            "ceiling": None,
            "blind_share": unknown(reason),
        }
    mu, rho, blind = fit.best[:, 0].tolist()
    return {
        "depth": reached,
        "stops_early": stops_early,
        "curve": curve,
        "p": fit.p,
        "ceiling": -math.log(blind) if is_blind(fit.p, len(items), **BLIND_SPOT) else None,
        "mu": mu,
        "rho": rho,
        "blind_share": ranged(fit.best[2], fit.plausible[2]),
    }


def _stops_on_a_verdict(items: Sequence[Checks]) -> bool:
    """Then the items that went deep are not typical, and counting among them misleads."""
    if all(all(checks[:-1]) for checks in items):
        return True
    depths = [[len(checks) for checks in items if checks[0] == first] for first in (True, False)]
    means = [fmean(own) for own in depths if own]
    return min(means) < 0.9 * max(means)


def _observed(tally: Counter[tuple[int, int]], depth: int) -> float:
    """With no model: the chance that `depth` of an item's verdicts, drawn at random, all accept."""
    deep = [(accepts, checks, items) for (accepts, checks), items in sorted(tally.items()) if checks >= depth]
    shares = [math.comb(accepts, depth) / math.comb(checks, depth) for accepts, checks, _ in deep]
    return fmean(shares, [items for *_, items in deep])
