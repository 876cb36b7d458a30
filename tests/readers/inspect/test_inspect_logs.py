import gzip
import json

import pytest

from auditor import limits
from auditor.core.config import Config
from auditor.core.document import audit
from auditor.readers.records import TooLargeError, UnreadableError
from tests.readers.inspect.logs import as_eval, log, sample
from tests.readers.reading import events, notes, read, rejections
from tests.shared_data import SHARED

PANEL = {"mockllm/judge-a": "CCCIIC", "mockllm/judge-b": "CCCCI-", "mockllm/judge-c": "CIIIIC"}


def captured(name, **options):
    path = SHARED / "samples" / "inspect" / name
    if not path.exists():
        pytest.skip(f"{path} is absent; set AUDITOR_TEST_DATA")
    return read(path.read_bytes(), name, **options)


def of_kind(kind, results):
    return sorted((event for event in events(results) if event.kind == kind), key=lambda event: event.item)


def grades(results):
    found = {}
    for verdict in of_kind("verdict", results):
        found[verdict.model] = found.get(verdict.model, "") + ("-" if verdict.error else verdict.verdict)
    return found


@pytest.mark.parametrize("name", ["panel.eval", "panel.json", "three-scorers.eval", "panel-mode-long.eval"])
def test_every_way_of_logging_a_panel_gives_its_three_judges(name):
    results = captured(name, truth="match")
    assert grades(results) == PANEL
    assert "".join(label.truth for label in of_kind("label", results)) == "CICIIC"
    assert len(audit(events(results), Config(), 0)["points"]["sums"]["panel"]["judges"]) == 3


def test_a_subject_with_no_grader_grades_itself():
    results = captured("default-grader.eval")
    assert grades(results) == {"mockllm/subject": "CCCCIC", "none": "CICIIC"}
    assert "--truth match" in notes(results)[0]
    assert "self-grading" in {finding["rule"] for finding in audit(events(results), Config(), 0)["findings"]}


def test_both_forms_of_a_run_give_the_same_events_and_epochs_stay_apart():
    document = log([sample(1, {"match": "C"}), sample(1, {"match": "I"}, epoch=2)])
    found = events(read(json.dumps(document), "a.json"))
    assert len({event.item for event in found}) == 2
    assert events(read(as_eval(document), "b")) == found
    assert events(read(gzip.compress(as_eval(document, "_journal/start.json")), "c")) == found


def test_graders_are_matched_by_name_and_their_last_grade_counts():
    one = sample(1, {"qa": "C"}, {"qa": [("b", "attachment://x"), ("a", "GRADE: C")]})
    one["attachments"] = {"x": "It claims GRADE: C.\nGRADE: I"}
    assert grades(read(as_eval(log([one], qa=["a", "b", "c"])))) == {"a": "C", "b": "I", "c": "-"}


def test_without_events_the_grader_comes_from_its_role_and_then_from_the_subject():
    document = log([sample(1, {"model_graded_fact": "C"})])
    assert grades(read(as_eval(document))) == {"openai/gpt-4o": "C"}
    document["eval"]["model_roles"] = {"grader": {"model": "o3"}}
    assert grades(read(as_eval(document))) == {"o3": "C"}


def test_numbers_are_verdicts_only_if_the_scorer_gives_nothing_but_0_and_1():
    document = log([sample(1, {"exact": 1.0, "f1": 1.0}), sample(2, {"exact": 0.0, "f1": 0.4})])
    found = [(one.verdict, one.score) for one in of_kind("verdict", read(as_eval(document)))]
    assert found == [("1", None), (None, 1.0), ("0", None), (None, 0.4)]


def test_one_scorer_with_another_grader_in_another_run_is_another_judge():
    runs = [read(as_eval(log([sample(1, {"qa": "C"})], qa=grader))) for grader in ("o3", "gpt-4o")]
    assert [of_kind("verdict", run)[0].component for run in runs] == ["qa/o3", "qa/gpt-4o"]


def test_an_unknown_truth_lists_the_scorers():
    with pytest.raises(UnreadableError, match=r"--truth mach .* has: match"):
        read(as_eval(log([sample(1, {"match": "C"})])), truth="mach")


def test_expansion_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BODY_BYTES", 1000)
    document = log([sample(1, {"match": "C" * 2000}), sample(2, {"match": "I"})])
    results = read(as_eval(document))
    assert "AUDITOR_MAX_BODY_BYTES" in rejections(results)[0].message
    assert grades(results) == {"none": "I"}
    with pytest.raises(TooLargeError):
        read(gzip.compress(json.dumps(document).encode()))
    with pytest.raises(UnreadableError, match="damaged"):
        read(as_eval(document, stated_size=10))


def test_each_call_is_charged_to_the_solver_or_its_grader():
    def called(model, tokens, **more):
        usage = {"input_tokens": tokens, "output_tokens": 1, "input_tokens_cache_read": 5}
        return {
            "event": "model",
            "model": model,
            "output": {"completion": "GRADE: C", "usage": usage},
            **more,
        }

    one = sample(1, {"fact": "C"}, {"fact": []})
    one["events"] += [
        called("openai/gpt-4o", 10),
        called("openai/gpt-4o", 20),
        called("openai/gpt-4o", 40, cache="read"),
    ]
    one["events"].append(called("openai/o3", 80, span_id="fact"))
    found = events(read(json.dumps(log([one], fact="openai/o3")).encode(), "log.json"))
    assert [(event.kind, event.input_tokens, event.output_tokens) for event in found] == [
        ("output", 40, 2),
        ("verdict", 85, 1),
    ]
