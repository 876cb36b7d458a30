import numpy as np
import pytest

from auditor.core.stats.equivocation import disagreement, equivocation


def test_two_of_three_pairs_disagree():
    assert disagreement("aab") == pytest.approx(2 / 3)


@pytest.mark.parametrize("repeats", [2, 10])
def test_the_interval_covers_one_rate_however_many_repeats(repeats):
    runs = (np.random.default_rng(0).random((100, 100, repeats)) < 0.1).tolist()
    assert sum(rate["low"] <= 0.18 <= rate["high"] for rate in map(equivocation, runs)) >= 89


def test_a_steady_judge_is_not_called_certain():
    rate = equivocation(["aa"] * 50)
    assert (rate["value"], rate["high"]) == pytest.approx((0, 0.0714), abs=1e-3)
