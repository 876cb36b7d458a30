import numpy as np
import pytest

from auditor.core.judges.flags import is_miscalibrated
from auditor.core.stats.calibration import calibration


def test_brier_and_calibration_error():
    block = calibration([0.9, 0.9, 0.6, 0.6], [True, False, True, True], minimum=4)
    assert (block["brier"], block["ece"]) == pytest.approx((0.285, 0.4))


def test_certainty_belongs_to_the_last_bin():
    assert len(calibration([0.9, 1.0] * 50, [True] * 100)["bins"]) == 1


def test_a_calibrated_judge_passes_its_noise_floor_one_time_in_twenty():
    random = np.random.default_rng(0)
    blocks = [calibration(row, random.random(100) < row) for row in random.uniform(0.5, 1, (200, 100))]
    assert np.mean([block["ece"] for block in blocks]) == pytest.approx(0.07, abs=0.01)
    assert 2 <= sum(block["ece"] > block["noise_floor"] for block in blocks) <= 17
    assert not any(is_miscalibrated(block, error=0) for block in blocks)
