"""Configurations that are easy to misread, by command, by `load` and by upload."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from auditor.readers.config.combine import combine, read_part
from auditor.readers.records import ConfigFile
from auditor.store.configs import latest_version, replacing
from auditor.store.results import result_document
from tests.support.inputs import CONFIGS, rules_in
from tests.support.server import run_auditor
from tests.support.stored import run_jobs

CASES = {
    "gpt-5.6.yaml": ["shared-model"],
    "litellm/include": ["shared-model"],
    "litellm/include-fallbacks": ["shared-on-fallback"],
    "litellm/provider-prefix": ["shared-on-fallback"],
    "litellm/deployment-fallbacks.yaml": ["shared-on-fallback"],
    "litellm/both-sections.yaml": [],
    "promptfoo/defaulttest-provider.yaml": ["self-grading"],
    "promptfoo/redteam-provider.yaml": ["self-grading"],
    "promptfoo/redteam-assert-provider.yaml": ["self-grading"],
    "promptfoo/config-model.yaml": ["self-grading", "self-grading"],
    "promptfoo/commandline-grader.yaml": ["self-grading"],
    "promptfoo/test-provider-filter.yaml": [],
    "promptfoo/simulated-user.yaml": ["unresolved-model"],
}
EDIT = "/p/acme/configuration/edit/"


def upload(project, editor, path):
    file = SimpleUploadedFile(path.name, path.read_bytes())
    page = editor.post(f"{EDIT}upload/", {"file": file}).context
    saved = editor.post(EDIT, {"name": page["draft"].name, "text": page["draft"].text, "base": page["base"]})
    assert saved.status_code == 302


@pytest.mark.parametrize("case", CASES)
def test_by_command(case):
    result = run_auditor("audit", str(CONFIGS / "cases" / case), "--format", "json")
    assert rules_in(json.loads(result.stdout)) == CASES[case]


@pytest.mark.parametrize("case", CASES)
def test_by_load(case, project):
    call_command("load", str(CONFIGS / "cases" / case), project="acme")
    run_jobs()
    assert rules_in(result_document(project)) == CASES[case]


@pytest.mark.parametrize("case", CASES)
def test_by_upload(case, project, member):
    path, editor = CONFIGS / "cases" / case, member(project)
    for file in sorted(path.iterdir(), reverse=True) if path.is_dir() else [path]:
        upload(project, editor, file)
    run_jobs()
    assert rules_in(result_document(project)) == CASES[case]


def test_an_upload_names_the_included_file_that_it_lacks_until_that_comes(project, member):
    folder, editor = CONFIGS / "cases/litellm/include", member(project)
    upload(project, editor, folder / "config.yaml")
    run_jobs()
    assert "more.yaml is missing" in str(result_document(project)["warnings"])
    upload(project, editor, folder / "more.yaml")
    run_jobs()
    assert "missing" not in str(result_document(project)["warnings"])
    assert [file["name"] for file in latest_version(project.id).files] == ["config.yaml", "more.yaml"]


def part(name, *included, model="gpt-4o", more=""):
    groups = f"model_list: [{{model_name: judge, litellm_params: {{model: {model}}}}}]"
    return read_part(ConfigFile(name, f"include: {json.dumps(included)}\n{groups}\n{more}"))


def pool(*parts):
    return [name.text for name in combine(parts).models["judge"].pool]


def test_includes_nest_and_may_form_a_circle():
    files = [part("a.yaml", "sub/b.yaml"), part("sub/b.yaml", "c.yaml", model="o3")]
    assert pool(*files, part("sub/c.yaml", "../a.yaml", model="o1")) == ["gpt-4o", "o3", "o1"]


def test_a_namesake_in_another_folder_is_not_the_included_file():
    other = read_part(ConfigFile("prod/more.yaml", "model_list: []"))
    assert "more.yaml is missing" in combine([part("dev/config.yaml", "more.yaml"), other]).notes[0]


def test_an_included_section_replaces_the_whole_of_the_first():
    first = part("a.yaml", "b.yaml", more="router_settings: {fallbacks: [{judge: [o1]}]}")
    second = part("b.yaml", more="router_settings: {num_retries: 2}")
    assert combine([first, second]).models["judge"].fallbacks == ()


def test_files_stored_without_the_included_path_still_form_one_pool():
    assert pool(part("a.yaml", "redacted"), part("b.yaml", model="o3")) == ["gpt-4o", "o3"]


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        (part("a.yaml"), ["a.yaml", "cfg/b.yaml", "cfg/config.yaml"]),
        (part("cfg/config.yaml", "a.yaml"), ["cfg/a.yaml", "cfg/config.yaml"]),
        (part("proxy.yaml", "b.yaml"), ["cfg/b.yaml", "proxy.yaml"]),
        (part("proxy.yaml"), ["proxy.yaml"]),
    ],
)
def test_a_new_file_keeps_only_the_stored_ones_that_belong_with_it(sent, kept):
    stored = [part("cfg/config.yaml", "a.yaml", "b.yaml"), part("cfg/a.yaml"), part("cfg/b.yaml")]
    assert sorted(one.name for one in replacing(stored, [sent])) == kept
