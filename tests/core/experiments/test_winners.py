"""When a winner is named. AUDITOR_TEST_RUNS=10 holds each scenario to nine seeds of ten."""

import os

import pytest

from auditor.core.clock import MINUTE
from auditor.core.experiments.winners import holm
from auditor.reports.sections.experiments import outcomes as sentences
from auditor.reports.sections.experiments import sections
from scripts.validate_experiments import ever_wins
from tests.core.experiments.test_experiments import canary, experiment, outcomes
from tests.support.inputs import NOW, audited, doubts, event, found, is_quiet, rules_in
from tests.support.scenarios import simulate

RUNS = int(os.environ.get("AUDITOR_TEST_RUNS", "1"))
CANARIES = [canary("memory", True, True), canary("control", False, False)]


def holds(conclusion, name, **options):
    documents = [audited(simulate(name, seed, **options).events) for seed in range(RUNS)]
    right = sum(bool(conclusion(one, one["experiments"]["x"])) for one in documents)
    print(f"{name} {options}: {right} of {RUNS}")
    return right >= 0.9 * RUNS


def compared(events):
    return audited(events)["experiments"]["e"]["comparisons"][0]


def said(events):
    return sentences(audited(events)["experiments"]["e"])[0]


def scored(cases, **arms):
    """Each arm's verdict, from the number of its case."""
    for case in range(cases):
        for arm, verdict in arms.items():
            where = {"trace": f"{arm}{case}"}
            yield event("output", "w", "none", experiment="e", arm=arm, case=f"c{case}", **where)
            yield event("verdict", "j", "none", **verdict(case), **where)
            yield event("end", outcome="success", **where)


@pytest.mark.parametrize("crashes", [0.15, 0.35, 0.7])
def test_an_arm_that_crashes_does_not_win(crashes):
    def is_right(document, result):
        severities = [one["severity"] for one in found(document, "unbalanced-arms")]
        return severities == ["high"] and result["comparisons"][0]["winner"] is None

    assert holds(is_right, "arm-crashes", crashes=crashes)


@pytest.mark.parametrize(("new", "winner"), [(0.45, "control"), (0.75, "control"), (0.9, "new"), (0.8, None)])
def test_scores_are_compared_and_endings_are_not(new, winner):
    def is_right(_, result):
        arm = result["arms"]["new"]
        return (
            result["comparisons"][0]["winner"] == winner
            and result["effect"]["value"] == pytest.approx(new - 0.8, abs=0.02)
            and arm["scores"]["judge"]["value"] == pytest.approx(new, abs=0.02)
            and arm["success"]["value"] is None
        )

    assert holds(is_right, "scored-arms", new=new)


@pytest.mark.parametrize("new", [0.05, 0.8, 1])
def test_nothing_wins_after_a_failed_canary(new):
    def is_right(document, result):
        return (
            rules_in(document) == ["canary-failed"]
            and result["comparisons"][0]["winner"] is None
            and sentences(result) == ["There is no winner, because a canary failed."]
        )

    assert holds(is_right, "failed-canary", new=new)


def test_a_canary_that_was_mended_before_the_run_or_is_a_namesakes_voids_nothing():
    runs = list(experiment(outcomes(30, 0, 60), time=NOW - 5 * MINUTE))
    failed = canary("memory", True, False, time=NOW - 9 * MINUTE)
    for passed_at, winner in (NOW - 7 * MINUTE, "memory"), (NOW, None):
        assert compared([failed, *runs, CANARIES[0] | {"time": passed_at}])["winner"] == winner
    own = [one | {"point": "forge", "time": NOW} for one in CANARIES]
    assert compared([failed | {"point": "other"}, *own, *runs])["winner"] == "memory"


def test_a_winner_is_qualified_until_something_shows_that_the_arms_differ():
    runs = list(experiment(outcomes(30, 0, 60)))
    assert "nothing shows that the arms differ" in said(runs)
    assert said([*CANARIES, *runs]) == "The arm “memory” is better, by 50.0 points."


def test_the_canary_of_one_variant_does_not_vouch_for_another():
    arms = {name: lambda _: {"verdict": "pass"} for name in ("control", "memory", "terse")}
    document = audited([*CANARIES, *scored(3, **arms)])
    assert [one["shown_to_differ"] for one in document["experiments"]["e"]["comparisons"]] == [True, False]
    assert found(document, "unverified-arms")


def test_one_hashed_case_does_not_make_the_arms_identical():
    runs = list(experiment(outcomes(30, 0, 100), identical=1))
    document = audited(runs[:4] + [one | {"prompt_hash": None} for one in runs[4:]])
    result = document["experiments"]["e"]
    assert (result["identical_share"]["value"], result["effect"]["n"]) == (0.01, 99)
    assert not found(document, "identical-arms")
    assert "99 of 100" in doubts(document, "identical-arms")[0]
    assert next(sections(result)).lead == "We cannot tell: most cases have no prompt hash."


def test_a_winner_must_win_whatever_the_missing_runs_would_have_done():
    def without(lost):
        gone = {f"e-memory-{99 - case}" for case in range(lost)}
        return [one for one in experiment(outcomes(25, 0, 100)) if one["trace"] not in gone]

    assert compared(without(3))["winner"] == "memory"
    assert is_quiet(audited(without(3)), "unbalanced-arms")
    (measure,) = compared(without(30))["measures"]
    bounds = [measure[key]["effect"]["value"] for key in ("if_missing_failed", "if_missing_succeeded")]
    assert (bounds, compared(without(30))["winner"]) == ([-0.05, 0.25], None)
    figures = list(sections(audited(without(30))["experiments"]["e"]))[1].parts[0].items
    assert [one.value for one in figures] == ["−5.0", "+25.0"]
    assert "“memory” lacks a result for 30 of 100 cases" in said(without(30))


def test_a_run_whose_judge_failed_is_missing_however_it_ended():
    events = scored(
        60,
        control=lambda _: {"verdict": "pass"},
        new=lambda case: {"error": "timeout"} if case % 2 else {"verdict": "pass"},
    )
    assert compared(events)["missing"]["arm"] == 30


def test_few_or_unpaired_cases_cannot_show_an_imbalance():
    assert "needs 30" in doubts(audited(experiment(outcomes(0, 0, 5))), "unbalanced-arms")[0]
    apart = [one | {"item": one["trace"]} for one in experiment(outcomes(0, 0, 90))]
    document = audited(one for place, one in enumerate(apart) if place < 20 or "control" in one["trace"])
    assert not found(document, "unbalanced-arms")
    assert "share no `case`" in doubts(document, "unbalanced-arms")[0]


def test_scores_decide_where_both_arms_pass():
    events = list(
        scored(
            40,
            control=lambda _: {"verdict": "pass", "score": 9},
            new=lambda _: {"verdict": "pass", "score": 7},
        )
    )
    assert (compared(events)["winner"], compared(events)["effect"]["value"]) == ("control", 0)
    assert "by 2.00 in the score from j" in said(events)


def test_arms_that_lead_on_different_scores_have_no_winner():
    events = scored(
        40,
        control=lambda _: {"scores": {"tone": 90, "facts": 0.5}},
        new=lambda _: {"scores": {"tone": 60, "facts": 0.9}},
    )
    assert compared(events)["conclusion"] == "mixed"


def test_a_score_that_is_higher_on_failures_does_not_count_as_merit():
    def harm(every):
        return lambda case: (
            {"verdict": "pass", "score": 0.1} if case % every else {"verdict": "fail", "score": 0.9}
        )

    assert compared(scored(100, control=harm(2), new=harm(20)))["winner"] == "new"


def test_a_number_too_large_to_be_a_score_is_a_missing_result():
    events = scored(40, control=lambda _: {"score": 1}, new=lambda case: {"score": 1e308 if case < 5 else 1})
    assert compared(events)["missing"]["arm"] == 5


def test_holm_matches_a_worked_example_and_spans_the_arms():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    arms = {name: lambda _: {"verdict": "fail"} for name in ("control", "v1", "v2", "v3")}
    lucky = {"lucky": lambda case: {"verdict": "pass" if case < 10 else "fail"}}
    assert compared(scored(30, control=arms["control"], **lucky))["winner"] == "lucky"
    among_many = compared(scored(30, **arms, **lucky))
    assert (among_many["arm"], among_many["winner"]) == ("lucky", None)


def test_equal_arms_seldom_win_at_any_look_and_a_real_gain_does():
    assert sum(ever_wins(seed, arms=5, cases=300) for seed in range(20)) <= 1
    assert ever_wins(0, arms=2, cases=300, gain=0.2)
