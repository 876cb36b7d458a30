import numpy as np
import pytest

from auditor.core.stats.cascade import cascade


def simulated(seed, items=200, checks=8, blind=0.0):
    random = np.random.default_rng(seed)
    # A mean and a correlation of 0.3.
    chances = np.where(random.random(items) < blind, 1, random.beta(0.7, 49 / 30, items))
    return (random.random((items, checks)) < chances[:, None]).tolist()


def truly_passing(depth, blind=0.0):
    return blind + (1 - blind) * np.prod([(0.7 + j) / (7 / 3 + j) for j in range(depth)])


def covers(estimate, truth):
    return estimate["low"] <= truth <= estimate["high"]


def test_a_flat_spread_with_extra_full_passes_withholds_the_ceiling():
    block = cascade([[j < x for j in range(8)] for x in [*range(9), 8] for _ in range(20)])
    fitted = block["mu"], block["rho"], block["blind_share"]["value"], block["p"]
    assert fitted == pytest.approx((1 / 2, 1 / 3, 0.1, 0.071), abs=5e-4)
    fifth = block["curve"][4]
    assert (fifth["passing"]["value"], fifth["if_independent"]) == pytest.approx((0.25, 0.0503), abs=1e-4)
    assert (block["ceiling"], len(block["curve"])) == (None, 16)


def test_independence_understates_as_published():
    from auditor.core.stats.cascade_fit import passing

    def bad_among_accepted(share):
        return share / (1 + share)

    shares = {depth: passing(np.array([[0.3], [0.3], [0.0]]), depth)[0] for depth in (5, 10)}
    ratios = [bad_among_accepted(share) / bad_among_accepted(0.3**depth) for depth, share in shares.items()]
    assert [round(ratio) for ratio in ratios] == [19, 3033]


def test_gates_that_stop_at_a_rejection_are_fitted_but_not_counted():
    whole = simulated(1, 2000, blind=0.1)
    stopped = cascade([row[: row.index(False) + 1] if False in row else row for row in whole])
    assert covers(stopped["curve"][4]["passing"], truly_passing(5, 0.1))
    assert {step["observed"] for step in stopped["curve"]} == {None}
    assert cascade(whole)["curve"][4]["observed"] == pytest.approx(truly_passing(5, 0.1), abs=0.02)


def test_it_refuses_what_the_data_cannot_carry():
    assert "50" in cascade(simulated(0, 49))["blind_share"]["reason"]
    steady = cascade([[True, True], [False, False]] * 100)
    assert (steady["curve"], steady["accept_rate"]["value"]) == ([], 0.5)
    shallow = cascade(simulated(0, checks=4) + simulated(1, 49))
    assert (len(shallow["curve"]), shallow["blind_share"]["value"], shallow["p"]) == (4, None, None)


def test_a_large_shallow_sample_keeps_an_interval_as_wide_as_the_binomial():
    block = cascade([[True, True], [True, False], [False, True], [False, False]] * 25_000)
    both = block["curve"][1]["passing"]
    assert both["high"] - both["low"] == pytest.approx(2 * 1.96 * (0.25 * 0.75 / 1e5) ** 0.5, rel=0.1)


@pytest.mark.parametrize(("blind", "alarms"), [(0.0, range(2)), (0.1, range(16, 26))])
def test_intervals_cover_and_only_a_blind_spot_gets_a_ceiling(blind, alarms):
    blocks = [cascade(simulated(seed, blind=blind)) for seed in range(25)]
    assert sum(block["ceiling"] is not None for block in blocks) in alarms
    assert sum(covers(block["blind_share"], blind) for block in blocks) >= 22
    assert sum(covers(block["curve"][15]["passing"], truly_passing(16, blind)) for block in blocks) >= 22
