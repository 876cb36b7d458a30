import pytest

from auditor.core.gate import gate_failures
from auditor.reports.sections.coverage import read_text
from auditor.reports.summary import verdict_sentence
from tests.support.inputs import audited, doubts, event, shared_pair


def coverage(events, *configs):
    return audited(events, *configs)["points"]["forge"]["coverage"]


def test_each_verdict_is_counted_as_one_thing():
    answers = [
        {"verdict": "pass", "auditor_reading": "inferred"},
        {"verdict": "fail", "auditor_reading": "inferred"},
        {"verdict": "no"},
        {"score": 0.4},
        {"auditor_unread": "refused"},
        {"auditor_unread": "truncated"},
        {"error": "timeout"},
        {},
    ]
    block = coverage([event("verdict", "critic", "gpt-4o", **answer) for answer in answers])
    counts = {"passed": 1, "failed": 2, "other": 1, "unread": 2, "errors": 1, "unrecorded": 1, "verdicts": 8}
    assert counts.items() <= block.items()
    assert block["components"]["critic"]["read_as"] == {"inferred": 2, "stated": 2}
    assert block["components"]["critic"]["unread_because"] == {"refused": 1, "truncated": 1}
    assert read_text(block) == (
        "8 calls by 1 step; 8 verdicts, 2 unread, 1 lost to errors and 1 with no recorded output "
        "(1 neither pass nor fail)"
    )


def test_only_what_a_model_did_counts_as_a_call():
    block = coverage(
        [
            event("output", "router", "gpt-4o", auditor_aside=True),
            event("output", "writer", requested_model="gpt-4o"),
            event("tool", "writer", "gpt-4o", tool="search"),
            event("verdict", "schema", "none", verdict="fail"),
            event("repair", "writer", "gpt-4o", auditor_calls=3),
            event("verdict", "second-criterion", "gpt-4o", verdict="pass", auditor_calls=0),
            event("end"),
        ]
    )
    assert read_text(block) == "5 calls by 2 steps; 2 verdicts, none unread"
    assert block["components"]["writer"]["roles"] == ["generator", "repairer"]
    assert block["components"]["router"]["roles"] == ["aside"]


def agent(**fields):
    return [event("output", "agent", "gpt-4o", trace=f"r{n // 2}", **fields) for n in range(6)]


@pytest.mark.parametrize("aside", [True, None])
def test_calls_with_no_judge_are_not_assessed(aside):
    document = audited([*agent(auditor_aside=aside), event("tool", "agent", tool="search")])
    for rule in "shared-model", "self-grading":
        [reason] = doubts(document, rule)
        assert "among 6 model calls. Which step, if any, checks the others' work?" in reason
    assert verdict_sentence(document) == "Not assessed: no judge was found at forge."
    assert not gate_failures(document, "high")
    assert gate_failures(document, "high", ["shared-model"])


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("joined", [True, False])
def test_the_question_names_what_the_calls_lack(named, joined):
    events = [
        event("output", f"step-{n % 2}" if named else None, "gpt-4o", trace=f"r{n // 2 if joined else n}")
        | {"id": f"otel-{n}"}
        for n in range(6)
    ]
    [reason] = doubts(audited(events), "shared-model")
    assert ("`functionId`" in reason, "one parent span" in reason) == (not named, not joined)


def test_a_declared_judge_or_an_acting_watchdog_answers_the_question():
    declared = "points: {forge: {components: {critic: {role: judge, model: gemini-2.5-pro}}}}"
    assert not doubts(audited(agent(), declared), "self-grading")
    assert not doubts(audited([*agent(), event("watchdog", "w", "gpt-4o", action="renew")]), "self-grading")
    assert doubts(audited([*agent(), event("watchdog", "supervisor", "gpt-4o")]), "self-grading")


def test_no_open_findings_is_said_only_of_points_that_were_checked():
    checked = [event("verdict", "critic", "gpt-4o", verdict="pass", point="gate") for _ in range(20)]
    assert verdict_sentence(audited([*agent(), *checked])) == (
        "No open findings at 1 decision point, but 4 checks could not be made. "
        "Not assessed: no judge was found at forge."
    )
    assert verdict_sentence(audited([*agent(), *shared_pair(point="gate")])).endswith(
        "1 high. No judge was found at forge."
    )
    for unchecked in event("label", truth="pass"), event("output", "writer"), event("end"):
        assert verdict_sentence(audited([unchecked])) == "Not assessed: no check could be made at forge."
