import pytest

from auditor.core.events import Verdict
from auditor.core.repair.block import repair_block
from auditor.core.repair.loops import find_loops
from tests.core.repair.timelines import check, history_of, loop


def block_of(events, **how):
    history = history_of(events, **how)
    return repair_block(history, find_loops(history))


def many(count, marks, end=None):
    return [event for number in range(count) for event in loop(marks, f"{marks}/{number}", end=end)]


def curve(block):
    return [
        (step["attempt"], step["at_risk"], step["converged"], step["share"]["value"])
        for step in block["curve"]
    ]


def test_a_point_without_repairs_has_no_block():
    assert block_of([check("a")]) is None


def test_a_few_loops_give_counts_and_reasons():
    block = block_of(many(18, "a +") + many(1, "a a"))
    assert (block["loops"], block["ended"], block["classes"]["open"]) == (19, 18, 1)
    assert block["not_converged"] == {"value": None, "reason": "needs 20 ended loops; has 18"}
    assert (block["curve"], block["curve_reason"]) == ([], "needs 20 loops; has 19")


def test_open_loops_are_censored():
    block = block_of(many(5, "a +") + many(5, "ab a") + many(5, "a a +") + many(5, "a a a a"))
    assert curve(block) == [(1, 20, 5, 0.25), (2, 10, 5, 0.625), (3, 5, 0, 0.625)]


@pytest.mark.parametrize("marks", ["a a", "ab a"])
@pytest.mark.parametrize("end", ["failure", "abandoned", "exhausted"])
def test_a_loop_that_ended_stays_at_risk_whatever_its_outcome_is_called(marks, end):
    block = block_of(many(10, marks, end) + many(10, "a b c +"), max_attempts=2)
    assert curve(block) == [(1, 20, 0, 0), (2, 20, 0, 0), (3, 20, 10, 0.5)]
    assert block["not_converged"]["value"] == 0.5


def test_the_curve_stops_below_five_at_risk():
    assert curve(block_of(many(16, "a +") + many(4, "a a +"))) == [(1, 20, 16, 0.8)]


def test_verdicts_that_are_neither_pass_nor_fail_are_counted():
    block = block_of([*loop("a !"), Verdict(verdict="skipped"), Verdict(score=0.4)])
    assert block["unreadable_verdicts"] == 2
