from random import Random

from auditor.core.events import Label, Repair, Verdict
from auditor.reports.sections.repair import sections
from tests.core.repair.test_repair_block import block_of, many
from tests.core.repair.timelines import loop


def served(events, judge, repairer):
    for event in events:
        event.model = {Verdict: judge, Repair: repairer}.get(type(event))
    return events


def test_tries_stop_paying_after_the_last_attempt_that_converges_enough():
    events = many(20, "a +") + many(10, "a a +") + many(1, "a a a +") + many(19, "a a a a a")
    payoff = block_of(events, all_ended=True)["payoff"]
    assert (payoff["after"], payoff["spent"], payoff["gained"], payoff["repairs"]) == (2, 39, 1, 119)


def test_no_attempt_is_named_while_tries_pay_or_are_few():
    assert block_of(many(20, "a a +"))["payoff"]["reason"] == "the last attempts that were tried still paid"
    assert (
        block_of(many(20, "a +") + loop("a a a"))["payoff"]["reason"]
        == "needs 20 repairs past attempt 1; has 1"
    )


def test_survivors_are_counted_against_the_repairs_that_they_faced():
    rows = block_of(loop("ab ab ! a +") + loop("ac a", "u"))["survivors"]["defects"]
    assert [(row["defect"], row["survived"], row["faced"], row["loops"]) for row in rows] == [
        ("a", 3, 4, 2),
        ("b", 1, 2, 1),
    ]


def test_loops_are_split_by_model_and_by_sharing():
    events = served(many(20, "a +"), "gpt-4o", "openai/gpt-4o") + served(many(20, "a a"), "none", "o3")
    block = block_of(events + served(loop("a +"), "house-model", "o3"), all_ended=True)
    assert {name: (one["converged"], one["ended"]) for name, one in block["by_sharing"].items()} == {
        "shared": (20, 20),
        "distinct": (0, 20),
        "unknown": (1, 1),
    }
    assert [(one["model"], one["converged"]) for one in block["by_repairer"]["models"]] == [
        ("o3", 1),
        ("gpt-4o", 20),
    ]


def test_only_unpicked_labels_on_the_passing_attempt_say_whether_it_was_right():
    labels = [
        {"truth": "pass"},
        {"truth": "fail"},
        {"truth": "fail", "sampling": "picked"},
        {"truth": "fail", "attempt": 0},
    ]
    events = many(4, "a +") + [Label(item=f"a +/{n}", **fields) for n, fields in enumerate(labels)]
    labelled = block_of(events)["really_right"]
    assert (labelled["right"], labelled["labelled"], labelled["assumes_random"]) == (1, 2, True)


def test_an_open_loop_that_repeats_itself_heads_the_tab():
    block = block_of(loop("a a") + loop("a b", "u") + loop("a a", "v", end="failure"))
    assert (block["stuck"]["loops"], [one["trace"] for one in block["stuck"]["running"]]) == (2, ["t"])
    assert next(sections(block)).title == "Stuck and still running"


def test_the_order_of_arrival_changes_nothing():
    def stream():
        events = many(15, "ab a +") + many(15, "ab b b b")
        for place, event in enumerate(events):
            event.time = place + 1
        return events

    shuffled = stream()
    Random(1).shuffle(shuffled)
    assert block_of(shuffled) == block_of(stream())
