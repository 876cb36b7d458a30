from auditor.store.results import result_document
from tests.core.watchdog.test_watchdog import call, watch
from tests.support.inputs import event
from tests.support.stored import run_jobs, send

RECORD = "/p/acme/point/watchdog/?point=forge"
QUEUE = "/p/acme/label/?point=forge&queue=runs"


def test_the_record_pages_searches_and_keeps_defaults_apart(project, member):
    judged = [watch("renew", trace=f"t{n}", text="Making progress") for n in range(60)]
    send(project, [*judged, watch("cancel", trigger="lease", error='Said "busy"')])
    client = member(project)

    def listed(query):
        return [one.trace for one in client.get(f"{RECORD}&{query}").context["verdicts"]]

    older = client.get(RECORD).context["older"]
    assert sorted(listed("") + listed(f"before={older}")) == sorted(["r1", *(f"t{n}" for n in range(60))])
    for query in "source=fail-safe", "action=cancel", "trigger=lease", 'q="BUSY"':
        assert listed(query) == ["r1"]
    assert listed("source=judgement&action=cancel") == listed("q=component") == []
    assert listed("q=t59") == ["t59"]


def test_a_run_is_labelled_blind_and_the_label_can_be_undone(project, member):
    steps = [call("lookup"), watch("renew", text="Seems fine"), call("afterwards")]
    send(project, [*steps, event("end", outcome="exhausted"), event("label", truth="pass")])
    editor = member(project)
    page = editor.get(QUEUE)
    assert "lookup" in page.text
    assert not [word for word in ("Seems fine", "afterwards", "exhausted") if word in page.text]
    for fields, count in ({"truth": "stuck"}, 1), ({"action": "undo"}, 0):
        editor.post(QUEUE, {"entry": page.context["entry_json"], **fields})
        run_jobs()
        assert result_document(project)["points"]["forge"]["watchdog"]["labelled"] == count


def test_a_killed_run_is_shown_up_to_its_kill(project, member):
    steps = [call("lookup"), watch("renew"), call("spinning"), watch("cancel", text="Going nowhere")]
    send(project, [*steps, call("afterwards")])
    page = member(project).get(QUEUE)
    assert [step["name"] for step in page.context["shown"]["steps"]] == ["lookup", "spinning"]
    assert "Going nowhere" not in page.text


def test_views_find_troubled_runs_and_the_trace_marks_the_looping_step(project, member):
    repair = [
        event("verdict", "j", trace="s", verdict="fail", defects=["x"]),
        event("repair", "fixer", trace="s"),
    ]
    send(project, [*[call("A")] * 4, watch("renew", trace="f", error="timeout"), *repair, repair[0]])
    client = member(project)
    for view, trace in ("looping", "r1"), ("fell-back", "f"), ("repair-stuck", "s"):
        assert [one.name for one in client.get(f"/p/acme/traces/?view={view}").context["traces"]] == [trace]
    rows = client.get("/p/acme/trace/?id=r1").context["rows"]
    assert [bool(row["tool_loop"]) for row in rows] == [False, False, True, False]
    assert "1 of 3 runs looped" in client.get("/p/acme/point/?name=forge&tab=watchdog").text
