import pytest
from django.contrib.auth.models import User
from django.test import Client

from auditor.core.analysis import Analysis
from auditor.core.config import Config
from auditor.core.history import History
from auditor.core.queues import label_queues
from auditor.core.sampling import label_choices
from auditor.store.configs import latest_version
from auditor.store.events import trace_events
from auditor.store.point_audits import stored_audit
from auditor.store.results import now, result_document
from auditor.web.access import EDITOR
from auditor.web.labelling import with_keys
from tests.core.rules.test_statistical import panel
from tests.support.inputs import NOW, event, records
from tests.support.stored import configure, run_jobs, send

QUEUE = "/p/acme/label/?point=forge"


def judged(count):
    for number in range(count):
        yield event("output", "writer", trace=f"t{number}", text=f"Draft {number}")
        yield event("verdict", "strict", trace=f"t{number}", verdict="pass", text="Looks flawless")


def labelled(project):
    run_jobs()
    return result_document(project)["points"]["forge"]["panel"]["labelled"]


def press(client, queue=QUEUE, **fields):
    return client.post(queue, {"entry": client.get(queue).context["entry_json"], **fields}, follow=True)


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


def test_a_form_that_is_sent_twice_keeps_its_first_answer(project, member):
    send(project, judged(3))
    editor = member(project)
    shown = editor.get(QUEUE).context
    for truth in "pass", "fail":
        page = editor.post(QUEUE, {"entry": shown["entry_json"], "truth": truth}, follow=True)
    assert "your first answer stands" in page.text
    assert [one.truth for one in trace_events(project.id, shown["entry"][0]) if one.kind == "label"] == [
        "pass"
    ]


@pytest.mark.parametrize(
    ("said", "keyed"),
    [
        (["pass"] * 30 + ["fail", "partial", "pas"], [("pass", "1"), ("fail", "2"), ("partial", "3")]),
        (["0", "1", "2", "4"] * 3, [(grade, grade) for grade in "01234"]),
        (["8", "9", "10"] * 3, [("8", "8"), ("9", "9"), ("10", "")]),
        (["1", "2", "tie"] * 3, [("1", "1"), ("2", "2"), ("tie", "3")]),
        (["-1", "0.5", "2", "3"] * 3, [("-1", ""), ("0.5", ""), ("2", "2"), ("3", "3")]),
    ],
)
def test_every_class_is_offered_and_a_digit_picks_no_other_number(said, keyed):
    events = [event("verdict", "j", trace=f"t{n}", verdict=word) for n, word in enumerate(said)]
    assert (
        with_keys(label_choices(History("forge", [one.event for one in records(events)], Config(), NOW)))
        == keyed
    )


def truths(project):
    history = stored_audit(project, "forge", latest_version(project.id), now()).history
    return {item: tuple(truth) for (item, _), truth in history.truths.items()}


@pytest.mark.parametrize("first_by", ["ann", "admin-of-acme", None])
@pytest.mark.parametrize("sampling", ["random", None])
def test_a_second_look_is_blind_and_keeps_the_item_in_the_sample(project, member, first_by, sampling):
    labels = [
        event("label", trace=trace, truth=truth, by=first_by, sampling=sampling, text="Plainly broken")
        for trace, truth in (("t0", "pass"), ("t1", "fail"))
    ]
    send(project, [*judged(3), *labels])
    editor, look = member(project), f"{QUEUE}&queue=second-look"
    page = editor.get(look)
    assert (page.context["entry"][0], page.context["left"]) == ("t1", 1)
    assert "Draft 1" in page.text
    assert not [giveaway for giveaway in ("flawless", "strict", "broken") if giveaway in page.text]
    assert page.text.count("fail") == page.text.count('value="pass"') + 1

    assert press(editor, look, truth="pass").context["entry"] is None
    assert (labelled(project), truths(project)["t1"]) == (2, ("pass", sampling))
    assert press(editor, look, action="undo").context["entry"][0] == "t1"
    assert (labelled(project), truths(project)["t1"]) == (2, ("fail", sampling))
    assert editor.get(look).context["left"] == 1
    press(editor, look, truth="fail")
    assert (labelled(project), editor.get(look).context["left"]) == (2, 0)


def test_a_second_annotator_gets_what_others_labelled_and_a_third_breaks_their_tie(project, member):
    configure(project, "points: {forge: {labels: majority}}")
    send(project, judged(2))
    first, second = member(project), member(project, EDITOR)
    entry = first.get(QUEUE).context["entry"]
    press(first, truth="pass")
    assert labelled(project) == 1
    shared, ties = f"{QUEUE}&queue=agreement", f"{QUEUE}&queue=ties"
    assert [one.get(shared).context["entry"] for one in (first, second)] == [None, entry]
    assert ["queue=agreement" in one.get("/p/acme/label/").text for one in (first, second)] == [False, True]
    press(second, shared, truth="fail")
    assert labelled(project) == 0
    assert first.get(QUEUE).context["left"] == 1
    assert first.get(ties).context["entry"] is None

    third = Client()
    third.force_login(project.memberships.create(user=User.objects.create_user("cy"), role=EDITOR).user)
    press(third, ties, truth="fail")
    assert (labelled(project), truths(project)) == (1, {entry[0]: ("fail", "random")})
    press(third, ties, action="undo")
    press(second, shared, action="undo")
    assert (labelled(project), truths(project)) == (1, {entry[0]: ("pass", "random")})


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
