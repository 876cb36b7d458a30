import json
from random import Random

import numpy as np
import pytest
from scipy.stats import spearmanr

from auditor.core.clock import SECOND
from auditor.core.stats import ranks
from auditor.reports.sections import panel as tab
from tests.shared_data import public_data
from tests.support.inputs import audited, doubts, event, found, is_quiet, rules_in
from tests.support.scenarios import START, simulate
from tests.support.server import run_auditor

NOW = (START + 10**7) * SECOND
WORDS = ("poor", "fair", "good", "excellent")


def panel_of(events, *configs):
    (point,) = audited(events, *configs, now=NOW)["points"].values()
    return point["panel"]


def graded(said, labelled=str, items=200, **fields):
    """The judge is one grade too generous on every other item."""
    return [
        event(
            "verdict",
            "j",
            trace=f"t{item}",
            truth=labelled(grade),
            **said(min(4, grade + item // 4 % 2)),
            **fields,
        )
        for item in range(items)
        for grade in [1 + item % 4]
    ]


def test_the_figures_are_those_of_their_definitions():
    random = np.random.default_rng(0)
    labels = random.integers(1, 6, 300).astype(float)
    scores = np.clip(labels + random.integers(-1, 3, 300), 1, 5)
    assert ranks.spearman(scores, labels)["value"] == pytest.approx(spearmanr(scores, labels).statistic)
    seen = np.histogram2d(scores, labels, np.arange(0.5, 6))[0] / 300
    weights = np.subtract.outer(range(5), range(5)) ** 2
    kappa = 1 - (weights * seen).sum() / (weights * np.outer(seen.sum(1), seen.sum(0))).sum()
    assert ranks.weighted_kappa(scores, labels)["value"] == pytest.approx(kappa)


def test_the_scenarios_have_strong_correlations_of_opposite_signs():
    for seed in range(10):
        good = audited(simulate("good-scorer", seed).events, now=NOW)
        assert good["points"]["p"]["panel"]["judges"]["judge"]["rank_correlation"]["low"] > 0.6
        assert not rules_in(good)
        inverted = panel_of(simulate("inverted-scorer", seed).events)
        assert inverted["judges"]["judge"]["rank_correlation"]["high"] < -0.6


@pytest.mark.parametrize(
    ("said", "labelled"),
    [
        (lambda grade: {"score": grade}, str),
        (lambda grade: {"verdict": f"{grade}.0"}, str),
        (lambda grade: {"verdict": WORDS[grade - 1].title()}, lambda grade: WORDS[grade - 1]),
    ],
)
def test_grades_lead_with_their_rank_and_not_with_exact_agreement(said, labelled):
    panel = panel_of(graded(said, labelled))
    judge = panel["judges"]["j"]
    assert judge["rank_correlation"]["value"] > 0.85
    assert judge["mean_offset"]["value"] == pytest.approx(0.375)
    assert [figure.label for figure in tab.headline(panel)] == ["Rank correlation with labels"]
    assert "rank correlation" in next(iter(tab.sections(panel))).lead


def test_a_threshold_does_not_take_the_grades_away():
    events = graded(lambda grade: {"score": grade})
    plain, cut = (
        panel_of(events, *given)["judges"]["j"] for given in ([], ["points: {forge: {threshold: 3}}"])
    )
    assert cut["rank_correlation"] == plain["rank_correlation"]
    assert "false_accepts" in cut


def test_another_scale_has_a_rank_but_no_offset():
    judge = panel_of(graded(lambda grade: {"score": grade / 4}))["judges"]["j"]
    assert judge["rank_correlation"]["value"] > 0.85
    assert "scales may differ" in judge["mean_offset"]["reason"]


def test_a_perfect_scorer_of_rare_faults_reaches_its_ceiling_and_is_not_blamed():
    events = [
        event("verdict", "j", "gpt-4o", trace=f"t{item}", score=item, truth=item >= 20)
        for item in range(4000)
    ]
    document = audited(events)
    judge = document["points"]["forge"]["panel"]["judges"]["j"]
    assert judge["rank_correlation"]["value"] == pytest.approx(judge["rank_ceiling"])
    assert judge["rank_correlation"]["high"] < 0.2
    assert not rules_in(document)


def test_one_score_for_everything_has_no_correlation():
    rank = panel_of(graded(lambda _: {"score": 4}))["judges"]["j"]["rank_correlation"]
    assert (rank["value"], rank["high"] < 0.2) == (0, True)


def test_few_labels_cannot_tell_and_classes_have_no_rank():
    few = panel_of(graded(lambda grade: {"score": grade}, items=29))
    assert few["judges"]["j"]["rank_correlation"]["reason"] == "needs 30 labelled items; has 29"
    risk = graded(lambda grade: {"verdict": grade > 2, "score": -grade}, lambda grade: grade > 2)
    topics = graded(lambda grade: {"verdict": f"topic {grade}"}, lambda grade: f"topic {grade}")
    assert not any("rank_correlation" in panel_of(events)["judges"]["j"] for events in (risk, topics))


def test_of_several_criteria_the_weakest_counts():
    events = graded(lambda grade: {"score": grade}, criterion="tone")
    events += graded(lambda grade: {"score": 5 - grade}, criterion="facts")
    rank = panel_of(events)["judges"]["j"]["rank_correlation"]
    assert (rank["value"] < -0.85, rank["note"]) == (True, "on its weakest criterion, facts")


def games(by_slot, slot=0, pairs=200, orders=("A>B", "B>A"), spell=str, **fields):
    random = Random(1)
    for pair in range(pairs):
        better, goes_by_slot = random.choice(["A", "B", "tie"]), random.random() < by_slot
        for order in orders:
            said = spell(order.split(">")[slot] if goes_by_slot else better)
            yield event("verdict", "j", trace=f"t{pair}", verdict=said, order=order, **fields)


@pytest.mark.parametrize(("slot", "word"), [(0, "first"), (1, "second")])
def test_a_preference_for_either_slot_is_named(slot, word):
    document = audited(
        games(0.4, slot, spell=lambda said: f"model_{said.lower()}" if len(said) == 1 else said)
    )
    (finding,) = found(document, "position-bias")
    assert f"the answer that it sees {word}" in finding["summary"]
    leads = [section.lead for section in tab.sections(document["points"]["forge"]["panel"])]
    assert f"j prefers the answer that is shown {word}." in leads


def test_a_fair_judge_is_cleared_and_ties_count_as_pairs():
    document = audited(games(0.02))
    assert is_quiet(document, "position-bias")
    assert document["points"]["forge"]["panel"]["judges"]["j"]["position_bias"]["n"] == 200


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"pairs": 29}, "needs 30 pairs in both orders; has 29"),
        ({"orders": ["A>B", "A>B"]}, "needs 30 pairs in both orders; has 0"),
        ({"spell": lambda said: f"slot {said}"}, "do not name the answers"),
    ],
)
def test_position_bias_says_when_it_cannot_tell(options, reason):
    assert reason in doubts(audited(games(1, **options)), "position-bias")[0]


def test_the_other_order_is_no_equivocation():
    events = [one | {"input_hash": one["trace"]} for one in games(1)]
    assert "equivocation" not in panel_of(events)


def test_llmbar_in_both_orders():
    result = run_auditor("audit", public_data("llmbar/both-orders.csv"), "--format", "json")
    document = json.loads(result.stdout)
    judges = document["points"]["both-orders"]["panel"]["judges"]
    assert {
        name: (
            *map(one["slot_wins"].get, ("first", "second", "pairs")),
            round(one["position_bias"]["value"], 4),
        )
        for name, one in judges.items()
    } == {
        "gpt-4": (20, 10, 419, 0.0239),
        "llama-2-70b-chat": (76, 27, 417, 0.1175),
        "text-bison-001": (83, 32, 415, 0.1229),
        "gpt-3.5-turbo-0613": (133, 10, 419, 0.2936),
        "gpt-3.5-turbo-0301": (160, 17, 419, 0.3413),
        "falcon-180b-chat": (238, 7, 419, 0.5513),
    }
    blamed = sorted(one["cause"] for one in found(document, "position-bias"))
    assert blamed == ["falcon-180b-chat", "gpt-3.5-turbo-0301", "gpt-3.5-turbo-0613"]
    assert not doubts(document, "equivocation")
