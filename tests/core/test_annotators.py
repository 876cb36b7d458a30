import json
import random

import pytest

from auditor.core.history import History
from tests.shared_data import public_data
from tests.support.inputs import NOW, audited, config, event, records
from tests.support.server import run_auditor

MAJORITY = "points: {forge: {labels: majority}}"


def label(by, truth, item="x", **fields):
    return event("label", trace=item, by=by, truth=truth, **fields)


def undo(by, truth="pass"):
    return label(by, truth, withdrawn=True)


def verdict(said="pass", item="x"):
    return event("verdict", "j", trace=item, verdict=said)


def history(events, *configs):
    return History("forge", [one.event for one in records(events)], config(*configs), NOW)


@pytest.mark.parametrize(
    ("labels", "latest", "majority"),
    [
        ([label("a", "pass"), label("b", "pass"), label("c", "fail")], "fail", "pass"),
        ([label("a", "fail"), label("a", "fail"), label("b", "pass")], "pass", None),
        ([label("a", "fail"), label("b", "pass"), label("a", "PASS")], "pass", "pass"),
        ([label("a", "fail"), label("b", "pass"), undo("b")], "fail", "fail"),
        ([label("a", "fail"), label("b", "pass"), undo("a")], "pass", "pass"),
        ([label("a", "fail"), undo("b")], "fail", "fail"),
        ([label(None, "fail"), label("b", "pass"), undo("b")], "fail", "fail"),
        ([label(None, "fail"), undo("b")], None, None),
        ([label("a", "fail"), label("b", "fail"), undo(None)], None, None),
        ([label("a", "fail"), undo(None), label("b", "pass")], "pass", "pass"),
    ],
)
def test_an_items_truth_follows_from_each_annotators_latest_label(labels, latest, majority):
    for configs, truth in ((), latest), ((MAJORITY,), majority):
        truths = history([verdict(), *labels], *configs).truths
        assert [one.value for one in truths.values()] == [truth] * bool(truth)
        runs = [one | {"truth": {"pass": "healthy", "fail": "stuck"}[one["truth"].lower()]} for one in labels]
        states = history(runs, *configs).run_truths
        assert [one.value for one in states.values()] == [{"pass": "healthy"}.get(truth, "stuck")] * bool(
            truth
        )


def test_someone_elses_picked_label_leaves_the_item_in_the_sample():
    labels = [label("a", "fail", sampling="random"), label("b", "pass", sampling="picked")]
    assert history([verdict(), *labels]).truths["x", 0] == ("pass", "random")
    assert history([verdict(), *labels, undo("a")]).truths["x", 0] == ("pass", "picked")


def test_a_disagreement_names_the_setting_and_a_tie_is_said():
    events = [verdict(), label("ann", "pass"), label("bob", "fail")]
    (warning,) = audited(events)["warnings"]
    assert "Annotators disagree on 1 item" in warning
    assert "`labels: majority`" in warning
    tied = audited(events, MAJORITY)
    (warning,) = tied["warnings"]
    assert "tied on 1 item, such as “x” (ann: “pass”; bob: “fail”)" in warning
    assert tied["points"]["forge"]["panel"]["labelled"] == 0
    for configs in (), (MAJORITY,):
        assert audited([*events, label("cy", "fail")], *configs)["warnings"] == []


def test_one_annotator_with_two_truths_at_once_is_still_named():
    events = [verdict(), label("ann", "pass"), label("bob", "pass"), label("ann", "fail")]
    assert "Two different truths" in audited(events)["warnings"][0]


def annotated(pairs, **fields):
    for number, (one, other) in enumerate(pairs):
        item = f"i{number}"
        yield from (verdict(one, item), label("ann", one, item), label("bob", other, item, **fields))


def test_kappa_is_cohens_and_the_judge_stands_beside_it():
    # Agreement is 0.7, and chance 0.5 × 0.6 + 0.5 × 0.4.
    pairs = (
        [("pass", "pass")] * 20 + [("pass", "fail")] * 5 + [("fail", "pass")] * 10 + [("fail", "fail")] * 15
    )
    panel = audited(annotated(pairs))["points"]["forge"]["panel"]
    (pair,), (summary,) = panel["annotators"], panel["annotator_agreement"]
    assert (pair["by"], pair["kappa"], pair["agreement"]["n"]) == (["ann", "bob"], pytest.approx(0.4), 50)
    assert summary["agreement"]["value"] == pytest.approx(0.7)
    # It always says what ann does.
    assert summary["judges"]["j"]["agreement"]["value"] == pytest.approx(0.85)


@pytest.mark.parametrize(("count", "sampling"), [(29, "random"), (60, "picked")])
def test_few_or_picked_labels_give_no_kappa(count, sampling):
    draw = random.Random(0)
    pairs = [draw.choices(["pass", "fail"], k=2) for _ in range(count)]
    assert "annotators" not in audited(annotated(pairs, sampling=sampling))["points"]["forge"]["panel"]


def test_pandalm_gives_the_published_figures(tmp_path):
    (declared := tmp_path / "auditor.yaml").write_text("points: {three-annotators: {labels: majority}}")
    result = run_auditor("audit", public_data("pandalm/three-annotators.csv"), declared, "--format", "json")
    document = json.loads(result.stdout)
    panel = document["points"]["three-annotators"]["panel"]
    assert [round(pair["kappa"], 2) for pair in panel["annotators"]] == [0.85, 0.88, 0.86]
    accuracies = {name: judge["accuracy"] for name, judge in panel["judges"].items()}
    right = {name: (round(one["value"] * one["n"]), one["n"]) for name, one in accuracies.items()}
    assert right == {"gpt-3.5-turbo": (697, 974), "pandalm-7b": (667, 999)}
    assert document["warnings"] == []
