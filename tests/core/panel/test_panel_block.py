import json
import random

import pytest

from auditor import limits
from auditor.core.events import Label, Output
from auditor.core.identity import Identity
from auditor.core.panel.figures import table_block
from auditor.core.panel.table import Judge, Table, blank_codes
from tests.core.panel.votes import block_of, simulated_votes, vote


def labels(count, sampling):
    return [Label(item=f"i{item:04}", truth="pass", sampling=sampling) for item in range(count)]


def test_a_point_without_verdicts_has_no_block():
    assert block_of([Output(item="x", trace="x")]) is None


@pytest.mark.parametrize(
    "fields", [{}, {"verdict": None, "error": "timeout"}, {"verdict": None, "score": 0.5}]
)
def test_one_judge_without_labels_gets_reasons(fields):
    block = block_of([vote("x", "a", **fields)])
    assert (block["items"], block["labelled"], block["complete"]) == (1, 0, 0)
    assert block["effective_votes"] == {"value": None, "reason": "needs 2 judges; has 1"}
    assert block["judges"]["a"]["accuracy"]["value"] is block["cofailure"]["p"] is None
    assert block["judges"]["a"]["missing"] == ("error" in fields)
    assert "correlation" not in block


def test_the_first_usable_verdict_on_each_attempt_counts():
    first = [vote("x", "a", "fail", error="timeout"), vote("x", "a", truth="pass"), vote("x", "a", "fail")]
    block = block_of([*first, vote("x", "a", attempt=1, truth="pass")])
    judge = block["judges"]["a"]
    assert (block["items"], judge["verdicts"], judge["missing"], judge["accuracy"]["value"]) == (2, 2, 1, 1)


def test_picked_labels_stay_out():
    block = block_of(simulated_votes(150, truth=None) + labels(150, "random") + labels(138, "picked"))
    assert block["effective_votes"]["reason"] == "needs 100 labelled items; has 12"
    assert block["notes"] == ["Labels marked as picked stay out of the estimates: 138 here."]


@pytest.mark.parametrize(
    ("count", "sampling", "noted"), [(179, None, True), (180, None, False), (120, "random", False)]
)
def test_sparse_unmarked_labels_are_assumed_to_be_random(count, sampling, noted):
    block = block_of(simulated_votes(200, truth=None) + labels(count, sampling))
    assert any("assume a random sample" in note for note in block["notes"]) == noted
    assert ("note" in block["effective_votes"]) == noted


@pytest.mark.parametrize("items_per_trace", [1, 5])
def test_the_order_of_the_votes_changes_nothing(items_per_trace):
    events = simulated_votes(200)
    for event in events:
        event.trace = f"t{int(event.item[1:]) // items_per_trace}"
    shuffled = random.Random(0).sample(events, len(events))
    block = block_of(events)
    assert block == block_of(shuffled) == json.loads(json.dumps(block, allow_nan=False))
    assert any("40 traces whole" in note for note in block["notes"]) == (items_per_trace == 5)


def test_a_judge_that_hardly_voted_does_not_hide_the_others():
    block = block_of([*simulated_votes(200), vote("i0000", "rare")])
    assert (block["complete"], block["measured_judges"], block["judges"]["rare"]["measurable"]) == (
        1,
        3,
        False,
    )
    assert block["cofailure"] == block_of(simulated_votes(200))["cofailure"]
    assert block["correlation"]["phi"][3] == [None] * 4
    assert block["correlation"]["shared"][3] == [1] * 4


def test_the_evidence_is_where_most_judges_erred_with_the_worst_first():
    wrong = {"alone": "a", "most": "ab", "worst": "abc"}
    events = [
        vote(item, j, "fail" if j in wrong[item] else "pass", truth="pass") for item in wrong for j in "abc"
    ]
    assert block_of(events)["shared_miss_traces"] == ["worst", "most"]
    assert len(block_of(simulated_votes(400))["shared_miss_traces"]) == 20


def test_hundreds_of_classes_stay_apart():
    events = [vote(f"i{n}", "a", f"class {n}", truth=f"class {(n + 256) % 512}") for n in range(512)]
    judge = block_of(events)["judges"]["a"]
    assert (judge["verdicts"], judge["accuracy"]["value"]) == (512, 0)


def test_past_the_limit_the_busiest_judges_are_compared(monkeypatch):
    events = [vote("x", "a"), vote("x", "b"), vote("x", "c"), vote("y", "c")]
    monkeypatch.setattr(limits, "MAX_JUDGES", 3)
    assert block_of(events)["notes"] == []
    monkeypatch.setattr(limits, "MAX_JUDGES", 2)
    block = block_of(events)
    assert list(block["judges"]) == ["a", "c"]
    assert "AUDITOR_MAX_JUDGES" in block["notes"][0]


def test_bare_arrays_give_a_matrix_grouped_by_family():
    families = {"a": "west", "b": None, "c": "east", "d": "west"}
    judges = [Judge(name, (Identity(name, name, family),)) for name, family in families.items()]
    answers, truth = blank_codes((100, 4), 2), blank_codes((100,), 2)
    answers[:], truth[:] = 0, 0
    for column in range(4):
        answers[: 10 * (column + 1), column] = 1
    correlation = table_block(Table(judges, ["pass", "fail"], answers, truth))["correlation"]
    assert correlation["judges"] == ["c", "a", "d", "b"]
    assert correlation["joint_errors"][0] == [30, 10, 30, 20]
