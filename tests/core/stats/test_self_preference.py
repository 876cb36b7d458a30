import numpy as np
import pytest
from scipy.stats import ttest_ind

from auditor.core.stats.self_preference import Judged, self_preference


def outputs(random, judge, peers, n=200):
    return [Judged(random.random() < judge, random.binomial(2, peers) / 2, str(item)) for item in range(n)]


def test_the_effect_is_a_difference_of_differences():
    own = [Judged(item < 3, 0.5, "") for item in range(4)]
    others = [Judged(item < 1, 0.25, "") for item in range(4)]
    assert self_preference(own, others, minimum=4)["effect"]["value"] == 0.25
    assert "has 4 and 4" in self_preference(own, others)["effect"]["reason"]


def test_the_interval_is_welchs_and_copies_within_a_trace_do_not_narrow_it():
    random = np.random.default_rng(0)
    groups = outputs(random, 0.6, 0.3, 40), outputs(random, 0.3, 0.3, 90)
    gaps = [[one.accepted - one.peers for one in group] for group in groups]
    expected = tuple(ttest_ind(*gaps, equal_var=False).confidence_interval())
    for copies in (1, 5):
        effect = self_preference(*(group * copies for group in groups))["effect"]
        assert (effect["low"], effect["high"]) == pytest.approx(expected)


def test_a_lenient_judge_is_not_taken_for_a_partial_one():
    random = np.random.default_rng(0)
    # Its odds of accepting are three times its peers', on both kinds of work.
    blocks = [self_preference(outputs(random, 2 / 3, 0.4), outputs(random, 0.25, 0.1)) for _ in range(200)]
    assert sum(block["effect"]["low"] > 0 for block in blocks) > 60
    assert sum(block["confirmed"] for block in blocks) <= 10
    assert sum(one["effect"]["low"] <= 2 / 3 - 0.4 - 0.15 <= one["effect"]["high"] for one in blocks) >= 184


def test_without_odds_the_effect_stands_alone():
    block = self_preference([Judged(True, 0, "")] * 30, [Judged(False, 0, "")] * 30)
    assert (block["confirmed"], block["log_odds"]["value"]) == (True, None)
