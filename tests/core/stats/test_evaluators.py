import numpy as np
import pytest
from scipy.optimize import minimize

from auditor.core.judges.flags import OUTLIER, is_outlier
from auditor.core.stats.evaluators import Task, compare_evaluators
from auditor.core.stats.geometric_median import geometric_medians


@pytest.mark.parametrize(
    ("points", "median"),
    [
        ([(0, 0), (0, 0), (3, 0), (0, 3)], (0, 0)),
        ([(0, 0), (1, 2), (2, 4), (9, 18)], (1.5, 3)),
        ([(0, 0), (2, 0), (0, 2), (2, 2)], (1, 1)),
        ([(4, 4)] * 3, (4, 4)),
        ([(1,), (2,), (9,)], (2,)),
    ],
)
def test_known_medians(points, median):
    assert geometric_medians(np.array([points], dtype=float))[0] == pytest.approx(median)


def test_no_optimiser_finds_a_better_median():
    def cost(at, points):
        return np.linalg.norm(points - at, axis=1).sum()

    answers = np.random.default_rng(0).integers(0, 5, (30, 5, 3)).astype(float)
    for points, median in zip(answers, geometric_medians(answers), strict=True):
        assert cost(median, points) <= minimize(cost, points.mean(axis=0), (points,), "Powell").fun + 1e-6


def compared(seed, *, noise=1.0, colluding=False):
    random = np.random.default_rng(seed)
    merits = random.uniform(4, 7, (40, 3, 1, 1))
    scores = merits + random.normal(0, 0.5, (40, 3, 5, 3)) * np.array([1, 1, 1, 1, noise])[:, None]
    if colluding:
        scores[:, :, 4] = np.where(merits == merits.min(axis=1, keepdims=True), 10, 0)[:, :, 0]
    block = compare_evaluators([Task("abcde", task) for task in scores])
    return [name for name, one in block["evaluators"].items() if is_outlier(one, 5, **OUTLIER)], block


@pytest.mark.parametrize("seed", range(5))
def test_a_colluder_stands_apart_and_flips_winners_but_a_slightly_noisy_evaluator_does_not(seed):
    apart, block = compared(seed, colluding=True)
    assert (apart, block["winner_flips"]["value"] > 0.4) == (["e"], True)
    apart, block = compared(seed, noise=1.5)
    assert (apart, block["evaluators"]["e"]["p"] < 0.01) == ([], True)
    assert block["winner_flips"]["value"] < 0.25


def test_ties_blame_nobody_and_flip_nothing():
    block = compare_evaluators([Task("abcd", np.array([[[1.0], [2], [2], [3]]] * 2))] * 20)
    assert {(one["farthest"], one["p"]) for one in block["evaluators"].values()} == {(0, 1)}
    assert block["winner_flips"]["value"] == 0
