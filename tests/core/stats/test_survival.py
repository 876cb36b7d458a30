import random

import pytest

from auditor.core.estimates import wilson
from auditor.core.stats.survival import Spell, cumulative_share


def test_the_worked_example():
    steps = list(cumulative_share([Spell(1, True), Spell(1, False), Spell(2, True), Spell(3, False)], [3, 4]))
    assert [step[:3] for step in steps] == [(1, 4, 1), (2, 2, 1), (3, 1, 0)]
    assert [step.share["value"] for step in steps] == [0.25, 0.625, 0.625]


def test_none_and_all_get_wilson_limits():
    none, every = (step.share for step in cumulative_share([Spell(2, True)] * 10, [1]))
    assert (none["value"], none["low"], none["high"]) == pytest.approx((0, *wilson(0, 10)))
    assert (every["value"], every["low"], every["high"]) == pytest.approx((1, *wilson(10, 10)))


def test_the_interval_covers_the_truth_under_censoring():
    draw, covered = random.Random(0), 0
    for _ in range(400):
        needed = draw.choices([1, 2, 3, 99], [0.3, 0.2, 0.1, 0.4], k=80)
        watched = draw.choices([1, 2, 3, 3], k=80)
        spells = [Spell(min(pair), pair[0] <= pair[1]) for pair in zip(needed, watched, strict=True)]
        *_, last = cumulative_share(spells, [3])
        covered += last.share["low"] <= 0.6 <= last.share["high"]
    assert 0.92 <= covered / 400 <= 0.98
