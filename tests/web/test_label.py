from auditor.core.analysis import Analysis
from auditor.core.config import Config
from auditor.core.history import History
from auditor.core.queues import label_queues
from auditor.store.events import trace_events
from auditor.store.results import result_document
from tests.core.rules.test_statistical import panel
from tests.support.inputs import NOW, event, records
from tests.support.stored import run_jobs, send

QUEUE = "/p/acme/label/?point=forge"


def judged(count):
    for number in range(count):
        yield event("output", "writer", trace=f"t{number}", text=f"Draft {number}")
        yield event("verdict", "strict", trace=f"t{number}", verdict="pass", text="Looks flawless")


def labelled(project):
    run_jobs()
    return result_document(project)["points"]["forge"]["panel"]["labelled"]


def press(client, **fields):
    return client.post(QUEUE, {"entry": client.get(QUEUE).context["entry_json"], **fields}, follow=True)


def test_the_page_shows_the_work_and_hides_the_verdict(project, member):
    send(project, judged(1))
    page = member(project).get(QUEUE).text
    assert "Draft 0" in page
    assert not [giveaway for giveaway in ("flawless", "strict") if giveaway in page]


def test_the_draw_is_uniform_whatever_the_verdicts():
    events = [
        event("verdict", "j", trace=f"t{n:04}", verdict="pass" if n < 1500 else "fail") for n in range(2000)
    ]
    history = History("forge", [one.event for one in records(events)], Config(), NOW)
    drawn = label_queues(Analysis(history))["items"]["entries"]
    assert 35 < sum(trace >= "t1500" for trace, _, _ in drawn) < 65


def test_undo_walks_back_and_the_history_stays(project, member):
    send(project, judged(3))
    editor = member(project)
    first = editor.get(QUEUE).context["entry"]
    second = press(editor, truth="fail").context["entry"]
    assert press(editor, action="skip").context["entry"] not in (first, second)
    assert labelled(project) == 1
    assert [press(editor, action="undo").context["entry"] for _ in range(2)] == [second, first]
    assert labelled(project) == 0
    press(editor, truth="pass")
    history = [
        (one.truth, one.withdrawn) for one in trace_events(project.id, first[0]) if one.kind == "label"
    ]
    assert (history, labelled(project)) == ([("fail", None), ("fail", True), ("pass", None)], 1)


def test_a_label_on_a_trace_is_picked_but_a_correction_stays_in_the_sample(project, member):
    send(project, [*judged(2), event("label", trace="t1", truth="pass", sampling="random")])
    editor = member(project)
    for trace in "t0", "t1":
        row = editor.get(f"/p/acme/trace/?id={trace}").context["rows"][1]
        editor.post(
            "/p/acme/label/in-place/",
            {"point": "forge", "truth": "fail", "entry": row["entry"], "sampling": row["sampling"]},
        )
    assert labelled(project) == 1
    assert result_document(project)["points"]["forge"]["panel"]["judges"]["strict"]["accuracy"]["value"] == 0
    assert editor.get(QUEUE).context["entry"][0] == "t0"


def test_ticking_judges_and_choosing_days_recompute_the_figures(project, member):
    send(
        project,
        [one | {"time": f"2026-03-0{1 + number // 750}"} for number, one in enumerate(panel(300, 0.25))],
    )
    client = member(project)

    def lead(choices):
        url = f"/p/acme/point/?name=forge&tab=panel&{choices}"
        assert client.get(url).context["is_computing"]
        run_jobs()
        return client.get(url).text

    assert "Your 2 judges are worth" in lead("ticked=1&judge=a&judge=b")
    assert "n = 150" in lead("since=2026-03-02")
    assert "No events match" in lead("until=2026-02-01")
    assert (
        "ends before it starts"
        in client.get("/p/acme/point/?name=forge&tab=panel&since=2026-03-02&until=2026-03-01").text
    )


def test_missed_by_both_means_on_the_same_item(project, member):
    wrong = {"apart": [("x", "a"), ("y", "b")], "together": [("v", "a"), ("v", "b"), ("w", "a")]}
    send(
        project,
        [
            event("verdict", judge, trace=trace, item=item, verdict="pass", truth="fail")
            for trace in wrong
            for item, judge in wrong[trace]
        ],
    )
    found = member(project).get("/p/acme/traces/?wrong=a&wrong=b").context["traces"]
    assert [trace.name for trace in found] == ["together"]
