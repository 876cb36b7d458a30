import json

import pytest
from django.core.management import call_command

from auditor.store.ingest import ingest
from auditor.store.jobs import Kind
from auditor.store.results import now
from tests.support.inputs import event, records, shared_pair
from tests.support.reports import stored_report
from tests.support.stored import run_jobs, send

SPAN = {
    "traceId": "a" * 32,
    "spanId": "b" * 16,
    "name": "GET /",
    "startTimeUnixNano": "1",
    "endTimeUnixNano": "2",
}
NO_MODEL_CALL = {"resourceSpans": [{"scopeSpans": [{"spans": [SPAN]}]}]}


def test_the_overview_and_the_point_say_what_was_read(project, member):
    send(project, shared_pair())
    client = member(project)
    for page in "", "point/?name=forge", "point/?name=forge&tab=coverage":
        assert "2 calls by 2 steps; 1 verdict, none unread" in client.get(f"/p/acme/{page}").text


def test_calls_with_no_judge_ask_their_question_and_are_not_green(project, member):
    send(project, [event("output", "agent", "gpt-4o"), event("tool", "agent", tool="search")])
    client = member(project)
    for page in "", "point/?name=forge":
        text = client.get(f"/p/acme/{page}").text
        assert "Which step, if any, checks" in text
        assert "No open findings" not in text
        assert "badge good" not in text
    assert "Not assessed: no judge was found at forge." in client.get("/p/acme/findings/").text


def test_spans_that_gave_no_event_are_said(project, member, api):
    assert api.post("/v1/traces", NO_MODEL_CALL, "application/json").status_code == 200
    run_jobs()
    client = member(project)
    assert "Not assessed" in client.get("/p/acme/").text
    assert "1 span gave no event" in client.get("/p/acme/").text
    send(project, shared_pair())
    assert "1 span gave no event" in client.get("/p/acme/").text
    assert "1 span gave no event" in stored_report(project)["warnings"][0]


def test_labels_alone_are_said(project, member):
    send(project, [{"kind": "label", "item": "a", "truth": "pass"}])
    assert "nothing to compare 1 label with" in member(project).get("/p/acme/").text


def test_a_point_that_only_labels_name_is_not_assessed(project, member):
    send(project, [{"kind": "label", "point": "dsek", "item": "a", "truth": "pass"}])
    client = member(project)
    page = client.get("/p/acme/").text
    assert "Not assessed: no check could be made at dsek." in page
    assert "Only labels name this point" in page
    assert "nothing to compare 1 label with" in page
    assert client.get("/p/acme/point/", {"name": "dsek"}).status_code == 200


def test_a_point_that_awaits_its_first_analysis_is_not_said_to_have_only_labels(project, member):
    ingest(project, records(shared_pair(), now()))
    run_jobs(kinds=[Kind.LINEUP])
    page = member(project).get("/p/acme/").text
    assert "Its figures are being worked out" in page
    assert "Only labels" not in page


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("spans.json", json.dumps(NO_MODEL_CALL), "gave no event"),
        ("a.csv", "judge,verdict,item\n", "no event"),
    ],
)
def test_loading_nothing_of_use_fails(project, tmp_path, capsys, name, text, said):
    (tmp_path / name).write_text(text)
    with pytest.raises(SystemExit, match="2"):
        call_command("load", str(tmp_path / name), project="acme")
    assert said in capsys.readouterr().err


def test_a_trace_shows_how_each_answer_was_read(project, member):
    answers = [{"auditor_unread": "truncated"}, {"verdict": "pass", "auditor_reading": "inferred"}]
    send(project, [*(event("verdict", "critic", "gpt-4o", **one) for one in answers), event("end")])
    text = member(project).get("/p/acme/trace/?id=r1").text
    for words in "unread: truncated", "as inferred from what the application does", "with no outcome stated":
        assert words in text
    assert "auditor_" not in text


def test_a_trace_does_not_call_a_reworded_defect_fixed(project, member):
    send(
        project,
        [
            one
            for n in range(10)
            for attempt in range(3)
            for one in (
                event("repair", "fixer", "gpt-4o", trace=f"r{n}"),
                event("verdict", "critic", "none", trace=f"r{n}", verdict="fail", defects=[f"{n}.{attempt}"]),
            )
        ],
    )
    rows = member(project).get("/p/acme/trace/?id=r1").context["rows"]
    assert [change for row in rows for change, _ in row.get("defects", ())] == ["", "", ""]
