import numpy as np
import pytest

from auditor.core.stats.agreement import agreement, cohen_kappa
from auditor.core.stats.same_error import mean_rate, same_errors
from tests.core.stats.simulated import EIGHT_ITEMS


def test_the_eight_items_have_the_known_kappas_and_alpha():
    found = agreement(EIGHT_ITEMS, minimum=1)
    assert cohen_kappa(EIGHT_ITEMS[:, 0], EIGHT_ITEMS[:, 2]) == pytest.approx(1 / 3)
    assert (found.fleiss, found.alpha["value"]) == pytest.approx((5 / 9, 31 / 54))


def test_alpha_allows_gaps():
    # Seven verdicts count, three of one label and four of the other; the second item holds the disagreement.
    found = agreement(np.array([[0, 0, -1], [0, 1, 1], [1, -1, 1], [-1, -1, 0]]), minimum=1)
    assert (found.raw["value"], found.alpha["value"]) == pytest.approx((5 / 7, 1 / 2))
    assert (found.alpha["n"], found.fleiss) == (3, None)


def test_one_label_has_agreement_but_no_alpha():
    found = agreement(np.zeros((100, 3), dtype=np.int8))
    assert found.raw["low"] < found.raw["value"] == 1
    assert "only one label" in found.alpha["reason"]


def test_the_same_wrong_answer_is_set_against_habit():
    answers, truth = np.array([[1, 1], [1, 1], [1, 2], [2, 2], [0, 0], [-1, -1]]), np.zeros(6, dtype=int)
    counts = same_errors(answers, truth)
    assert [matrix[0, 1] for matrix in counts] == [4, 3, 2]
    assert mean_rate(answers, truth, counts, np.triu(counts.joint > 0, 1))["value"] == 3 / 4
