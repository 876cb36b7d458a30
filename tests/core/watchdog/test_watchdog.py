import json
import os
from random import Random

import pytest

from tests.shared_data import public_data
from tests.support.inputs import audited, doubts, event, found, is_quiet
from tests.support.scenarios import simulate

RUNS = int(os.environ.get("AUDITOR_TEST_RUNS", "1"))


def call(name, **fields):
    return event("tool", "agent", **{"tool": name, "args": {}, "result": "same", **fields})


def watch(action, **fields):
    return event("watchdog", "supervisor", action=action, **fields)


def block(events, *configs):
    return audited(events, *configs)["points"]["forge"]["watchdog"]


def flagged(events, *configs):
    return [loop["step"] for loop in block(events, *configs)["loops"]]


def runs(truth, **actions):
    for action, count in actions.items():
        for number in range(count):
            trace = f"{truth}-{action}-{number}"
            yield from (watch(action, trace=trace), event("label", trace=trace, truth=truth))


@pytest.mark.parametrize(
    ("names", "steps"),
    [("AAA", [3]), ("ABABA", [5]), ("ABCDABCDA", [9]), ("AA", []), ("ABACADA", []), ("AABAA", [5])],
)
def test_a_third_call_is_flagged_unless_something_new_came_between(names, steps):
    assert flagged(map(call, names)) == steps


def test_repeats_further_apart_than_the_window_are_forgotten():
    assert [flagged(map(call, ["A", *map(str, range(gap)), "A", "A"])) for gap in (17, 18)] == [[20], []]


def test_pagination_and_declared_polling_are_spared():
    assert is_quiet(audited([call("next", result=page) for page in range(30)]), "tool-loop")
    assert flagged([call("status")] * 5) == [3]
    assert flagged([call("status")] * 5, "points: {forge: {polling_tools: [status]}}") == []


@pytest.mark.parametrize("encode", [dict, json.dumps])
@pytest.mark.parametrize("field", ["at", "meta.at", "result.meta.at"])
def test_volatile_fields_hide_a_loop_until_declared(encode, field):
    calls = [call("get", result=encode({"meta": [{"at": at}], "ok": False})) for at in range(3)]
    assert (flagged(calls), flagged(calls, f"points: {{forge: {{volatile_fields: [{field}]}}}}")) == ([], [3])


def test_without_results_it_is_a_repeated_call_and_names_alone_tell_nothing():
    (finding,) = found(audited([call("A", result=None)] * 3), "tool-loop")
    assert ("repeated call" in finding["summary"], "loop" in finding["summary"]) == (True, False)
    document = audited([call("A", args=None, result=None)] * 3)
    assert (found(document, "tool-loop"), len(doubts(document, "tool-loop"))) == ([], 1)


@pytest.mark.parametrize(("place", "severity"), [(2, "medium"), (3, "high")])
def test_only_a_later_renewal_makes_a_loop_high_in_any_order_of_arrival(place, severity):
    events = [call("A", args="private")] * 3
    events.insert(place, watch("renew"))
    events = [
        one | {"id": f"e{seq}", "time": "2026-06-01T11:00:00Z", "seq": seq} for seq, one in enumerate(events)
    ]
    document = audited(events)
    assert audited(Random(1).sample(events, 4)) == document
    assert [one["severity"] for one in found(document, "tool-loop")] == [severity]
    assert "private" not in json.dumps(document)


def test_one_run_of_taubench_loops():
    lines = (public_data("taubench") / "events.jsonl").read_text().splitlines()
    watchdog = audited(map(json.loads, lines))["points"]["airline"]["watchdog"]
    assert (watchdog["traces"], watchdog["looping_traces"]) == (200, 1)
    assert [(loop["trace"], loop["step"]) for loop in watchdog["loops"]] == [("t09-r2", 21)]


def test_unreliable_fires_stays_quiet_or_waits_for_labels():
    rule = "watchdog-unreliable"
    sick = audited([*runs("stuck", renew=15, cancel=15), *runs("healthy", renew=20, cancel=10)])
    assert sorted(one["cause"] for one in found(sick, rule)) == ["false_kill", "false_renew"]
    assert is_quiet(audited([*runs("stuck", renew=2, cancel=28), *runs("healthy", renew=30)]), rule)
    few = audited(runs("stuck", renew=29))
    assert (found(few, rule), "has 29" in doubts(few, rule)[0]) == ([], True)


def test_a_run_counts_once_by_its_first_real_judgement():
    events = [watch("renew", error="timeout"), watch("cancel"), watch("renew"), event("label", truth="Stuck")]
    picked = [watch("renew", trace="p"), event("label", trace="p", truth="stuck", sampling="picked")]
    assert block(events + picked)["mistakes"]["false_renew"] == {"count": 0, "of": 1}


def test_a_healthy_run_is_a_false_kill_if_any_real_judgement_killed_it():
    def kills(*looks):
        return block([*looks, event("label", truth="healthy")])["mistakes"]["false_kill"]

    assert kills(watch("renew"), watch("intervene"), watch("renew"), watch("cancel")) == {"count": 1, "of": 1}
    assert kills(watch("renew"), watch("cancel", error="timeout")) == {"count": 0, "of": 1}


@pytest.mark.parametrize("slip", [0.03, 0.07, 0.2])
def test_late_kills_add_up_over_a_run(slip):
    def is_right(seed):
        document = audited(simulate("late-kills", seed, slip=slip).events)
        rate = document["points"]["p"]["watchdog"]["false_kill"]["value"]
        causes = [one["cause"] for one in found(document, "watchdog-unreliable")]
        return causes == ["false_kill"] and rate == pytest.approx(1 - 0.98 * (1 - slip) ** 11, abs=0.08)

    assert sum(map(is_right, range(RUNS))) >= 0.9 * RUNS


def test_a_label_of_the_run_leaves_the_panel_alone():
    events = [event("verdict", "j", verdict="1"), watch("renew"), event("label", truth="1")]
    plain, both = (
        audited(events + more)["points"]["forge"] for more in ([], [event("label", truth="stuck")])
    )
    assert (both["panel"], both["watchdog"]["labelled"]) == (plain["panel"], 1)


def test_an_escalation_that_only_fails_the_run_shows():
    rows = block([watch("renew"), call("A"), watch("escalate"), event("end", outcome="failure")])["actions"]
    assert [(row["action"], row["went_on"], row["failed"]) for row in rows] == [
        ("escalate", 0, 1),
        ("renew", 1, 0),
    ]


@pytest.mark.parametrize(
    ("rule", "bad", "mended"),
    [
        ("watchdog-recursion", watch("renew", under_lease=True), watch("renew", under_lease=False)),
        (
            "watchdog-unsafe-default",
            watch("cancel", trigger="lease", error="x"),
            watch("renew", trigger="lease", error="x"),
        ),
    ],
)
def test_events_and_configuration_share_one_finding(rule, bad, mended):
    supervisor = "{role: watchdog, timeout_s: 5, under_lease: true, on_failure: {lease: cancel}}"
    (alone,) = found(audited([bad]), rule)
    (both,) = found(audited([bad], f"points: {{forge: {{components: {{supervisor: {supervisor}}}}}}}"), rule)
    assert (alone["id"], alone["evidence"]["sources"]) == (both["id"], ["events"])
    assert both["evidence"]["sources"] == ["configuration", "events"]
    assert ("latest" in alone["evidence"], "latest" in both["evidence"]) == (True, False)
    assert is_quiet(audited([bad, *[mended] * 20]), rule)
    assert doubts(audited([watch("cancel", trigger="lease")]), rule)
