import numpy as np
import pytest

from auditor.core import panel_report
from auditor.core.advice.block import advice_block
from auditor.core.advice.errors_removed import errors_removed
from auditor.core.advice.words import what_to_do
from auditor.core.decision.block import decision_block
from auditor.core.panel.table import Judge, Table
from auditor.core.stats.outcomes import MISSING


def votes_of(rates, items=3000, bad=0.3):
    """`rates` holds each judge's false accepts and false rejects."""
    random = np.random.default_rng(0)
    good = random.random(items) >= bad
    accepts, rejects = np.array(rates).T
    passes = random.random((items, len(rates))) < np.where(good[:, None], 1 - rejects, accepts)
    return passes.astype(np.int8), good.astype(np.int8)


def table_of(votes, good, **declared):
    return Table(
        [Judge(name) for name in "abcde"[: votes.shape[1]]], ["fail", "pass"], votes, good, **declared
    )


def advised(votes, good, **declared):
    table = table_of(votes, good, **declared)
    return advice_block(table, decision_block(table))


def test_the_cost_of_a_false_accept_decides_between_a_strict_and_a_lenient_judge():
    votes, good = votes_of([(0.01, 0.35), (0.3, 0.01)])
    assert advised(votes, good, combine="any", false_accept_cost=20)["keep"] == ["a"]
    assert "keep" not in advised(votes, good, combine="all", false_accept_cost=20)
    assert advised(votes, good, combine="majority", false_accept_cost=0.3)["keep"] == ["b"]


def test_the_error_is_the_weighted_sum_of_both_rates_and_adds_up_with_the_gain():
    votes, good = votes_of([(0.05, 0.05), (0.4, 0.4), (0.4, 0.4)])
    advice = advised(votes, good, combine="majority", false_accept_cost=5)["advice"]
    passed, bad = votes.sum(axis=1) >= 2, good == 0
    worst = 5 * bad.sum() + (~bad).sum()
    assert advice["error"] == pytest.approx((5 * (passed & bad).sum() + (~passed & ~bad).sum()) / worst)
    assert advice["passing_everything"] == pytest.approx(5 * bad.sum() / worst)
    assert advice["error"] - advice["fewer"]["gain"]["value"] == pytest.approx(advice["fewer"]["error"])
    assert advice["drop"] == ["b", "c"]


def test_noisy_judges_are_dropped_when_that_helps_however_they_combine():
    assert advised(*votes_of([(0.05, 0.05), (0.4, 0.4), (0.4, 0.4)]))["keep"] == ["a"]


def test_a_drop_that_would_hurt_if_all_must_pass_waits_for_the_declaration():
    votes, good = votes_of([(0.25, 0.02), (0.7, 0.02), (0.7, 0.02)], bad=0.03, items=20_000)
    assert not table_of(votes, good).combining.in_doubt
    assert advised(votes, good)["advice"]["conclusion"] == "depends"
    assert advised(votes, good, combine="majority")["keep"] == ["a"]


def test_a_veto_that_was_never_used_is_kept():
    assert "keep" not in advised(*votes_of([(0.1, 0.1), (1, 0)]), combine="all")


def test_judges_that_all_pass_everything_are_not_endorsed():
    assert "no better than passing everything" in what_to_do(advised(*votes_of([(1, 0)] * 2))["advice"])


def test_labels_on_failures_above_all_are_weighted():
    votes, good = votes_of([(0.05, 0.05), (0.4, 0.4), (0.4, 0.4)], items=20_000)
    skipped = (votes.sum(axis=1) >= 2) & (np.arange(len(good)) % 10 > 0)
    some, every = (
        advised(votes, truth, combine="majority")["advice"]
        for truth in (np.where(skipped, MISSING, good), good)
    )
    assert some["error"] == pytest.approx(every["error"], abs=0.02)


def test_without_bad_labels_nobody_is_dropped():
    block = advised(*votes_of([(0, 0.3), (1, 0)], bad=0, items=300))
    assert block["advice"]["reason"] == "needs 10 bad and 10 good labelled items; has 0 and 300"
    assert "keep" not in block


def test_independent_judges_remove_most_errors_and_copies_remove_none():
    votes, good = votes_of([(0.1, 0.1)] * 3)
    # A majority of three errs on 2.8% of items.
    assert errors_removed(table_of(votes, good))["errors_removed"]["overall"]["value"] == pytest.approx(
        0.7, abs=0.07
    )
    copies = errors_removed(table_of(votes[:, [0, 0, 0]], good))["errors_removed"]
    assert (copies["overall"]["value"], copies["bad_items"]["value"]) == (0, 0)


def test_classes_are_advised_by_accuracy_in_a_notebook_too():
    votes, good = votes_of([(0.05, 0.05), (0.4, 0.4), (0.4, 0.4)], items=600)
    words = np.array(["cat", "dog"])
    panel = panel_report(dict(zip("abc", words[votes].T, strict=True)), words[good])
    assert (panel["advice"]["basis"], panel["keep"]) == ("accuracy", ["a"])
    whole = panel["against_best_judge"]
    assert whole["baseline"] + whole["gain"]["value"] == pytest.approx(panel["majority_accuracy"]["value"])
