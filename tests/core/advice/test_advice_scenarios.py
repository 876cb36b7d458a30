"""Simulated deployments. AUDITOR_TEST_RUNS=10 holds each conclusion to nine seeds of ten; -s shows the counts."""

import os

import pytest

from auditor.core.clock import SECOND
from tests.support.inputs import audited, doubts, found
from tests.support.scenarios import START, simulate

RUNS = int(os.environ.get("AUDITOR_TEST_RUNS", "1"))
NOW = (START + 1_000_000) * SECOND
VOTE_RULES = ("correlated-panel", "panel-below-best-judge", "panel-monoculture")


def audit_of(name, seed=0, combine=None, **options):
    configs = [f"points: {{p: {{combine: {combine}}}}}"] if combine else []
    document = audited(simulate(name, seed, **options).events, *configs, now=NOW)
    return document, document["points"]["p"]["panel"]


def holds(conclusion, name, **options):
    right = sum(bool(conclusion(*audit_of(name, seed, **options))) for seed in range(RUNS))
    print(f"{name} {options}: {right} of {RUNS}")
    return right >= 0.9 * RUNS


def drops_nobody(document, panel):
    return "keep" not in panel and not any("alone" in one["remedy"] for one in document["findings"])


@pytest.mark.parametrize("bad", [0.015, 0.03, 0.3])
def test_the_careful_judge_is_kept_and_not_the_stamp(bad):
    def is_right(document, panel):
        useless = [one["components"] for one in found(document, "judge-uninformative")]
        return panel.get("keep") == ["careful"] and useless == [["stamp"]]

    assert holds(is_right, "stamp-in-panel", bad=bad)


@pytest.mark.parametrize("blind", [0.25, 0.5, 0.8])
def test_judges_with_one_blind_spot_are_one_vote_on_bad_work(blind):
    def is_right(document, panel):
        return [
            (one["severity"], one["evidence"]["effective_votes_on_bad_items"]["value"])
            for one in found(document, "correlated-panel")
        ] == [("high", pytest.approx(1))]

    assert holds(is_right, "same-blind-spot", blind=blind)


@pytest.mark.parametrize(
    "rates", [(0.05, 0.1, 0.15), (0.01, 0.02, 0.3), (0.2, 0.2, 0.2), (0.04, 0.2), (0.03, 0.05, 0.08, 0.1)]
)
def test_undeclared_criteria_get_a_question_and_no_advice(rates):
    def is_right(document, panel):
        asks = "must all of them pass?" in "".join(doubts(document, "panel-below-best-judge"))
        return (
            asks and drops_nobody(document, panel) and not any(found(document, rule) for rule in VOTE_RULES)
        )

    assert holds(is_right, "criteria", faults=[(f"check{at}", rate) for at, rate in enumerate(rates)])


def test_declaring_how_the_criteria_combine_settles_the_advice():
    document, panel = audit_of("criteria", combine="all")
    assert panel["advice"]["conclusion"] == "no-gain"
    assert not any(found(document, rule) + doubts(document, rule) for rule in VOTE_RULES)
    document, panel = audit_of("criteria", combine="majority")
    assert panel["keep"] == ["faithfulness"]
    assert found(document, "panel-below-best-judge")
    assert found(document, "panel-monoculture")


@pytest.mark.parametrize("rate", [0.1, 0.3, 0.6])
def test_a_cascade_keeps_its_stages(rate):
    def is_right(document, panel):
        decision = panel["decision"]
        return (
            (decision["combine"], decision["source"]) == ("cascade", "observed")
            and decision["false_accepts"]["value"] == pytest.approx(rate**2, abs=0.04)
            and drops_nobody(document, panel)
            and "every stage saw" in doubts(document, "correlated-panel")[0]
        )

    assert holds(is_right, "cascade", false_accepts=rate)


def test_a_healthy_panel_raises_nothing_high():
    def is_right(document, panel):
        return drops_nobody(document, panel) and all(
            one["severity"] != "high" for one in document["findings"]
        )

    assert holds(is_right, "healthy-panel")
