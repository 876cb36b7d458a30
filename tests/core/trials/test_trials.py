import random

import numpy as np
import pytest

from auditor.core.analysis import Analysis
from auditor.core.history import History
from auditor.core.stats.outcomes import MISSING
from auditor.core.stats.paired import paired_test
from auditor.core.trials.outcome import outcome_of
from auditor.core.trials.rates import Tally
from auditor.reports.sections.panel.next_step import next_step
from tests.core.trials import simulated
from tests.support.inputs import NOW, audited, config, doubts, event, found, is_quiet, records
from tests.support.scenarios import simulate, word

RULE = "candidate-worse"


def declared(more=""):
    return f"points: {{forge: {{{more} components: {{candidate: {{role: judge, advisory: true}}}}}}}}"


def analysed(events, text=None, point="forge"):
    history = History(
        point, [one.event for one in records(events)], config(text or declared()), NOW, all_ended=True
    )
    return Analysis(history)


def trial_of(events, text=None):
    return analysed(events, text).trials["candidate"].block


def judged(items=600, labelled=lambda number: True, **judges):
    """Each judge is a function of an item's number and truth, which gives a verdict, its fields or None."""
    for number in range(items):
        good, trace = number % 2 == 0, f"t{number}"
        for name, judge in judges.items():
            if (said := judge(number, good)) is not None:
                fields = said if isinstance(said, dict) else {"verdict": word(said)}
                yield event("verdict", name, trace=trace, **fields)
        if labelled(number):
            yield event("label", trace=trace, truth=word(good))


def right(_, good):
    return good


def is_hard(number):
    return number % 10 in (1, 3)


def lenient(number, good):
    return good or is_hard(number)


@pytest.mark.parametrize(("candidate", "result"), [(0.05, "better"), (0.12, "better"), (0.7, "worse")])
def test_the_scenario_concludes_rightly(candidate, result):
    worlds = (simulate("trial", seed, candidate=candidate) for seed in range(10))
    analyses = [analysed(world.events, world.config, "p") for world in worlds]
    assert sum(one.trials["candidate"].block["result"] == result for one in analyses) >= 9
    assert all({loop.outcome for loop in one.loops} == {"converged"} for one in analyses)


def test_with_every_item_labelled_it_is_the_paired_comparison():
    live, said, good = simulated.world(0, 1000, candidate=(0.1, 0.05), labelled=(1, 1))
    live_passes, passes = live[good == 0] == 1, said[good == 0] == 1
    paired = paired_test((passes & ~live_passes).sum(), (live_passes & ~passes).sum(), len(passes)).effect
    ours = Tally.of(live, said, good, is_gate=True).rates["false_accepts"].difference
    assert ours.value == pytest.approx(paired["value"])
    assert (ours.low, ours.high) == pytest.approx((paired["low"], paired["high"]), abs=0.006)


def test_an_equal_candidate_is_seldom_called_better_or_worse_whichever_items_are_labelled():
    for labelled in (0.5, 0.5), (0.9, 0.2):
        results = simulated.once(40, 800, labelled=labelled)
        assert results["better"] + results["worse"] <= 1


def test_the_labels_that_it_asks_for_decide():
    live, said, good = simulated.world(3, 3000, candidate=(0.05, 0.05), labelled=(1, 1))
    truth = np.where(np.arange(3000) < 100, good, MISSING)
    outcome = outcome_of(Tally.of(live, said, truth, is_gate=True), None)
    assert (outcome.result, "of the disagreements" in outcome.reason) == ("undecided", True)
    next_ones = np.flatnonzero((live != said) & (truth == MISSING))[: 2 * outcome.labels_needed]
    truth[next_ones] = good[next_ones]
    assert outcome_of(Tally.of(live, said, truth, is_gate=True), None).result == "better"


def test_labels_on_the_disagreements_do_not_inflate_the_difference():
    events = list(judged(2000, lambda number: number < 100, judge=lenient, candidate=right))
    events += [
        event("label", trace=f"t{n}", truth="fail", sampling="picked") for n in range(100, 2000) if is_hard(n)
    ]
    assert trial_of(events)["false_accepts"]["difference"]["value"] == pytest.approx(-0.4)


def test_the_rule_fires_is_quiet_or_cannot_tell():
    (finding,) = found(audited(judged(judge=right, candidate=lenient), declared()), RULE)
    assert "40.0 points more false accepts" in finding["summary"]
    assert is_quiet(audited(judged(judge=right, candidate=right), declared()), RULE)
    for events in judged(20, judge=right, candidate=right), judged(20, judge=right), []:
        assert doubts(audited(events, declared()), RULE)


@pytest.mark.parametrize(("live", "candidate"), [(lenient, right), (right, lenient), (right, right)])
def test_only_a_better_candidate_is_the_next_step(live, candidate):
    panel = audited(judged(judge=live, candidate=candidate), declared())["points"]["forge"]["panel"]
    assert ("switching" in next_step(panel).lead) == (live is lenient)


def test_without_labels_it_says_how_many_to_begin_with():
    trial = trial_of(judged(labelled=lambda _: False, judge=lenient, candidate=right))
    assert (trial["result"], trial["labels_needed"], trial["disagreements"]) == ("undecided", 100, 120)


@pytest.mark.parametrize(("failure", "why"), [({"error": "timeout"}, "no answer"), (None, "no fair sample")])
def test_a_candidate_that_fails_on_the_hard_items_does_not_pass(failure, why):
    def sometimes(number, good):
        return good or number % 20 == 1

    trial = trial_of(judged(judge=sometimes, candidate=lambda n, good: failure if is_hard(n) else good))
    assert (trial["result"], why in trial["reason"]) == ("undecided", True)


def test_labels_on_last_attempts_alone_decide_nothing():
    world = simulate("trial", 0)
    events = [{**one, "attempt": None} for one in world.events]
    trial = analysed(events, world.config, "p").trials["candidate"].block
    assert (trial["result"], "accepted work" in trial["reason"]) == ("undecided", True)


def test_a_random_sample_of_the_items_is_enough():
    dice = random.Random(0)
    trial = trial_of(
        judged(2000, judge=lenient, candidate=lambda _, good: good if dice.random() < 0.2 else None)
    )
    assert trial["result"] == "better"


def test_a_trade_is_worse_only_when_it_costs_more():
    events = list(judged(judge=lenient, candidate=lambda number, good: good and number % 10 > 0))
    assert "It is a trade" in trial_of(events)["reason"]
    assert trial_of(events, declared("false_accept_cost: 0.2,"))["result"] == "worse"


def test_several_live_judges_are_compared_as_they_combine():
    events = list(judged(a=right, b=lenient, c=lenient, candidate=right))
    results = {how: trial_of(events, declared(f"combine: {how},")) for how in ("majority", "all")}
    assert [(one["against"], one["result"]) for one in results.values()] == [
        ("decision", "better"),
        ("decision", "no-worse"),
    ]
    assert "`combine`" in trial_of(events)["reason"]


def test_its_errors_are_correlated_with_each_live_judge():
    def apart(number, good):
        return good or number % 14 == 1

    phi = trial_of(judged(a=lenient, b=apart, candidate=lenient), declared("combine: all,"))["correlations"]
    assert phi["a"]["value"] == pytest.approx(1)
    assert phi["b"]["high"] < 0.4


def test_a_candidate_for_one_criterion_meets_only_that_one():
    def on(criterion, judge):
        return lambda number, good: {"criterion": criterion, "verdict": word(judge(number, good))}

    judges = {
        "safe": on("toxicity", lenient),
        "apt": on("relevance", lambda *_: False),
        "candidate": on("toxicity", right),
    }
    events = [one | {"criterion": one.get("criterion", "toxicity")} for one in judged(**judges)]
    trial = trial_of(events)
    assert (trial["against"], trial["result"]) == ("safe", "better")


def test_other_classes_are_compared_by_their_errors():
    events = []
    for number in range(300):
        truth = "ABC"[number % 3]
        events += [
            event("verdict", "judge", trace=f"t{number}", verdict="A" if is_hard(number) else truth),
            event("verdict", "candidate", trace=f"t{number}", verdict=truth),
            event("label", trace=f"t{number}", truth=truth),
        ]
    trial = trial_of(events)
    assert (trial["result"], trial["errors"]["live"]["value"]) == ("better", pytest.approx(40 / 300))


def test_words_that_are_not_understood_are_not_counted_as_errors():
    trial = trial_of(judged(judge=right, candidate=lambda _, good: {"verdict": "blau" if good else "rot"}))
    assert (trial["result"], "“blau”" in trial["reason"]) == ("undecided", True)


@pytest.mark.parametrize(
    ("model", "shares"), [("gpt-4o", True), ("claude-sonnet-4-5", False), ("house", None)]
)
def test_it_says_whether_it_shares_the_repairers_model(model, shares):
    events = [
        event("verdict", "judge", "gemini-2.5-pro", verdict="fail"),
        event("verdict", "candidate", model, verdict="fail"),
        event("repair", "fixer", "openai/gpt-4o-2024-08-06"),
    ]
    assert trial_of(events)["shares_repairer_model"] is shares
