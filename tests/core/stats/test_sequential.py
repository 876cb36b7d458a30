import math

import numpy as np
import pytest
from scipy.special import betaln

from auditor.core.estimates import estimate, proportion, unknown
from auditor.core.stats import sequential


def test_the_limits_are_where_the_mixture_reaches_twenty():
    for rate in sequential.limits(15, 100):
        assert math.exp(betaln(16, 86)) / (rate**15 * (1 - rate) ** 85) == pytest.approx(20)


def test_the_limits_reach_the_ends():
    assert sequential.limits(0, 0) == (0, 1)
    assert sequential.limits(0, 50) == (0, pytest.approx(1 - (20 * 51) ** (-1 / 50)))
    assert sequential.limits(50, 50)[1] == 1


def test_a_steady_rate_is_seldom_excluded_at_any_look():
    hits = (np.random.default_rng(1).random((200, 2000)) < 0.15).cumsum(axis=1)
    wrong = 0
    for run in hits:
        found = [sequential.limits(int(run[n - 1]), n) for n in range(100, 2001, 50)]
        wrong += any(not low <= 0.15 <= high for low, high in found)
    assert wrong <= 10


@pytest.mark.parametrize(("n", "fewest"), [(20, 7), (100, 21), (120, 24)])
def test_the_failures_that_it_takes_to_exceed_a_tenth(n, fewest):
    assert [hits for hits in range(n + 1) if sequential.exceeds(proportion(hits, n), 0.1)] == [
        *range(fewest, n + 1)
    ]


def test_a_test_repeated_after_every_item_keeps_its_level():
    sizes = np.arange(30, 4001)
    sums = np.random.default_rng(1).standard_normal((1000, 4000)).cumsum(axis=1)[:, 29:]
    z = np.abs(sums) / np.sqrt(sizes)
    assert (z > 1.96).any(axis=1).mean() > 0.3
    assert (z > [sequential.critical_z(n) for n in sizes]).any(axis=1).mean() < 0.05


def test_an_interval_is_stretched_on_each_side():
    stretch = sequential.critical_z(120) / 1.96
    low, high = sequential.widened(estimate(0.3, 0.2, 0.5, 120))
    assert (low, high) == pytest.approx((0.3 - 0.1 * stretch, 0.3 + 0.2 * stretch))
    assert sequential.widened(unknown("no labels")) == (-math.inf, math.inf)
