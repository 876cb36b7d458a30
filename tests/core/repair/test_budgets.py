import pytest

from auditor.core.events import Label, Repair
from auditor.core.repair.remedies import for_failing_loops, for_repeats, which_limit
from auditor.core.repair.tries import Try, payoff
from tests.core.repair.test_repair_block import block_of, many
from tests.support.inputs import audited, event, found


def ended(events):
    return block_of(events, all_ended=True)


def test_each_limit_is_replayed_on_the_ended_loops_alone():
    events = many(3, "a +") + many(2, "+ a a b +") + many(4, "a b c", "exhausted") + many(5, "a a a a a")
    budgets = block_of(events)["budgets"]
    assert (budgets["loops"], budgets["converged"], budgets["repairs"]) == (9, 5, 17)
    assert [(one["saved"], one["lost"]) for one in budgets["limits"]] == [(17, 5), (8, 2), (2, 2), (0, 0)]
    assert (budgets["first_repeat"]["saved"], budgets["first_repeat"]["lost"]) == (4, 2)


def test_a_saving_is_priced_from_the_saved_repairs_and_their_checks():
    steps = [("verdict", 0.25), ("repair", 1)] * 3 + [("verdict", 0.25)]
    events = [
        event(kind, kind, "gpt-4o", trace=f"t{n}", cost_usd=usd)
        | ({"verdict": "fail", "defects": ["a"]} if kind == "verdict" else {})
        for n in range(30)
        for kind, usd in steps
    ]
    document = audited(events)
    budgets = document["points"]["forge"]["repair"]["budgets"]
    assert [one["spend"]["usd"] for one in budgets["limits"]] == [112.5, 75, 37.5, 0]
    assert "saved 60 of 90 repairs ($75.00)" in found(document, "repair-stuck")[0]["remedy"]


@pytest.mark.parametrize(
    ("loops", "advice", "start"),
    [
        ({"a +": 40, "a a a": 38, "a a +": 2}, "stop", "Stop at the first repeat"),
        ({"a a +": 27, "a a a": 3}, "go-on", "Let these loops run to their limit: 27 of 30"),
        ({"a a +": 5}, "go-on", "Let these loops run to their limit: 5 of 5"),
        ({"a +": 40, "a a a": 5}, "cannot-tell", "0 of 5"),
        ({"a +": 40, "a a": 40}, "cannot-tell", "No ended loop was checked again"),
        # Repeats seldom pass, but no other loop ever does.
        ({"a a a": 95, "a a +": 5}, "cannot-tell", "5 of 100"),
    ],
)
def test_a_stop_at_the_first_repeat_is_advised_only_when_repeats_rarely_pass(loops, advice, start):
    block = ended([one for marks, count in loops.items() for one in many(count, marks)])
    assert block["budgets"]["first_repeat"]["advice"] == advice
    assert for_repeats(block).startswith(start)


def test_more_attempts_are_advised_only_while_the_last_ones_pass_good_work():
    def stream():
        return many(30, "abc ab a") + many(20, "abc ab +")

    assert "Allow more attempts" in for_failing_loops(ended(stream()))
    labels = [Label(item=f"abc ab +/{n}", truth="fail") for n in range(20)]
    assert for_failing_loops(ended(stream() + labels)).endswith("before you rely on retries.")
    assert "Allow only 1 repair" in for_failing_loops(ended(many(30, "abc ab a") + many(20, "abc +")))


@pytest.mark.parametrize("failing", ["abc ab a", "? ?"])
def test_a_good_first_try_is_no_reason_for_more_attempts(failing):
    assert "Allow more" not in for_failing_loops(ended(many(15, failing) + many(30, "a +")))


def test_a_limit_that_loses_much_is_not_urged():
    block = ended(many(20, "? +") + many(10, "? ? ? ? ? ? +") + many(70, "? ? ? ? ? ? ?"))
    assert which_limit(block).startswith("Later tries seldom pass, but weigh the loss")


def tries(*counts):
    return [Try(attempt, *one) for attempt, one in enumerate(counts, 1)]


def test_one_lucky_late_attempt_does_not_move_the_stop():
    assert payoff(tries((100, 50), (50, 12), (38, 1), (37, 2), (35, 4), (31, 1)))["after"] == 2


def test_a_short_dip_names_no_stop():
    assert "chance could explain" in payoff(tries((100, 20), (80, 12), (25, 2)))["reason"]


def test_repairs_that_were_never_checked_have_not_failed():
    events = many(30, "a") + [Repair(trace=f"a/{n}") for n in range(30)]
    assert ended(events)["payoff"] == {"after": None, "reason": "needs 20 repairs; has 0"}
