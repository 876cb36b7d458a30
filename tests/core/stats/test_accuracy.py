import numpy as np
import pytest

from auditor.core.estimates import proportion
from auditor.core.stats.accuracy import accuracy
from auditor.core.stats.outcomes import MISSING, RIGHT, WRONG


def test_missing_answers_are_neither_right_nor_wrong():
    assert accuracy(np.array([RIGHT, RIGHT, WRONG, MISSING])) == proportion(2, 3)
    assert accuracy(np.array([MISSING]))["value"] is None


@pytest.mark.parametrize("hits", [40, 50])
def test_copies_within_a_trace_count_as_one_item(hits):
    once = np.array([RIGHT] * hits + [WRONG] * (50 - hits))
    copied = accuracy(np.repeat(once, 10), np.repeat(np.arange(50), 10))
    assert copied == pytest.approx(proportion(hits, 50) | {"n": 500}, abs=0.003)
