from itertools import combinations, product

import numpy as np
import pytest

from auditor.core.stats import voting
from auditor.core.stats.coincident import coincident
from auditor.core.stats.independence import independent_credit, simulated_credit
from auditor.core.stats.selection import select
from auditor.core.stats.voting import size_curve, vote_credit
from tests.core.stats.simulated import EIGHT_ITEMS, simulated_errors

TRUTH = np.zeros(8, dtype=np.int8)


def noisy_answers(items, judges, labels):
    random = np.random.default_rng(0)
    truth = random.integers(labels, size=items)
    guesses = random.integers(labels, size=(items, judges))
    return np.where(random.random((items, judges)) < 0.4, truth[:, None], guesses), truth


def slow_credit(row, truth):
    counts = [list(row).count(answer) for answer in set(row)]
    return (list(row).count(truth) == max(counts)) / counts.count(max(counts))


def test_the_eight_items_vote_worse_than_independent_judges():
    assert vote_credit(EIGHT_ITEMS, TRUTH).mean() == 3 / 4
    assert independent_credit(EIGHT_ITEMS, TRUTH).mean() == pytest.approx(27 / 32)


def test_the_eight_items_have_two_coincident_failures():
    found = coincident(EIGHT_ITEMS == 1, min_expected=0)
    assert (found["observed"], found["expected"], round(found["z"], 4)) == (2, 1.25, 0.7303)
    assert found["p"] == pytest.approx(1 - (27 / 32) ** 8 - 8 * 5 / 32 * (27 / 32) ** 7)
    assert coincident(EIGHT_ITEMS == 1)["z"] is None


@pytest.mark.parametrize(("judges", "labels"), [(1, 2), (2, 2), (4, 3), (7, 6)])
def test_ties_share_the_credit(judges, labels):
    answers, truth = noisy_answers(200, judges, labels)
    assert vote_credit(answers, truth).tolist() == list(map(slow_credit, answers, truth))


def test_independent_accuracy_is_that_of_every_mix_of_answers_within_a_class():
    answers, truth = noisy_answers(18, 4, 3)
    slow = [np.mean([slow_credit(row, one) for row in product(*answers[truth == one].T)]) for one in truth]
    assert independent_credit(answers, truth).mean() == pytest.approx(np.mean(slow))


def test_simulation_matches_the_convolution_item_by_item():
    answers, truth = noisy_answers(300, 5, 4)
    assert simulated_credit(answers, truth) == pytest.approx(independent_credit(answers, truth), abs=0.03)


@pytest.mark.parametrize("labels", [2, 4])
@pytest.mark.parametrize(("budget", "error"), [(voting.MAX_VOTES, 1e-9), (20_000, 0.03)])
def test_the_size_curve_averages_every_sub_panel(monkeypatch, labels, budget, error):
    monkeypatch.setattr(voting, "MAX_VOTES", budget)
    answers, truth = noisy_answers(300, 8, labels)
    slow = {
        size: np.mean([vote_credit(answers[:, panel], truth) for panel in combinations(range(8), size)])
        for size in (1, 3, 5, 7)
    }
    assert size_curve(answers, truth) == pytest.approx(slow, abs=error)


def test_hard_items_make_a_larger_panel_worse():
    random = np.random.default_rng(0)
    errors = np.vstack(
        [simulated_errors(random, n, 11, rate=rate) for n, rate in ((60_000, 0.1), (40_000, 0.6))]
    )
    curve = size_curve(errors, np.zeros(len(errors), dtype=np.int8))
    assert [curve[1], curve[3], curve[11]] == pytest.approx([0.700, 0.724, 0.698], abs=0.003)


def test_leaving_one_of_the_eight_items_out_gains_an_eighth():
    chosen = select(EIGHT_ITEMS, TRUTH, 3, folds=8)
    assert (chosen.panel, chosen.judge, chosen.gain["value"]) == ([0, 1, 2], 0, 1 / 8)
    assert chosen.gain["high"] == pytest.approx(1 / 8 + 1.5 * 1.96 / 8)
