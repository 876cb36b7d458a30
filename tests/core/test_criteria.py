import random

import pytest

from auditor.reports.sections import panel as panel_tab
from tests.support.inputs import audited, event, found, rules_in

CRITERIA = ("faithful", "polite", "brief")


def checks(judge_for, items=240):
    """Each criterion is judged without error. The labels of the whole come last."""
    lots, verdicts, labels = random.Random(1), [], []
    for n in range(items):
        met = {name: lots.random() < 0.8 for name in CRITERIA}
        labels.append(event("label", trace=f"q{n}", truth=all(met.values())))
        verdicts += [
            event(
                "verdict",
                judge_for(name),
                "gpt-4o",
                trace=f"q{n}",
                criterion=name,
                verdict=passed,
                input_hash=n,
            )
            for name, passed in met.items()
        ]
    return verdicts, labels


@pytest.mark.parametrize("judge_for", [str, lambda _: "judge"], ids=["a judge each", "one judge"])
def test_criteria_are_not_votes(judge_for):
    verdicts, labels = checks(judge_for)
    document = audited(verdicts + labels)
    panel = document["points"]["forge"]["panel"]
    assert (rules_in(document), document["warnings"]) == ([], [])
    assert (panel["items"], panel["effective_votes"]["value"]) == (240, None)
    assert not {"voting", "equivocation"} & set(panel)
    assert panel["all_criteria"]["accuracy"]["value"] == 1
    assert panel["criteria"]["polite"][judge_for("polite")]["accuracy"]["value"] is None
    assert "Criteria" in [section.title for section in panel_tab.sections(panel)]


@pytest.mark.parametrize("judge_for", [str, lambda _: "judge"], ids=["a judge each", "one judge"])
def test_each_criterion_is_measured_against_its_own_labels(judge_for):
    verdicts, _ = checks(judge_for, 40)
    labels = [
        event(
            "label",
            trace=one["trace"],
            criterion=one["criterion"],
            truth=one["verdict"] ^ (one["criterion"] == "brief"),
        )
        for one in verdicts
    ]
    document = audited(verdicts + labels)
    measured = document["points"]["forge"]["panel"]["criteria"]
    assert [measured[name][judge_for(name)]["accuracy"]["value"] for name in CRITERIA] == [1, 1, 0]
    assert document["warnings"] == []


def test_judges_of_the_same_criteria_are_still_a_panel():
    events = [one for judge in "abc" for one in checks(lambda _, judge=judge: judge, 30)[0]]
    assert found(audited(events), "panel-monoculture")


def test_reference_answers_do_not_measure_the_criteria_together():
    verdicts, labels = checks(lambda _: "judge", 30)
    document = audited(verdicts + [one | {"truth": f"River {n}"} for n, one in enumerate(labels)])
    assert document["points"]["forge"]["panel"]["judges"]["judge"]["accuracy"]["value"] is None
    assert found(document, "verdicts-unread")


def test_an_attempt_passes_only_when_every_criterion_does():
    failing = [event("verdict", "judge", criterion=name, verdict=name != "faithful") for name in CRITERIA]
    document = audited([*failing, event("repair", "fixer"), *failing, event("end", outcome="success")])
    repair = document["points"]["forge"]["repair"]
    assert (repair["loops"], repair["classes"]["converged"]) == (1, 0)
    assert found(document, "passed-unchecked")


def test_the_same_pair_in_both_orders_is_not_equivocation():
    events = [
        event("verdict", "judge", trace=f"q{n}", input_hash=n, order=order, verdict=order[0])
        for n in range(60)
        for order in ("A>B", "B>A")
    ]
    assert not found(audited(events), "equivocation")
    assert found(audited([one | {"order": "A>B"} for one in events]), "equivocation")
