import html
import re
from collections import Counter

import pytest

from auditor.audits import step_outputs
from auditor.core.answers import Answer, Condition
from auditor.store.models import Membership, StoredEvent
from auditor.store.results import result_document
from auditor.store.roles import corrected_answers
from auditor.web.views import roles
from tests.support.applications import call
from tests.support.gate import WRONG_ANSWER, gate_spans
from tests.support.inputs import config, found
from tests.support.stored import configure, run_jobs, store_spans

LIST = "/p/acme/connect/roles/"
STEP = f"{LIST}step/?point=desk&component=gate"
PREVIEW = f"{LIST}step/preview/?point=desk&component=gate"
SHIPS = {"c0-part": "path:call", "c0-passing": "ship"}


def send(api, *arguments, **options):
    assert (
        api.post("/v1/traces", gate_spans(*arguments, **options), "application/x-protobuf").status_code == 200
    )
    run_jobs()


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def counts(response):
    return {word: (now, after) for word, now, after in response.context["calls"].counts()}


def stored_verdicts():
    return Counter(
        re.findall(r'"verdict":"(\w+)"', "".join(StoredEvent.objects.values_list("body", flat=True)))
    )


@pytest.fixture
def editor(project, member):
    return member(project, Membership.Role.EDITOR)


@pytest.fixture
def misread(project, api):
    configure(project, WRONG_ANSWER)
    send(api, 6)


def test_an_inferred_reading_is_shown_with_its_support_and_real_outputs(api, editor):
    send(api, 45)
    page = editor.get(LIST)
    assert "Inferred from what the application did next" in words(page)
    assert re.search(r"tried again after (\d+) of \1 failing answers", words(page))
    gate, writer = page.context["steps"]
    read = {('"ship"' in one.output.text, one.now.word) for one in gate.samples}
    assert read == {(True, "pass"), (False, "fail")}
    assert (writer.role, "Draft 2 of story 44." in page.text) == ("generator", True)
    assert "<b>too long" not in page.text
    assert "<b>too long</b>" in words(page)


def test_the_list_is_filtered_and_paged(api, editor, monkeypatch):
    send(api, 1)
    send(api, 1, point="a & b", first=1)

    def listed(**query):
        return [step.row.point for step in editor.get(LIST, query).context["steps"]]

    assert (listed(point="a & b"), listed(point="nowhere")) == (["a & b"] * 2, [])
    monkeypatch.setattr(roles, "PAGE", 3)
    assert listed(page=2) == ["desk"]
    key = editor.get(LIST).context["steps"][0].row.key
    assert editor.post(f"{LIST}?point=a+%26+b", {"key": key, "role": "judge"}).url == f"{LIST}?point=a+%26+b"


@pytest.mark.parametrize(
    ("form", "passes", "fails", "unread"),
    [
        (SHIPS, 6, 6, 0),
        ({"c0-part": "path:", "c0-which": "$.call", "c0-more_failing": "REDO, other"}, 6, 6, 0),
        ({"c0-part": "path:marks", "c0-threshold": "4"}, 8, 4, 0),
        ({"c0-part": "pattern:", "c0-which": r'"call": "(\w+)', "c0-passing": "ship"}, 6, 6, 0),
        ({"c0-part": "path:marks", "c0-passing": "9", "c0-failing": "3"}, 6, 4, 2),
        (SHIPS | {"c1-part": "", "c2-part": "path:marks", "c2-at_most": "8"}, 0, 12, 0),
        ({"c0-part": "tag:", "c0-which": "absent"}, 0, 0, 12),
    ],
)
def test_the_preview_says_what_saving_then_does(project, misread, editor, form, passes, fails, unread):
    preview = editor.post(PREVIEW, form)
    assert counts(preview) == {"pass": (12, passes), "fail": (0, fails), "unread": (0, unread)}
    assert preview.context["samples"][0].changes
    assert corrected_answers(project) == {}

    editor.post(STEP, form)
    run_jobs()
    assert stored_verdicts() == Counter({"pass": passes, "fail": fails})
    copied = config(html.unescape(re.search(r"data-copy>(.*?)</pre>", preview.text, re.DOTALL)[1]))
    assert copied.points["desk"].components["gate"].answer == corrected_answers(project)["desk", "gate"]


def test_a_saved_reading_is_recorded_and_can_be_undone(project, misread, editor):
    assert not found(result_document(project), "shared-model")
    page = editor.post(STEP, SHIPS | {"defects-part": "path:remarks"}, follow=True)
    assert "Picked here" in words(page)
    assert 'name="c0-passing" value="ship" checked' in page.text
    assert corrected_answers(project) == {
        ("desk", "gate"): Answer((Condition("path:call", ("ship",)),), "path:remarks")
    }
    run_jobs()
    assert found(result_document(project), "shared-model")

    assert "Configured" in words(editor.post(STEP, {"undo": ""}, follow=True))
    run_jobs()
    assert stored_verdicts() == {"pass": 12}
    picked, undone = project.changes.filter(author="editor-of-acme").order_by("id")
    assert re.fullmatch(r"Set gate at desk to be a judge that passes when .*call.*ship.*", picked.summary)
    assert undone.summary == "Took back the answer picked for gate at desk."


def test_picking_an_answer_makes_a_judge_and_a_later_role_overrules_it(project, api, editor):
    send(api, 3)
    as_generator = {"key": project.roles.get(component="gate").key, "role": "generator"}
    for address, form, verdicts in (LIST, as_generator, 0), (STEP, SHIPS, 6), (LIST, as_generator, 0):
        editor.post(address, form)
        run_jobs()
        assert stored_verdicts().total() == verdicts


@pytest.mark.parametrize(
    ("form", "problem"),
    [
        ({}, "Choose the part"),
        ({"c0-part": "colour:red"}, "Choose one of the parts"),
        ({"c0-part": "path:"}, "The path is empty"),
        ({"c0-part": "pattern:", "c0-which": "(a"}, "not a regular expression"),
        ({"c0-part": "path:marks", "c0-threshold": "nan"}, "At least: Enter a number"),
        (SHIPS | {"c0-failing": "ship"}, "cannot both pass and fail"),
        (SHIPS | {"c0-passing": "a\0"}, "Null characters"),
        (SHIPS | {"defects-part": "word:last"}, "Choose one of the parts"),
    ],
)
def test_a_faulty_form_is_explained_and_not_saved(project, misread, editor, form, problem):
    assert problem in words(editor.post(PREVIEW, form))
    refused = words(editor.post(STEP, form))
    assert (problem in refused, "Not saved" in refused, corrected_answers(project)) == (True, True, {})


def test_an_answer_that_takes_too_long_is_refused(project, misread, editor, monkeypatch):
    monkeypatch.setattr(step_outputs, "MOST_TIME", -1)
    assert "takes too long" in words(editor.post(STEP, SHIPS))
    assert corrected_answers(project) == {}


def test_a_viewer_sees_outputs_and_changes_nothing(project, misread, member):
    viewer = member(project, Membership.Role.VIEWER)
    page = viewer.get(STEP)
    assert ('"call": "redo"' in words(page), "c0-part" in page.text) == (True, False)
    assert [viewer.post(address, SHIPS).status_code for address in (STEP, PREVIEW)] == [403, 403]


@pytest.mark.parametrize("policy", ["hash", "drop"])
def test_without_text_a_path_can_still_be_named(project, api, editor, policy):
    project.text_policy = policy
    project.save()
    configure(project, WRONG_ANSWER)
    send(api, 6)
    for page in editor.get(LIST), editor.get(STEP):
        assert "A new pattern applies only to later calls" in page.text
        assert not re.search("too long|redo|of story", page.text)
    form = {"c0-part": "path:", "c0-which": "call", "c0-more_passing": "Ship"}
    assert counts(editor.post(PREVIEW, form))["fail"] == (0, 6)
    editor.post(STEP, form)
    run_jobs()
    assert stored_verdicts() == {"pass": 6, "fail": 6}


@pytest.mark.parametrize(("limit", "most"), [("MOST_BYTES", 20_000), ("MOST_SPANS", 4)])
def test_a_trace_that_does_not_fit_is_left_out_and_counted(api, editor, monkeypatch, limit, most):
    send(api, 2, remark="long " * 5000)
    monkeypatch.setattr(step_outputs, limit, most)
    page = editor.get(STEP)
    assert "1 of its latest traces did not fit" in words(page)
    assert len(page.context["calls"].calls) == 1


def test_a_stated_verdict_is_shown_as_the_analyses_read_it(project, editor):
    spans = [call(number, 1, "gate", "No remarks.") for number in (1, 2, 3)]
    for span, verdict in zip(spans, ("true", "false", "false"), strict=True):
        span.attributes |= {"auditor.role": "judge", "auditor.verdict": verdict}
    store_spans(project, spans)
    run_jobs()
    preview = editor.post(PREVIEW.replace("desk", "bot"), {"c0-part": "word:first", "c0-passing": "no"})
    assert counts(preview) == {"pass": (1, 1), "fail": (2, 2), "unread": (0, 0)}
