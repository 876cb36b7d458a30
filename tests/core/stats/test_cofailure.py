import numpy as np
import pytest

from auditor.core.stats.cofailure import cofailure, shuffle_test
from tests.core.stats.simulated import EIGHT_ITEMS, simulated_errors


def one_class(errors):
    return errors.astype(bool), np.zeros(len(errors), dtype=int)


def test_the_worked_example():
    result = shuffle_test(*one_class(EIGHT_ITEMS))
    assert (result["observed"], result["expected"]) == (4, 1.5)
    assert result["p"] == pytest.approx(37 / 784, abs=0.012)


@pytest.mark.parametrize(
    ("errors", "reason"),
    [
        (np.ones((50, 1)), "needs 2 judges; has 1"),
        (np.ones((29, 2)), "needs 30 labelled items that every judge answered; has 29"),
        (np.tile([1, 0], (30, 1)), "too few failures: needs 2 judges that erred; has 1"),
    ],
)
def test_too_little_data_gives_a_reason(errors, reason):
    assert cofailure(*one_class(errors)) == {"observed": None, "expected": None, "p": None, "reason": reason}


def test_correlated_judges_are_caught():
    errors = simulated_errors(np.random.default_rng(0), 200, 5, phi=0.3)
    assert cofailure(*one_class(errors))["p"] == 1 / 2000


def test_independent_judges_that_find_one_class_hard_seldom_raise_an_alarm():
    random, truth = np.random.default_rng(3), (np.arange(200) < 60).astype(int)
    rates = np.where(truth, 0.4, 0.05)[:, None]
    alarms = [cofailure(random.random((200, 4)) < rates, truth)["p"] <= 0.05 for _ in range(200)]
    assert 0.005 <= np.mean(alarms) <= 0.08


def test_classes_that_no_shuffle_can_change_are_no_evidence():
    result = cofailure(np.ones((40, 3), dtype=bool), np.arange(40) // 2)
    assert (result["observed"], result["expected"], result["p"]) == (120, 120, 1)


@pytest.mark.parametrize(("judges", "classes", "rate"), [(25, 2, 0.3), (5, 30, 0.3), (20, 1, 0.02)])
def test_the_short_cut_agrees_with_shuffling(judges, classes, rate):
    random = np.random.default_rng(4)
    for _ in range(3):
        wrong, truth = random.random((300, judges)) < rate, np.arange(300) % classes
        shuffled, matched = (shuffle_test(wrong, truth, max_draws) for max_draws in (10**9, 0))
        assert (shuffled["method"], matched["method"]) == ("shuffle", "moments")
        assert matched["p"] == pytest.approx(shuffled["p"], abs=0.05)


def test_the_largest_panels_take_the_short_cut():
    result = cofailure(*one_class(simulated_errors(np.random.default_rng(0), 500, 200, phi=0.05)))
    assert (result["method"], result["p"]) == ("moments", 1 / 2000)
