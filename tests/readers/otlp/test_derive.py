import pytest

from auditor.core.config import Component, Config, Location, PointConfig
from auditor.core.spans import SeenRole, Span
from auditor.readers.otlp.derive import derive_all
from auditor.readers.otlp.privacy import redact_span

TRACE = "a" * 32


def span(name, second, parent=None, attributes=None, **more):
    start = 1_800_000_000_000_000 + second * 1_000_000
    given = {
        "trace": TRACE,
        "id": name,
        "main_trace": TRACE,
        "name": name,
        "start": start,
        "end": start + 500_000,
    }
    return Span(**given | more, parent=parent, attributes=attributes or {}, resource={"service.name": "bot"})


def step(name, second, model="gpt-4o", attributes=None):
    agent = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name} | (attributes or {})
    call = {"gen_ai.operation.name": "chat", "gen_ai.response.model": model}
    return [
        span(f"step{second}", second, "root", agent),
        span(f"call{second}", second, f"step{second}", call, response_id=f"response{second}"),
    ]


def evaluation(target, second, label, name="quality", **more):
    attributes = {"gen_ai.evaluation.name": name, "gen_ai.evaluation.score.label": label}
    return span(f"log{second}{name}", second, target, attributes, is_log=True, **more)


def verdicts(spans):
    events = derive_all(spans, Config()).events
    return [(one.component, one.model, one.verdict, one.item[33:]) for one in events if one.kind == "verdict"]


def test_each_vote_of_a_panel_goes_to_its_own_judge():
    spans = [*step("writer", 0), *step("judge-a", 1, "a"), *step("judge-b", 3, "b")]
    spans += [evaluation("call0", 2, "pass"), evaluation("call0", 4, "fail")]
    assert verdicts(spans) == [("judge-a", "a", "pass", "call0"), ("judge-b", "b", "fail", "call0")]


def test_one_judges_criteria_make_one_verdict():
    spans = [*step("writer", 0), *step("judge", 1)]
    spans += [evaluation("call0", 2, "fail", "tone"), evaluation("call0", 3, "pass", "facts")]
    assert verdicts(spans) == [("judge", "gpt-4o", "fail", "call0")]


@pytest.mark.parametrize("target", ["call0", "step0"])
def test_an_evaluation_without_a_judge_precedes_its_repair_however_late(target):
    spans = [*step("writer", 0), *step("fixer", 1), evaluation(target, 9, "fail")]
    events = derive_all(spans, Config()).events
    assert [(one.kind, one.attempt) for one in events] == [("output", 0), ("verdict", 0), ("repair", 1)]
    assert verdicts(spans) == [("quality", None, "fail", "call0")]
    assert len({one.item for one in events}) == 1


def test_an_evaluation_finds_its_trace_by_the_response():
    traceless = evaluation(None, 5, "pass", trace="", main_trace="", response_id="response0")
    assert verdicts([traceless, *step("writer", 0)]) == [("quality", None, "pass", "call0")]


def test_a_grading_span_is_a_judge_with_its_childs_model():
    grading = {"gen_ai.evaluation.name": "rubric", "gen_ai.evaluation.score.label": "pass"}
    spans = [span("step1", 1, "root", grading), step("", 1, "claude")[1]]
    assert verdicts([*step("writer", 0), *spans]) == [("step1", "claude", "pass", "call0")]


def test_a_repair_is_of_the_item_that_failed():
    spans = [*step("writer", 0), *step("writer", 1), *step("fixer", 4)]
    spans += [evaluation("call0", 2, "fail"), evaluation("call1", 3, "pass")]
    assert derive_all(spans, Config()).events[-1].item == f"{TRACE}-call0"


def test_a_role_comes_from_the_attribute_then_a_correction_then_the_configuration_then_the_name():
    declared = Component("critic", "watchdog", Location("auditor.yaml", 1))
    config = Config(points={"bot": PointConfig(components={"critic": declared})})
    corrected = {("bot", "critic"): "repairer"}
    stated = step("critic", 0, attributes={"auditor.role": "generator"})
    for derived, role, source in [
        (derive_all(stated, config, corrected=corrected), "generator", "attribute"),
        (derive_all(step("critic", 0), config, corrected=corrected), "repairer", "corrected"),
        (derive_all(step("critic", 0), config), "watchdog", "configuration"),
        (derive_all(step("critic", 0), Config()), "judge", "name"),
    ]:
        assert derived.roles == {SeenRole("bot", "critic", role, source)}
        assert [event.role for event in derived.events] == [role]


def test_an_unusable_attribute_costs_only_itself():
    stated = {"auditor.verdict": "pass", "auditor.confidence": 7}
    derived = derive_all(step("judge", 0, attributes=stated), Config())
    assert [(one.verdict, one.confidence) for one in derived.events] == [("pass", None)]
    assert derived.problems == ["auditor.confidence is ignored: expected a number from 0 to 1, not 7."]


def test_only_changed_events_get_a_new_id():
    spans = [*step("writer", 1), *step("judge", 2)]
    output, verdict = (one.id for one in derive_all(spans, Config()).events)
    later = {
        one.id
        for one in derive_all([*spans, *step("writer", 0), evaluation("call1", 3, "pass")], Config()).events
    }
    assert output in later
    assert verdict not in later


def test_a_long_cycle_of_parents_is_derived():
    call = {"gen_ai.operation.name": "execute_tool"}
    spans = [span(str(n), n, str((n + 1) % 10_000), call) for n in range(10_000)]
    assert len(derive_all(spans, Config()).events) == 10_000


@pytest.mark.parametrize("policy", ["hash", "drop"])
def test_redaction_reaches_unknown_names_errors_and_defects(policy):
    attributes = {"my.note": {"a": "secret"}, "auditor.defects": ["secret"], "auditor.text": "secret"}
    once = redact_span(span("judge", 0, None, attributes, error="secret"), policy, str)
    assert "secret" not in repr(once)
    assert once.error
    assert len(once.attributes["auditor.defects"]) == 1
    assert redact_span(once, policy, str) == once
