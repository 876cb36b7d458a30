from random import Random

import pytest

from auditor.core.analysis import Analysis
from auditor.core.clock import DAY, HOUR
from auditor.core.history import History
from tests.support.inputs import NOW, audited, config, doubts, event, found, is_quiet, records

HOURLY = "points: {forge: {expect_every: 1h}}"


def calls(kind, errors, total, **answer):
    return [
        event(kind, "checker", trace=f"r{n}", **({"error": "timeout"} if n < errors else answer))
        for n in range(total)
    ]


@pytest.mark.parametrize(
    ("kind", "answer"), [("verdict", {"verdict": "fail"}), ("watchdog", {"action": "renew"})]
)
def test_a_checker_fails_when_the_lower_limit_of_its_errors_passes_a_tenth(kind, answer):
    (finding,) = found(audited(calls(kind, 7, 20, **answer)), "checker-failing")
    assert "7 of 20 calls" in finding["summary"]
    assert "chance could still" in doubts(audited(calls(kind, 5, 20, **answer)), "checker-failing")[0]
    assert is_quiet(audited(calls(kind, 4, 20, **answer)), "checker-failing")
    assert doubts(audited(calls(kind, 19, 19, **answer)), "checker-failing") == ["needs 20 calls of checker"]


@pytest.mark.parametrize("kind", ["verdict", "watchdog"])
def test_a_checker_whose_answers_are_never_recorded_is_not_assessed(kind):
    document = audited(calls(kind, 0, 30))
    assert not found(document, "checker-failing")
    assert doubts(document, "checker-failing") == ["no call of checker records an answer or an error"]


def test_empty_answers_are_failures_of_a_judge_that_otherwise_answers():
    events = calls("verdict", 0, 10) + calls("verdict", 0, 10, verdict="pass")
    (finding,) = found(audited(events), "checker-failing")
    assert "10 of 20 calls" in finding["summary"]


def runs(judges, end=True):
    events = []
    for n, judge in enumerate(judges):
        place = {"trace": f"r{n}", "time": NOW - DAY + n * 10**7}
        events.append(event("output", "writer", seq=1, **place))
        events += [event("verdict", verdict="pass", seq=2, **judge, **place)] if judge else []
        events += [event("end", outcome="finished", seq=3, **place)] if end else []
    return events


NAMED = [{"component": "examiner"}]


@pytest.mark.parametrize(("absent", "end"), [(50, True), (200, True), (50, False)])
def test_a_regular_judge_is_silent_after_fifty_traces_in_any_order_of_arrival(absent, end):
    events = runs(NAMED * 30 + [None] * absent, end)
    Random(1).shuffle(events)
    (finding,) = found(audited(events), "checker-silent")
    assert (
        finding["summary"] == f"examiner checked 30 of 30 traces, and none of the {absent} that ended since."
    )


@pytest.mark.parametrize(
    "judges",
    [
        NAMED * 30 + [None] * 49,
        [*NAMED, None, None] * 20 + [None] * 50,
        [{"model": "gpt-4o"}] * 30 + [{"model": "o3"}] * 50,
    ],
    ids=["recent", "occasional", "new model"],
)
def test_other_absences_are_not_silence(judges):
    assert is_quiet(audited(runs(judges)), "checker-silent")


def test_silence_needs_ended_traces():
    assert doubts(audited(runs(NAMED * 3)), "checker-silent") == ["needs 50 ended traces; has 3"]
    assert doubts(audited([], HOURLY), "checker-silent") == ["no events yet"]


def test_a_quiet_point_is_noticed_without_an_event():
    events = [event("output", "writer", time=NOW)]
    due = Analysis(History("forge", [one.event for one in records(events)], config(HOURLY), NOW)).next_change
    assert due == NOW + HOUR + 1
    assert is_quiet(audited(events, HOURLY, now=due - 1), "checker-silent")
    (finding,) = found(audited(events, HOURLY, now=due), "checker-silent")
    assert "latest" not in finding["evidence"]


PASS, FAIL = (event("verdict", "examiner", verdict=word) for word in ("pass", "fail"))
REPAIR, SUCCESS = event("repair", "surgeon"), event("end", outcome="success")


@pytest.mark.parametrize(
    "events",
    [[FAIL], [FAIL, REPAIR], [PASS, REPAIR], [PASS | {"trace": "other"}], [PASS | {"error": "timeout"}]],
)
def test_success_without_a_pass_on_the_last_attempt_is_unchecked(events):
    (finding,) = found(audited([*events, SUCCESS]), "passed-unchecked")
    assert finding["evidence"]["traces"] == ["r1"]


@pytest.mark.parametrize(
    "events",
    [
        [FAIL, REPAIR, PASS],
        [PASS, FAIL | {"component": "outvoted"}],
        [PASS | {"item": "a"}, FAIL | {"item": "b"}],
    ],
)
def test_success_after_a_pass_is_checked(events):
    assert is_quiet(audited([*events, SUCCESS]), "passed-unchecked")


def test_a_judge_whose_answers_are_never_recorded_neither_clears_nor_accuses():
    blank = event("verdict", "examiner")
    document = audited([blank, REPAIR, blank, SUCCESS])
    assert not found(document, "passed-unchecked")
    assert doubts(document, "passed-unchecked") == ["no call of examiner records an answer or an error"]
    assert found(audited([blank, REPAIR, SUCCESS]), "passed-unchecked")
    assert found(audited([FAIL, REPAIR, blank, SUCCESS]), "passed-unchecked")


def test_a_bare_score_neither_clears_nor_accuses():
    document = audited([event("verdict", "examiner", score=7), SUCCESS])
    assert doubts(document, "passed-unchecked")
    assert not found(document, "passed-unchecked")
