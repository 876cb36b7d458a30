import numpy as np
import pytest

from auditor.core.stats.effective_votes import effective_votes, eigenvalue_votes, panel_worth
from auditor.core.stats.outcomes import MISSING
from auditor.core.stats.phi import pair_counts
from tests.core.stats.simulated import EIGHT_ITEMS, simulated_errors


def worth(outcomes, clusters=None):
    return panel_worth(outcomes, pair_counts(outcomes), clusters)


def errors(items, judges, **how):
    return simulated_errors(np.random.default_rng(1), items, judges, **how)


def width(estimate):
    return estimate["high"] - estimate["low"]


def test_the_worked_example():
    phi = pair_counts(EIGHT_ITEMS).phi
    assert phi[np.triu_indices(3, 1)] == pytest.approx([1, 1 / 3, 1 / 3])
    assert eigenvalue_votes(phi) == pytest.approx(1.3716, abs=5e-5)
    assert worth(np.tile(EIGHT_ITEMS, (20, 1))).effective_votes["value"] == pytest.approx(27 / 19)


def test_nine_judges_at_the_published_correlation_are_worth_the_published_votes():
    assert effective_votes(9, 0.391) == pytest.approx(2.18, abs=0.005)


def test_phi_is_pearsons_correlation_on_the_shared_items():
    outcomes = errors(40_000, 2, phi=0.4)
    outcomes[:9000:2, 0] = outcomes[:9000:3, 1] = MISSING
    shared = outcomes[(outcomes != MISSING).all(axis=1)]
    assert pair_counts(outcomes).phi[0, 1] == pytest.approx(np.corrcoef(shared.T)[0, 1])


def test_judges_that_never_err_together_are_worth_their_seats_and_no_more():
    result = worth(np.tile(np.eye(3, dtype=np.int8), (40, 1)))
    assert result.mean_phi["value"] == pytest.approx(-0.5)
    assert result.effective_votes["value"] == result.effective_votes["high"] == 3


def test_a_judge_that_hardly_errs_is_not_counted():
    outcomes = errors(300, 4, phi=0.4)
    outcomes[:, 3] = np.arange(300) < 4
    assert worth(outcomes).effective_votes["value"] == worth(outcomes[:, :3]).effective_votes["value"]


def test_each_shortfall_is_named():
    apart = errors(200, 3)
    apart[:100, 0] = apart[100:, 1] = MISSING
    assert worth(errors(200, 1)).mean_phi == {"value": None, "reason": "needs 2 judges; has 1"}
    assert worth(errors(99, 3)).mean_phi["reason"] == "needs 100 labelled items; has 99"
    assert worth(errors(100, 3, rate=0)).mean_phi["reason"].endswith("right answers each; has 0")
    assert worth(apart).effective_votes["reason"].endswith("has 2 of 3")


def test_one_thin_pair_in_six_withholds_only_the_eigenvalue():
    outcomes = errors(400, 4, phi=0.3)
    outcomes[:200, 0] = outcomes[200:, 1] = MISSING
    result = worth(outcomes)
    assert result.effective_votes["value"] < 4
    assert result.eigenvalue_votes is None


def test_copies_within_a_trace_do_not_narrow_the_interval():
    once = errors(150, 4, phi=0.4)
    copied, traces = np.repeat(once, 9, axis=0), np.repeat(np.arange(150), 9)
    assert width(worth(copied, traces).mean_phi) == pytest.approx(width(worth(once).mean_phi), rel=0.2)
    assert width(worth(copied).mean_phi) < 0.5 * width(worth(once).mean_phi)


def test_one_trace_for_all_items_still_gives_an_interval():
    outcomes = errors(300, 4, phi=0.4)
    alone = worth(outcomes, np.zeros(300, dtype=int)).mean_phi
    assert width(alone) == pytest.approx(width(worth(outcomes).mean_phi), rel=0.2)


@pytest.mark.parametrize(
    ("items", "judges", "runs"), [(300, 5, 200), (2500, 14, 25)], ids=["few", "bucketed"]
)
def test_the_interval_covers_the_truth(items, judges, runs):
    random, truth = np.random.default_rng(2), effective_votes(judges, 0.2)
    found = [worth(simulated_errors(random, items, judges, rate=0.4, phi=0.2)) for _ in range(runs)]
    votes = [result.effective_votes for result in found]
    assert np.mean([each["low"] <= truth <= each["high"] for each in votes]) >= 0.88
    # Coverage must not come from an interval that is wider than the spread calls for.
    assert np.mean([width(each) for each in votes]) < 5.5 * np.std([each["value"] for each in votes])
