"""Whole runs, as the tools wrote them, against what is known to have happened."""

import argparse
import json
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from auditor.management.inputs import add_input_arguments, input_paths
from auditor.store.models import Import, Membership
from auditor.store.results import result_document
from tests.readers.reading import events, read
from tests.readers.results import files
from tests.shared_data import SHARED
from tests.support.server import run_auditor
from tests.support.stored import run_jobs

# Each file, and whether it names one model for both a judge and an author.
FILES = {
    "deepeval-geval-shared/latest_test_run.json": True,
    "deepeval-geval-shared/test_run_20261225_174611.json": True,
    "mlflow-human-overrides/traces.jsonl": False,
    "mlflow-judge-shared/result_df.csv": True,
    "mlflow-judge-shared/traces.jsonl": True,
    "promptfoo-panel-distinct/results.json": False,
    "promptfoo-rubric-shared/results.csv": False,
    "promptfoo-rubric-shared/results.json": True,
    "promptfoo-two-providers/results.json": True,
    "pydantic-evals-llmjudge-shared/report.json": False,
    "ragas-aspect/results.csv": False,
}
# Each folder's verdicts, with those of its checks in code.
FOLDERS = {
    "deepeval-geval-shared": 30,
    "mlflow-human-overrides": 34,
    "mlflow-judge-shared": 30,
    "promptfoo-panel-distinct": 90,
    "promptfoo-rubric-shared": 60,
    "promptfoo-two-providers": 120,
    "pydantic-evals-llmjudge-shared": 30,
    "ragas-aspect": 30,
}


def case(name):
    if not (path := SHARED / "cases" / "results" / name).exists():
        pytest.skip(f"{name} is not under {SHARED / 'cases' / 'results'}; set AUDITOR_TEST_DATA")
    return path


def truth_in(folder):
    return json.loads((folder / "truth.json").read_text())


def tally(verdicts):
    words = {"yes": "pass", "no": "fail", None: "unreadable"}
    return Counter(words.get(verdict.verdict, verdict.verdict) for verdict in verdicts)


def grades_itself(document):
    return any(finding["rule"] == "self-grading" for finding in document["findings"])


def verdicts_in(document):
    (point,) = document["points"].values()
    return point["coverage"]["verdicts"]


def upload(client, name, content):
    client.post("/p/acme/connect/files/start/", {"file": SimpleUploadedFile(name, content)})
    run_jobs()


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_the_true_verdicts(name):
    path = case(name)
    truth, found = truth_in(path.parent), events(read(path.read_bytes(), path.name))
    verdicts = [event for event in found if event.kind == "verdict" and event.model != "none"]
    assert len({verdict.item for verdict in verdicts}) == truth["runs"]
    if "verdicts" in truth:
        assert tally(verdicts) == Counter(truth["verdicts"])
    for judge, counts in truth.get("verdicts_by_judge", {}).items():
        assert tally([verdict for verdict in verdicts if verdict.component == judge]) == Counter(counts)
    assert sum(event.kind == "label" for event in found) == truth.get("human", {}).get("labelled", 0)


@pytest.mark.parametrize(
    "name", [name for name in FILES if name.endswith("results.json") or name.startswith("mlflow-judge")]
)
def test_each_calls_tokens_count_once(name):
    path = case(name)
    found = events(read(path.read_bytes(), path.name))
    spent = {
        side: sum(getattr(event, f"{side}_tokens") or 0 for event in found) for side in ("input", "output")
    }
    assert spent == truth_in(path.parent)["tokens"]


@pytest.mark.parametrize(("name", "verdicts"), FOLDERS.items())
def test_a_folder_counts_its_run_once(name, verdicts):
    done = run_auditor("audit", case(name), "--format", "json")
    assert done.returncode == 0, done.stderr
    document = json.loads(done.stdout)
    assert verdicts_in(document) == verdicts
    assert grades_itself(document) == name.endswith(("-shared", "two-providers"))


@pytest.mark.parametrize(("name", "is_shared"), FILES.items())
def test_an_upload_gives_what_the_file_holds(project, member, name, is_shared):
    path = case(name)
    upload(member(project, Membership.Role.EDITOR), path.name, path.read_bytes())
    document, found = result_document(project), events(read(path.read_bytes(), path.name))
    assert Import.objects.get().rejected == 0
    assert verdicts_in(document) == sum(event.kind == "verdict" for event in found)
    assert grades_itself(document) == is_shared


@pytest.mark.parametrize("folder", ["deepeval-geval-shared", "mlflow-judge-shared"])
def test_uploading_the_other_file_of_a_run_adds_nothing(project, member, folder):
    client = member(project, Membership.Role.EDITOR)
    for path in (case(name) for name in FILES if name.startswith(folder)):
        upload(client, path.name, path.read_bytes())
    assert verdicts_in(result_document(project)) == 30


def test_every_tools_file_can_be_uploaded(project, member):
    client = member(project, Membership.Role.EDITOR)
    for name, text in files.EACH.items():
        upload(client, name, text.encode())
    stored = {file.name: (file.accepted > 0, file.rejected) for file in Import.objects.all()}
    assert stored == dict.fromkeys(files.EACH, (True, 0))


def kept(folder, contents):
    for name, text in contents.items():
        (folder / name).write_text(text)
    add_input_arguments(parser := argparse.ArgumentParser())
    return [path.rpartition("/")[2] for path in input_paths(parser.parse_args([str(folder)]))]


def test_only_the_fullest_file_of_a_promptfoo_run_is_read(tmp_path, capsys):
    run = {name: text for name, text in files.EACH.items() if name.startswith("promptfoo")}
    config = {"promptfooconfig.yaml": "prompts: [Greet]\nproviders: [openai:gpt-4o]\n"}
    assert kept(tmp_path, run | config) == ["promptfoo.json"]
    assert capsys.readouterr().err.count("skipped: ") == 3


def test_another_run_and_a_changed_configuration_are_read_too(tmp_path):
    contents = {
        "a.json": files.EACH["promptfoo.json"],
        "b.csv": files.EACH["promptfoo.csv"].replace("Hello", "Good day"),
        "c.yaml": "prompts: [Greet]\nproviders: [openai:o3]\n",
    }
    assert kept(tmp_path, contents) == list(contents)
