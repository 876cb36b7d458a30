"""The quick audit sees who sits on a panel, but only the analysis can tell whether they vote."""

from auditor.store.results import result_document
from tests.support.inputs import doubts, found
from tests.support.scenarios import simulate
from tests.support.stored import configure, send

RULE = "panel-monoculture"


def test_judges_on_one_model_that_vote_are_found(project):
    events = simulate("healthy-panel", 0).events[:200]
    send(project, [one | {"time": None} | ({"model": "gpt-4o"} if "model" in one else {}) for one in events])
    assert found(result_document(project), RULE)


def test_criteria_on_one_model_never_open_it_unless_they_are_declared_to_vote(project):
    send(project, [one | {"time": None} for one in simulate("criteria", 0).events[:1000]])
    assert "must all of them pass?" in doubts(result_document(project), RULE)[0]
    assert RULE not in [one.data["rule"] for one in project.findings.all()]
    configure(project, "points: {p: {combine: majority}}")
    assert found(result_document(project), RULE)
