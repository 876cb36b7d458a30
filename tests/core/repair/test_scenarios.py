"""Simulated loops with a known truth."""

import pytest

from auditor.core.clock import SECOND
from auditor.reports.sections.repair import headline, sections
from tests.support.inputs import audited, doubts, found, is_quiet
from tests.support.scenarios import START, World, simulate

SEEDS = range(3)
LATER = (START + 10**7) * SECOND


def audit(world):
    document = audited(world.events, now=LATER)
    return document, document["points"]["p"]["repair"]


def leads(repair):
    return {section.title: section.lead for section in sections(repair)}


def advice(document):
    return " ".join(finding["remedy"] for finding in document["findings"]).lower()


@pytest.mark.parametrize(("seed", "false_accepts"), list(enumerate([0.4, 0.4, 0.15, 0.7])))
def test_a_repairer_that_mends_nothing_converges_falsely(seed, false_accepts):
    document, repair = audit(simulate("lucky-repair", seed, false_accepts=false_accepts))
    (finding,) = found(document, "false-convergence")
    assert (finding["severity"], finding["evidence"]["really_bad"]["value"]) == ("high", 1)
    for figure in ("try_passes", "false_accepts"):
        assert repair["luck"][figure]["value"] == pytest.approx(false_accepts, abs=0.1)
    assert leads(repair)["Repair or luck?"] == "Luck alone could explain these passes."
    assert headline(repair)[1].label == "Converged on bad work"
    assert "allow more" not in advice(document)


@pytest.mark.parametrize(("seed", "hopeless"), list(enumerate([0.5, 0.5, 0.2, 0.8])))
def test_the_curve_ends_at_the_share_that_converged(seed, hopeless):
    document, repair = audit(simulate("stopped-early", seed, hopeless=hopeless))
    share = repair["curve"][-1]["share"]["value"]
    assert share == pytest.approx(repair["classes"]["converged"] / repair["loops"])
    assert share == pytest.approx((1 - hopeless) * (1 - 0.6**6), abs=0.07)
    assert "first repeat" not in advice(document)
    assert "allow more" not in advice(document)


@pytest.mark.parametrize("seed", SEEDS)
def test_prose_says_nothing_of_how_loops_fail(seed):
    document, repair = audit(simulate("reworded", seed))
    assert {name for name, count in repair["classes"].items() if count} == {"converged", "unknown"}
    assert "cannot tell how the loops fail" in advice(document)
    assert "worse" not in advice(document)
    assert doubts(document, "repair-stuck")
    assert repair["payoff"]["after"] == 1


@pytest.mark.parametrize("seed", range(10))
def test_a_healthy_loop_is_left_to_run(seed):
    document, repair = audit(simulate("healthy-loop", seed))
    assert {finding["severity"] for finding in document["findings"]} == {"low"}
    assert advice(document).startswith("let these loops run")
    assert repair["payoff"]["after"] is None
    assert doubts(document, "false-convergence") == ["needs 20 labelled converged loops; has 0"]


def mending(seed, mends, false_accepts, loops=200):
    """Every attempt is labelled."""
    world = World(seed)
    for trace in range(loops):
        mended_at = next(attempt for attempt in range(999) if world.chance(mends))
        start = len(world.events)
        world.loop(trace, lambda at, good=mended_at: world.passes(at >= good, false_accepts, 0), 4)
        for attempt in range((len(world.events) - start) // 2):
            world.add("label", trace, truth="pass" if attempt >= mended_at else "fail", attempt=attempt)
    return world


@pytest.mark.parametrize("seed", SEEDS)
def test_real_repairs_under_a_sound_judge_are_cleared(seed):
    document, repair = audit(mending(seed, 0.5, 0.03))
    assert is_quiet(document, "false-convergence")
    assert repair["luck"]["false_accepts"] == document["points"]["p"]["panel"]["decision"]["false_accepts"]
    assert leads(repair)["Repair or luck?"] == "Tries pass more often than luck alone would give."


def test_a_share_of_bad_work_near_the_threshold_is_not_cleared():
    document, _ = audit(mending(0, 0.5, 0.2, loops=100))
    assert doubts(document, "false-convergence")
