"""Seeded simulations. Set AUDITOR_TEST_RUNS for more of them, and pass -s to see the shares."""

import os
from collections import Counter
from types import SimpleNamespace

import numpy as np

from auditor.core.panel.errors import correlation, joint_failures, same_wrong_answers
from auditor.core.panel.figures import headline
from auditor.core.panel.table import Judge, Table
from auditor.core.panel.vote import against_best_judge, ballots_of, recommendation, vote_figures
from auditor.core.rules import correlated_panel
from auditor.core.rules.base import Hit
from auditor.core.stats.agreement import agreement
from tests.core.stats.simulated import simulated_errors

RUNS = int(os.environ.get("AUDITOR_TEST_RUNS", "50"))
ITEMS = 300


def table_of(answers, truth, labels=2):
    return Table([Judge(name) for name in "abcde"], list("wxyz"[:labels]), answers, truth)


def test_intervals_cover_the_true_figures():
    random, covered = np.random.default_rng(1), Counter()
    # Five judges with 20% error, who all copy one draw on 40% of the items.
    independent, vote, breach = 0.94208, 0.4 * 0.8 + 0.6 * 0.94208, 0.4 * 0.2 + 0.6 * 0.26272
    for _ in range(RUNS):
        truth = random.integers(2, size=ITEMS)
        table = table_of(simulated_errors(random, ITEMS, 5, phi=0.4) ^ truth[:, None], truth)
        block = headline(table) | vote_figures(ballots_of(table))
        truth = random.integers(4, size=ITEMS)
        answers = simulated_errors(random, ITEMS, 5, rate=0.4) * random.integers(1, 4, size=(ITEMS, 5))
        same = same_wrong_answers(table_of((answers + truth[:, None]) % 4, truth, 4))
        for name, figure, true in [
            ("effective votes", block["effective_votes"], 5 / 2.6),
            ("vote", block["majority_accuracy"], vote),
            ("independent", block["independent_accuracy"], independent),
            ("gap", block["condorcet_gap"], independent - vote),
            ("breach", block["voting"]["breach_rate"], breach),
            ("gain", against_best_judge(ballots_of(table))["gain"], vote - 0.8),
            ("alpha", agreement(table.answers).alpha, 1 - 2 * 0.6 * 0.32),
            ("same answer", same["agreement_when_both_wrong"], 1 / 3),
        ]:
            covered[name] += figure["low"] <= true <= figure["high"]
    shares = {name: count / RUNS for name, count in covered.items()}
    print(shares)
    assert min(shares.values()) >= 0.95 - 3 * (0.95 * 0.05 / RUNS) ** 0.5
    assert 0.92 <= np.mean(list(shares.values())) <= 0.985


def raises_the_alarm(table):
    panel = headline(table) | joint_failures(table) | correlation(table, table.counts)
    analysis = SimpleNamespace(panel=panel | {"shared_miss_traces": []})
    return any(
        isinstance(one, Hit) for one in correlated_panel.check(analysis, correlated_panel.RULE.thresholds)
    )


def test_judges_that_only_find_the_same_class_hard_rarely_raise_the_alarm():
    random, alarms = np.random.default_rng(2), 0
    for _ in range(2 * RUNS):
        bad = (random.random((ITEMS, 1)) < 0.3).astype(int)
        errors = random.random((ITEMS, 5)) < np.where(bad, 0.4, 0.05)
        alarms += raises_the_alarm(table_of(errors ^ bad, bad[:, 0]))
    print(f"false alarms: {alarms} of {2 * RUNS}")
    assert alarms <= 0.05 * 2 * RUNS
    assert raises_the_alarm(table_of(simulated_errors(random, ITEMS, 5, phi=0.4), np.zeros(ITEMS, dtype=int)))


def test_a_panel_is_recommended_only_when_it_beats_the_best_judge():
    random = np.random.default_rng(3)

    def advice(rates):
        answers = (random.random((1000, 5)) < rates).astype(int)
        return recommendation(ballots_of(table_of(answers, np.zeros(1000, dtype=int))), 3)

    # With two judges at 20% error, one at 6% is better alone.
    assert sum(advice([0.06, 0.2, 0.2, 0.2, 0.2])["recommended"] for _ in range(RUNS)) <= 0.02 * RUNS
    chosen = advice([0.45, 0.2, 0.2, 0.45, 0.2])
    assert (chosen["recommended"], chosen["judges"]) == (True, ["b", "c", "e"])
