from auditor.reports.sections.models import sections
from tests.support.inputs import audited, event, found, is_quiet, rules_in

DECLARED = """
    points:
      forge:
        guards: [test]
        components:
          writer: {role: generator, model: gpt-4o}
          critic: {role: judge, model: %s}
"""


def rewrite(judge="gemini-2.5-pro", writer="gpt-4o"):
    return [
        event("output", "writer", writer),
        event("verdict", "critic", judge, verdict="fail"),
        event("repair", "writer", writer),
    ]


def test_a_router_on_the_judges_model_is_not_self_grading():
    router = event("output", "router", "gemini-2.5-pro")
    assert found(audited([router, *rewrite()]), "self-grading")
    assert is_quiet(audited([{**router, "auditor_aside": True}, *rewrite()]), "self-grading")


def test_work_that_no_judge_saw_does_not_end_an_exposure():
    events = [
        event("output", "writer", "gpt-4o"),
        event("output", "writer", "gemini-2.5-pro", auditor_aside=True),
        event("verdict", "critic", "gpt-4o", verdict="pass"),
    ]
    [finding] = found(audited(events), "self-grading")
    assert finding["evidence"]["exposure"]["decisions"] == 1


def test_a_declared_generator_repairs_on_its_declared_model():
    fixer = "          fixer: {role: repairer, model: claude-sonnet-4-5, max_attempts: 2}"
    for seen in "gpt-4o", None:
        assert rules_in(audited(rewrite(writer=seen), DECLARED % "gemini-2.5-pro" + fixer)) == []
    [finding] = found(audited(rewrite("gpt-4o", None), DECLARED % "gpt-4o"), "shared-model")
    assert finding["remedy"].startswith("Change the model of critic (auditor.yaml:7)")


def test_an_undeclared_repairer_is_not_held_to_the_generators_model():
    events = [*rewrite(), event("repair", "editor", "claude-sonnet-4-5")]
    assert is_quiet(audited(events, DECLARED % "gemini-2.5-pro"), "config-drift")


def test_a_generator_that_repairs_is_shown_once():
    who, *_, seats = sections(audited(rewrite())["points"]["forge"]["models"])
    assert [(node.name, node.role) for node in who.parts[0].checked] == [("writer", "writes, repairs")]
    assert [row[1].text for row in seats.parts[0].rows] == ["generator and repairer", "judge"]
