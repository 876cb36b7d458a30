"""Simulated deployments. Each conclusion must hold on nine seeds of ten: set AUDITOR_TEST_RUNS=10 for that."""

import os

import pytest

from tests.support.inputs import audited, doubts, found, is_quiet
from tests.support.scenarios import simulate

UNRELIABLE, UNINFORMATIVE = "judge-unreliable", "judge-uninformative"
RUNS = int(os.environ.get("AUDITOR_TEST_RUNS", "2"))


def audit_of(name, seed=0, config=(), **options):
    document = audited(simulate(name, seed, **options).events, *config, now=1_797_000_000_000_000)
    return document, document["points"]["p"]["panel"]


def holds(name, conclusion, **options):
    return sum(bool(conclusion(*audit_of(name, seed, **options))) for seed in range(RUNS)) >= 0.9 * RUNS


def severities(document, rule):
    return {finding["cause"]: finding["severity"] for finding in found(document, rule)}


def near(figure, value, margin):
    return figure["value"] == pytest.approx(value, abs=margin)


@pytest.mark.parametrize(("false_accepts", "bad"), [(0.4, 0.3), (0.6, 0.1)])
def test_a_lenient_judge_is_unreliable(false_accepts, bad):
    def concludes(document, panel):
        return (
            severities(document, UNRELIABLE) == {"false-accepts": "high"}
            and "lenient side" in found(document, UNRELIABLE)[0]["remedy"]
            and not found(document, UNINFORMATIVE)
            and near(panel["decision"]["false_accepts"], false_accepts, 0.15)
            and near(panel["decision"]["true_pass_rate"], 1 - bad, 0.04)
        )

    assert holds("lenient-judge", concludes, false_accepts=false_accepts, bad=bad, n=1800)


def test_a_harsh_judge_is_a_medium_finding_and_a_sound_one_none():
    harsh, _ = audit_of("lenient-judge", false_accepts=0.03, false_rejects=0.4)
    assert severities(harsh, UNRELIABLE) == {"false-rejects": "medium"}
    assert "strict side" in found(harsh, UNRELIABLE)[0]["remedy"]
    sound, _ = audit_of("lenient-judge", false_accepts=0.05)
    assert is_quiet(sound, UNRELIABLE)
    assert is_quiet(sound, UNINFORMATIVE)


def test_a_high_rate_on_few_labels_is_neither_a_finding_nor_cleared():
    document, _ = audit_of("lenient-judge", n=600, labels=60, bad=0.4, false_accepts=0.35)
    assert "may be chance" in doubts(document, UNRELIABLE)[0]


@pytest.mark.parametrize("bad", [0.03, 0.02, 0.2])
def test_a_rubber_stamp_is_uninformative(bad):
    assert holds(
        "rubber-stamp", lambda document, _: severities(document, UNINFORMATIVE) == {"judge": "high"}, bad=bad
    )


def test_a_rubber_stamp_is_a_high_finding_even_when_hardly_any_work_is_bad():
    assert holds("rubber-stamp", lambda document, _: severities(document, UNRELIABLE), bad=0.01)


def test_a_low_rate_on_few_bad_items_is_not_cleared():
    document, _ = audit_of("lenient-judge", n=100, labels=100, bad=0.05, false_accepts=0)
    assert "may be as high as" in doubts(document, UNRELIABLE)[0]


@pytest.mark.parametrize(
    ("rates", "words"),
    [
        ((0.5, 0.5), "about as often"),
        ((0.9, 0.9), "the opposite"),
        ((0, 1), "fails 100%"),
        ((0.997, 0.003), "passes 99."),
    ],
)
def test_other_judges_that_say_nothing(rates, words):
    document, _ = audit_of("lenient-judge", false_accepts=rates[0], false_rejects=rates[1], labels=1000)
    assert words in found(document, UNINFORMATIVE)[0]["summary"]


def test_a_stamp_beside_a_careful_judge_is_a_medium_finding():
    def concludes(document, panel):
        return (
            severities(document, UNINFORMATIVE) == {"stamp": "medium"} and "if_all" not in panel["decision"]
        )

    assert holds("stamp-in-panel", concludes)


@pytest.mark.parametrize("faults", [(0.05, 0.1, 0.15), (0.1, 0.2), (0.01, 0.05, 0.1, 0.2)])
def test_undeclared_criteria_are_a_question_and_no_finding(faults):
    def concludes(document, panel):
        decision = panel["decision"]
        return (
            decision["source"] == "assumed"
            and decision["if_all"]["false_accepts"]["value"] < 0.1
            and not found(document, UNRELIABLE) + found(document, UNINFORMATIVE)
        )

    assert holds("criteria", concludes, faults=list(zip("abcd", faults, strict=False)))


def test_declaring_how_they_combine_settles_it():
    document, panel = audit_of("criteria", config=["points: {p: {combine: all}}"])
    assert panel["decision"]["source"] == "declared"
    assert "if_all" not in panel["decision"]
    assert is_quiet(document, UNRELIABLE)
    assert not found(document, UNINFORMATIVE)
    assert found(audit_of("criteria", config=["points: {p: {combine: majority}}"])[0], UNRELIABLE)


@pytest.mark.parametrize("each", [0.3, 0.6])
def test_a_cascade_is_measured_end_to_end(each):
    def concludes(document, panel):
        decision, (screen, review) = panel["decision"], panel["decision"]["stages"]
        return (
            (decision["combine"], decision["source"]) == ("cascade", "observed")
            and near(decision["false_accepts"], each**2, 0.04)
            and near(screen["bad_removed"], 1 - each, 0.04)
            and near(review["bad_removed"], each * (1 - each), 0.04)
            and all(near(judge["false_accepts"], each, 0.08) for judge in panel["judges"].values())
            and "every stage saw" in panel["mean_phi"]["reason"]
            and bool(found(document, UNRELIABLE)) == (each > 0.5)
        )

    assert holds("cascade", concludes, false_accepts=each)


def test_labels_on_failures_alone_cannot_tell_and_ask_for_passes():
    def concludes(document, panel):
        return (
            panel["decision"]["false_accepts"]["reason"] == "needs labels on 10 passed items"
            and panel["judges"]["judge"]["accuracy"]["value"] is None
            and panel["labels_needed"]["more"] == 10
            and doubts(document, UNRELIABLE)
            and not found(document, UNINFORMATIVE)
        )

    assert holds("only-failures-labelled", concludes)


@pytest.mark.parametrize("passes_labelled", [0.1, 0.3])
def test_labels_mostly_on_failures_are_weighted(passes_labelled):
    def concludes(document, panel):
        figures = panel["decision"]["false_accepts"], panel["judges"]["judge"]["false_accepts"]
        return found(document, UNRELIABLE) and all(near(figure, 0.5, 0.08) for figure in figures)

    assert holds("only-failures-labelled", concludes, passes_labelled=passes_labelled)


def test_an_inverted_scorer_is_uninformative_and_a_good_one_is_cleared():
    assert holds(
        "inverted-scorer", lambda document, _: "run against" in found(document, UNINFORMATIVE)[0]["summary"]
    )
    assert holds(
        "good-scorer", lambda document, _: is_quiet(document, UNINFORMATIVE) and not document["findings"]
    )
