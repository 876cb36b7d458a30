import numpy as np
import pytest

from auditor.core.stats.paired import paired_test


def test_eight_wins_against_two_are_not_enough():
    effect, p = paired_test(8, 2, 20, minimum=20)
    assert (effect["value"], p) == pytest.approx((0.3, 0.109375))
    assert (effect["low"], effect["high"]) == pytest.approx((-0.0141, 0.5596), abs=1e-4)


def test_no_difference_and_too_few_pairs():
    assert paired_test(0, 0, 30).p == 1
    assert paired_test(8, 2, 29) == ({"value": None, "reason": "needs 30 pairs; has 29"}, None)


def test_equal_arms_rarely_alarm_and_the_interval_covers():
    draws = np.random.default_rng(0).multinomial(100, [0.1, 0.1, 0.8], 1000).tolist()
    tests = [paired_test(b, a, 100) for b, a, _ in draws]
    assert sum(test.p <= 0.05 for test in tests) <= 50
    assert sum(test.effect["low"] <= 0 <= test.effect["high"] for test in tests) >= 935
