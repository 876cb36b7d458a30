import csv
from functools import cache
from types import SimpleNamespace

import pytest

from auditor.core.config import Config
from auditor.core.events import Verdict
from auditor.core.history import History
from auditor.core.panel.block import panel_block
from auditor.core.rules import correlated_panel, panel_below_best_judge
from auditor.core.rules.base import Hit
from tests.shared_data import public_data


@cache
def block_of(name):
    with public_data(name).open(newline="") as file:
        events = [
            Verdict(
                trace=row["item"],
                item=row["item"],
                component=row["judge"],
                model=row["model"],
                verdict=row["verdict"] or None,
                truth=row["truth"],
                received=place,
            )
            for place, row in enumerate(csv.DictReader(file))
        ]
    return panel_block(History("p", events, Config(), 0))


@pytest.mark.parametrize(
    ("name", "judges", "phi", "votes"),
    [
        ("llmbar/six-models.csv", 6, 0.3652, 2.123),
        ("llmbar/one-model-15-prompts.csv", 15, 0.5553, 1.710),
        ("nq301/verdicts.csv", 3, 0.5692, 1.403),
    ],
)
def test_real_panels_are_worth_the_known_votes(name, judges, phi, votes):
    block = block_of(name)
    assert block["measured_judges"] == judges
    assert block["mean_phi"]["value"] == pytest.approx(phi, abs=5e-5)
    assert block["effective_votes"]["value"] == pytest.approx(votes, abs=5e-4)
    assert block["cofailure"]["p"] == 1 / 2000
    assert block["periods"] == []


@pytest.mark.parametrize(
    ("name", "complete", "limits"),
    [("llmbar/six-models.csv", 414, (1.97, 2.30)), ("llmbar/one-model-15-prompts.csv", 418, (1.57, 1.87))],
)
def test_real_panels_have_the_known_intervals(name, complete, limits):
    block = block_of(name)
    assert (block["items"], block["complete"]) == (419, complete)
    assert (block["effective_votes"]["low"], block["effective_votes"]["high"]) == pytest.approx(
        limits, abs=0.03
    )


def test_right_answers_match_the_published_counts():
    judges = block_of("llmbar/six-models.csv")["judges"]
    right = [round(judge["accuracy"]["value"] * judge["accuracy"]["n"]) for judge in judges.values()]
    assert sorted(right) == [170, 185, 205, 233, 285, 347]
    assert {judge["verdicts"] + judge["missing"] for judge in judges.values()} == {419}


@pytest.mark.parametrize(
    ("name", "vote", "independent", "below_best"),
    [
        ("llmbar/six-models.csv", 0.5543, 0.6181, True),
        ("llmbar/one-model-15-prompts.csv", 0.8493, 0.9987, False),
        ("nq301/verdicts.csv", 0.8540, 0.9214, False),
    ],
)
def test_real_panels_vote_as_known(name, vote, independent, below_best):
    block = block_of(name)
    assert round(block["majority_accuracy"]["value"], 4) == vote
    assert round(block["independent_accuracy"]["value"], 4) == independent
    outcomes = panel_below_best_judge.check(SimpleNamespace(panel=block), {})
    assert [type(outcome) for outcome in outcomes] == [Hit] * below_best


@pytest.mark.parametrize(
    ("name", "best", "alpha"),
    [("llmbar/six-models.csv", 0.8285, 0.3045), ("llmbar/one-model-15-prompts.csv", 0.8708, 0.7485)],
)
def test_real_panels_have_the_known_best_judge_and_alpha(name, best, alpha):
    block = block_of(name)
    assert round(block["voting"]["best_accuracy"]["value"], 4) == best
    assert round(block["alpha"]["value"], 4) == alpha


@pytest.mark.parametrize(
    "name", ["llmbar/six-models.csv", "llmbar/one-model-15-prompts.csv", "nq301/verdicts.csv"]
)
def test_real_panels_buy_little(name):
    [hit] = correlated_panel.check(SimpleNamespace(panel=block_of(name)), correlated_panel.RULE.thresholds)
    assert hit.severity == "high"


def test_common_errors_make_coincident_failures_fall():
    assert round(block_of("llmbar/six-models.csv")["coincident"]["z"], 1) == -9.6
