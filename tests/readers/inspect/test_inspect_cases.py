"""Logs that are easy to misread: edited, retried, or written by an earlier Inspect."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from auditor.store.models import StoredEvent
from tests.readers.inspect.logs import as_eval, log, sample
from tests.readers.inspect.test_inspect_logs import grades, of_kind
from tests.readers.reading import events, notes, read
from tests.shared_data import SHARED
from tests.support.stored import run_jobs

CLAUDE = "claude-3-5-sonnet-20241022"


def captured(name):
    path = SHARED / "cases" / "inspect" / name
    if not path.exists():
        pytest.skip(f"{path} is absent; set AUDITOR_TEST_DATA")
    return sorted(path.iterdir()) if path.is_dir() else [path]


# Each judge's grades, the labels, and the number of items.
CASES = {
    "old-format.json": ({CLAUDE: "C"}, "", 1),
    "edited.json": ({CLAUDE: "C", "none": "I"}, "I", 1),
    "edited-and-invalidated.eval": ({"claude-sonnet-4-5": "CC"}, "I", 2),
    "retry": ({f"anthropic/{CLAUDE}": "CCII", "none": "CCII"}, "", 4),
    "multi-custom.eval": ({"gpt-4o": "CCC", "claude-sonnet-4-5": "III", "gemini-2.5-pro": "III"}, "", 3),
    "markdown-grades.eval": ({"gpt-4o": "CCC", "claude-sonnet-4-5": "III", "gemini-2.5-pro": "III"}, "", 3),
}


@pytest.mark.parametrize("name", CASES)
def test_a_captured_log_reads_the_same_from_a_file_and_by_upload(name, project, member):
    results, editor = {}, member(project)
    for path in captured(name):
        results |= {one.event.id: one for one in read(path.read_bytes(), path.name) if hasattr(one, "event")}
        editor.post(
            "/p/acme/connect/files/start/", {"file": SimpleUploadedFile(path.name, path.read_bytes())}
        )
        run_jobs()
    found = list(results.values())
    assert (
        {model: "".join(sorted(own)) for model, own in grades(found).items()},
        "".join(label.truth for label in of_kind("label", found)),
        len({event.item for event in events(found)}),
    ) == CASES[name]
    stored = StoredEvent.objects.values_list("kind", flat=True)
    assert sorted(stored) == sorted(event.kind for event in events(found))


def test_the_captured_grades_that_were_not_found_are_missing():
    results = read(captured("grade-not-found.json")[0].read_bytes(), "log.json", truth="match")
    truths = {label.item: label.truth for label in of_kind("label", results)}
    given = [one.verdict == truths[one.item] for one in of_kind("verdict", results) if not one.error]
    assert (given, len(truths)) == ([True] * 24, 40)


def test_a_grade_that_was_not_found_is_missing():
    one = sample(1, {"qa": "I"})
    one["scores"]["qa"]["explanation"] = "Grade not found in model output: fine"
    assert grades(read(as_eval(log([one], qa="o3")))) == {"o3": "-"}


@pytest.mark.parametrize(
    ("history", "verdicts", "labels"),
    [
        ([{"value": "C"}, {"value": "I", "provenance": {"author": "qa"}}], {"o3": "C"}, ["I"]),
        ([{"value": "C"}, {"value": "UNCHANGED", "explanation": "typo"}], {"o3": "C"}, []),
        ([{"value": "I", "provenance": {"author": "qa"}}], {}, ["I"]),
    ],
)
def test_a_persons_edit_is_a_picked_label_and_no_verdict(history, verdicts, labels):
    one = sample(1, {"qa": "I"})
    one["scores"]["qa"]["history"] = history
    results = read(as_eval(log([one], qa="o3")))
    assert grades(results) == verdicts
    assert [(one.truth, one.sampling) for one in of_kind("label", results)] == [
        (one, "picked") for one in labels
    ]


def test_an_invalidated_sample_is_left_out_and_counted():
    samples = [sample(1, {"match": "C"}), sample(2, {"match": "I"}) | {"invalidation": {"author": "qa"}}]
    results = read(as_eval(log(samples)))
    assert grades(results) == {"none": "C"}
    assert "invalidated are left out: 1" in notes(results)[-1]


def test_steps_tell_the_grader_and_a_log_that_does_not_tell_accuses_nobody():
    document = log([sample(1, {"model_graded_qa": "C"})])
    del document["eval"]["scorers"]
    assert grades(read(json.dumps(document), "a.json")) == {None: "C"}
    step = {"event": "step", "type": "scorer", "name": "model_graded_qa"}
    subject, grader = ({"event": "model", "model": model} for model in ("gpt-4o", "o3"))
    steps = [subject, step | {"action": "begin"}, grader, step | {"action": "end"}, subject]
    document["samples"][0]["events"] = steps
    assert grades(read(json.dumps(document), "a.json")) == {"o3": "C"}


def test_a_retry_adds_only_the_samples_that_it_ran():
    def run(name, status, hour, samples):
        document = log(samples) | {"status": status}
        document["eval"] |= {"eval_id": name, "task_id": "task", "created": f"2026-01-01T{hour}:00:00Z"}
        return events(read(json.dumps(document), "a.json"))

    copied = sample(1, {"match": "C"}) | {"uuid": "one", "started_at": "2026-01-01T10:00:01Z"}
    new = sample(2, {"match": "I"}) | {"uuid": "two", "started_at": "2026-01-01T11:00:01Z"}
    first, second = run("first", "error", 10, [copied]), run("second", "success", 11, [copied, new])
    assert second[:2] == first
    assert {event.item for event in second[2:]} == {"second/2/1"}


def test_each_member_of_a_multi_scorer_is_a_judge():
    one = sample(1, {"multi_scorer": "I"})
    one["scores"]["multi_scorer"]["metadata"] = {"panel": {"votes": ["C", "I", "P"]}}
    document = log([one])
    members = [{"name": "mine", "params": {"model": "o3"}}, {"name": "match"}, {"name": "model_graded_qa"}]
    document["eval"]["scorers"] = [{"name": "multi_scorer", "options": {"scorers": members}}]
    assert grades(read(as_eval(document))) == {"o3": "C", "none": "I", "openai/gpt-4o": "P"}


@pytest.mark.parametrize(
    ("reply", "grade"),
    [
        ("GRADE: `I`", "I"),
        ("It says GRADE: C. __GRADE__: __I__", "I"),
        ("**Grade** = [Correct]", "C"),
        ("## Grade\nI\n", "I"),
        ("## Grade\nI think that it is right", "-"),
        ("a downgrade: I fear", "-"),
    ],
)
def test_a_grade_is_read_through_its_markup(reply, grade):
    one = sample(1, {"qa": "C"}, {"qa": [("a", "GRADE: C"), ("b", reply)]})
    assert grades(read(as_eval(log([one], qa=["a", "b"]))))["b"] == grade
