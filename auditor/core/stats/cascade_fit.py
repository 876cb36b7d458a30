"""The likelihood of repeated checks on bad items, after Han 2026.

An item passes each check with a chance of its own. For a share `blind` of items that is 1. For the rest it
follows a Beta distribution with mean `mu` and correlation `rho`.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from auditor.core.stats.outcomes import Floats

# How many items had each number of accepts and of checks.
Tally = Mapping[tuple[int, int], int]

# Half the 95th percentile of chi-squared with one degree of freedom.
_DROP = 1.92
_EDGE = 1e-6
_STEPS, _ZOOMS = 31, 8


class Fit(NamedTuple):
    # Rows are mu, rho and blind. `best` has one column, `plausible` one for each point in the 95% region.
    best: Floats
    plausible: Floats
    # Of the test that no item is blind.
    p: float


def passing(parameters: Floats, depth: int) -> Floats:
    """The share of bad items that pass `depth` checks."""
    mu, rho, blind = parameters
    theta, share = rho / (1 - rho), np.ones_like(mu)
    for check in range(depth):
        share = share * (mu + check * theta) / (1 + check * theta)
    return np.asarray(blind + (1 - blind) * share)


def log_likelihood(parameters: Floats, tally: Tally) -> Floats:
    """It holds whenever the checks stop, even if that depends on their verdicts."""
    mu, rho, blind = parameters
    steps = np.arange(max(checks for _, checks in tally))[:, None] * (rho / (1 - rho))
    accept, reject, either = (
        np.vstack([np.zeros_like(mu), np.log(start + steps).cumsum(axis=0)]) for start in (mu, 1 - mu, 1)
    )
    total, sighted = np.zeros_like(mu), np.log1p(-blind)
    for (accepts, checks), items in sorted(tally.items()):
        chance = sighted + accept[accepts] + reject[checks - accepts] - either[checks]
        if accepts == checks:
            chance = np.log(blind + np.exp(np.maximum(chance, -700)))
        total += items * chance
    return np.asarray(total)


def fit_cascade(tally: Tally) -> Fit:
    without, null = _maximise(tally, np.array([0.5, 0.3, 0.0]), most_blind=0)
    starts = (without[:, 0], np.array([0.3, 0.2, 0.3]))
    best, top = max((_maximise(tally, start, 1 - _EDGE) for start in starts), key=lambda found: found[1])
    gain = top - null
    if gain < _EDGE:
        return Fit(without, _region(tally, without, null), 1.0)
    # Half of chi-squared's tail, because zero lies on the boundary.
    return Fit(best, _region(tally, best, top), math.erfc(math.sqrt(gain)) / 2)


def _maximise(tally: Tally, start: Floats, most_blind: float) -> tuple[Floats, float]:
    items = sum(tally.values())
    found = minimize(
        lambda point: -log_likelihood(point[:, None], tally)[0] / items,
        start,
        method="L-BFGS-B",
        bounds=[(_EDGE, 1 - _EDGE), (0, 1 - _EDGE), (0, most_blind)],
        options={"ftol": 1e-13, "gtol": 1e-8},
    )
    return found.x[:, None], -float(found.fun) * items


def _region(tally: Tally, best: Floats, top: float) -> Floats:
    """A grid that zooms in on the region. A constrained optimiser stops short where `blind` is zero."""
    low, high, inside = np.zeros(3), np.ones(3), [best]
    for _ in range(_ZOOMS):
        axes = np.linspace(low, high, _STEPS).T
        grid = _from_moments(np.array(np.meshgrid(*axes)).reshape(3, -1))
        inside.append(grid[:, log_likelihood(grid, tally) >= top - _DROP])
        found, width = _to_moments(np.hstack(inside)), high - low
        margin = 2 * width / (_STEPS - 1)
        low, high = np.maximum(0, found.min(axis=1) - margin), np.minimum(1, found.max(axis=1) + margin)
        if (high - low > 0.8 * width).all():
            break
    return np.hstack(inside)


def _to_moments(parameters: Floats) -> Floats:
    """The accept rate, the correlation of two checks, and `blind`.

    The data pin the first two, so along these axes the region is a blob and not a ridge that a grid misses.
    """
    once, twice = passing(parameters, 1), passing(parameters, 2)
    return np.array([once, (twice - once**2) / (once * (1 - once)), parameters[2]])


def _from_moments(moments: Floats) -> Floats:
    once, correlation, blind = moments[0], moments[1], np.minimum(moments[2], 1 - _EDGE)
    twice = once**2 + correlation * once * (1 - once)
    mu = np.clip((once - blind) / (1 - blind), _EDGE, 1 - _EDGE)
    rho = ((twice - blind) / (1 - blind) - mu**2) / (mu * (1 - mu))
    return np.array([mu, np.clip(rho, 0, 1 - _EDGE), blind])
