"""Seeded simulations. Set AUDITOR_TEST_RUNS for more of them, and pass -s to see the shares."""

import os

import numpy as np
import pytest
from scipy.stats import spearmanr

from auditor.core.judges.moves import DRIFT, POSITION, RATES, favoured_slot
from auditor.core.stats import ranks
from auditor.core.stats.paired import paired_test
from auditor.core.stats.shifts import BAD, UNLABELLED, Stream, find_move

RUNS = int(os.environ.get("AUDITOR_TEST_RUNS", "10"))
# A long run also looks more often.
LOOK_EVERY = 10 if "AUDITOR_TEST_RUNS" in os.environ else 200


def judged(random, items, bad, false_accepts, false_rejects, passes_labelled=1.0, fails_labelled=1.0):
    good = random.random(items) >= bad
    passed = random.random(items) < np.where(good, 1 - false_rejects, false_accepts)
    labelled = random.random(items) < np.where(passed, passes_labelled, fails_labelled)
    return passed, np.where(labelled, good, UNLABELLED)


def drifted(passed, truth, end, rates=RATES):
    stream = Stream(np.arange(end), passed[:end], truth[:end], np.zeros(end, int))
    moves = {rate: move for rate in rates if (move := find_move(stream, rate))}
    return any(
        abs(stream.level(rate, move.after).value - stream.level(rate, move.before).value) >= DRIFT["step"]
        for rate, move in moves.items()
    )


@pytest.mark.parametrize(
    ("name", "items", "rates"),
    [
        ("careful", 2000, (0.3, 0.05, 0.05)),
        ("lenient", 2000, (0.5, 0.4, 0.15)),
        ("relabelled", 4000, (0.3, 0.4, 0.15, np.repeat([0.15, 0.8], 2000), np.repeat([1, 0.2], 2000))),
    ],
)
def test_a_steady_judge_rarely_drifts_however_often_one_looks(name, items, rates):
    random, opened = np.random.default_rng(1), 0
    for _ in range(RUNS):
        passed, truth = judged(random, items, *rates)
        looks = np.flatnonzero(truth != UNLABELLED)[100::LOOK_EVERY]
        opened += any(drifted(passed, truth, end + 1) for end in looks)
    print(f"\n{name}: judge-drift opened in {opened} of {RUNS}")
    assert opened <= max(1, 0.05 * RUNS)


@pytest.mark.parametrize("before", [100, 300, 1500])
def test_a_rise_is_found_within_60_labelled_bad_items(before):
    random, delays = np.random.default_rng(2), []
    for _ in range(RUNS):
        passed, truth = judged(random, before + 400, 0.3, np.repeat([0.05, 0.5], [before, 400]), 0.05)
        bad = before + np.flatnonzero(truth[before:] == BAD)
        found = (n for n in range(5, 61, 5) if drifted(passed, truth, bad[n - 1] + 1, ["false_accepts"]))
        delays.append(next(found, np.inf))
    in_time = np.isfinite(delays).sum()
    print(f"\nafter {before} items: {in_time} of {RUNS}, with a median of {np.median(delays)} bad items")
    assert in_time >= (0.9 if before > 100 else 0.6) * RUNS


def test_a_preference_at_the_threshold_rarely_opens_position_bias():
    random, opened = np.random.default_rng(3), 0
    for _ in range(5 * RUNS):
        first, second, _ = random.multinomial(1, [0.2, 0.1, 0.7], 2000).cumsum(axis=0).T
        effects = (paired_test(first[n - 1], second[n - 1], n).effect for n in range(30, 2001, 10))
        opened += any(favoured_slot(effect, **POSITION) for effect in effects)
    print(f"\nposition-bias opened in {opened} of {5 * RUNS}")
    assert opened <= 0.05 * 5 * RUNS


def grades(random, items, cut=None):
    quality = random.normal(0, 1.1, items)
    scores, labels = (
        np.clip(np.round(3 + at + quality + random.normal(0, 0.7, items)), 1, 5) for at in (0.3, 0)
    )
    return scores, labels if cut is None else (labels >= cut).astype(float)


@pytest.mark.parametrize(("items", "cut"), [(50, None), (300, None), (300, 2)])
def test_the_intervals_of_grades_cover(items, cut):
    random = np.random.default_rng(4)
    every = grades(random, 300_000, cut)
    true = {ranks.spearman: spearmanr(*every).statistic}
    if cut is None:
        true |= {figure: figure(*every)["value"] for figure in (ranks.weighted_kappa, ranks.mean_offset)}
    samples = [grades(random, items, cut) for _ in range(10 * RUNS)]
    for figure, value in true.items():
        found = [figure(*sample) for sample in samples]
        covered = np.mean([one["low"] <= value <= one["high"] for one in found])
        print(f"\n{figure.__name__}, {items} items, {'pass and fail' if cut else 'grades'}: {covered:.1%}")
        assert covered >= 0.88
