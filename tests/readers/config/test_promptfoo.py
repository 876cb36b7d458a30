import pytest

from auditor.readers.config.combine import read_part
from auditor.readers.records import ConfigFile
from tests.support.inputs import CONFIGS, audited, config, found, rules_in

SELF_GRADING = (CONFIGS / "promptfoo-self-grading.yaml").read_text()
RUBRIC = "assert: [{type: llm-rubric}]"
DEFAULTS = "defaultTest: {provider: 'v:last', options: {provider: 'v:suite'}}\n"


def components(text, role):
    return [one for one in config(text).points["auditor"].components.values() if one.role == role]


def test_the_samples_read_as_promptfoo_would_run_them():
    findings = found(audited((), SELF_GRADING), "self-grading")
    assert sorted(finding["models"] for finding in findings) == [["claude-sonnet-4.5"], ["gpt-4o"]]
    assert sorted(judge.at.line for judge in components(SELF_GRADING, "judge")) == [10, 20, 27]
    assert rules_in(audited((), (CONFIGS / "promptfoo-unpinned.yaml").read_text())) == ["unresolved-model"]


def test_the_point_is_named_after_the_file():
    points = read_part(ConfigFile("evals/refunds.yml", SELF_GRADING)).config.points
    assert (list(points), points["refunds"].imported) == (["refunds"], True)


@pytest.mark.parametrize(
    ("text", "graders"),
    [
        (DEFAULTS + f"tests: [{{{RUBRIC}}}]", ["v:suite"]),
        (DEFAULTS + "tests: [{assert: [{type: contains, provider: 'v:own'}]}]", []),
        (DEFAULTS + f"tests: [{{{RUBRIC}, options: {{provider: 'v:test'}}}}]", ["v:test"]),
        (DEFAULTS + "tests: [{assert: [{type: not-g-eval, provider: 'v:own'}]}]", ["v:own"]),
        (DEFAULTS + "tests: [{assert: [{type: Ｆactuality.}]}]", ["v:suite"]),
        (DEFAULTS + f"tests: [{{assert: [{{type: assert-set, {RUBRIC}}}]}}]", ["v:suite"]),
        (
            DEFAULTS
            + f"scenarios: [{{config: [{{options: {{provider: 'v:s'}}}}, {{}}], tests: [{{{RUBRIC}}}]}}]",
            ["v:s", "v:suite"],
        ),
        (DEFAULTS + "tests: [{assert: [$ref: '#/t/a']}]\nt: {a: {type: context-recall}}", ["v:suite"]),
        (DEFAULTS + "tests: [{assert: [$ref: '#/t']}]\nt: {type: assert-set, assert: [$ref: '#/t']}", []),
        (f"defaultTest: {{provider: 'v:last', {RUBRIC}}}", ["v:last"]),
        (
            f"defaultTest: {{{RUBRIC}}}\ntests: [options: {{provider: {{text: 'v:t', embedding: 'v:e'}}}}]",
            ["v:t"],
        ),
        (f"defaultTest: {{{RUBRIC}, options: {{provider: {{embedding: 'v:e'}}}}}}", [None]),
        (f"providers: [{{id: 'v:m', label: mine}}]\ndefaultTest: {{provider: mine, {RUBRIC}}}", ["v:m"]),
    ],
)
def test_only_the_graders_that_would_be_called_are_judges(text, graders):
    assert [judge.model and judge.model.text for judge in components(text, "judge")] == graders


@pytest.mark.parametrize(
    ("provider", "model", "arbitrary"),
    [
        ("{id: 'openai:chat', config: {model: o3}}", "openai:chat:o3", False),
        ("{id: 'openai:gpt-4o', config: {model: o3}}", "openai:gpt-4o", False),
        ("{id: 'openai:gpt-4o', config: {passthrough: {model: o3}}}", "openai:chat:o3", False),
        ("{'ollama:chat:llama3.1:8b': {config: {}}}", "ollama:chat:llama3.1:8b", False),
        ("'azure:chat:gpt-4o'", "azure:chat:gpt-4o", True),
        ("'openai:{{ env.GPT_4O }}'", "openai:{{ env.GPT_4O }}", True),
        ("'file://gpt-4o.py'", "file://gpt-4o.py", True),
        ("'exec:run gpt-4o'", "exec:redacted-1", True),
        ("echo", "none", False),
    ],
)
def test_a_provider_names_its_model(provider, model, arbitrary):
    (subject,) = components(f"targets: [{provider}]", "generator")
    assert (subject.model.text, subject.model.arbitrary) == (model, arbitrary)


def test_two_endpoints_are_not_taken_for_one_model():
    text = "providers:\n- {id: http, config: {url: a}}\n- {id: http, config: {url: b}}\n- https://h/a\n- https://h/b"
    assert len({subject.model.text for subject in components(text, "generator")}) == 4


def test_other_files_are_noted_and_leave_the_grader_unknown():
    text = f"defaultTest: file://d.yaml\ntests:\n- file://t.csv\n- {RUBRIC}"
    assert [note.split(": ")[0] for note in config(text).notes] == ["auditor.yaml:1", "auditor.yaml:3"]
    assert "another file" in components(text, "judge")[0].unresolved_because


TWO = "providers: [{id: 'openai:gpt-4o', label: big}, 'anthropic:claude-sonnet-4-5']\n"
BY_GPT = "assert: [{type: llm-rubric, provider: 'openai:gpt-4o'}]"


@pytest.mark.parametrize(
    ("text", "grades_itself"),
    [
        (f"tests: [{{providers: [anthropic], {BY_GPT}}}]", False),
        (f"tests: [{{providers: ['openai:*'], {BY_GPT}}}]", True),
        (f"tests: [{{providers: [elsewhere], {BY_GPT}}}]", True),
        (f"tests: [{{providers: [anthropic], {BY_GPT}}}, {{{BY_GPT}}}]", True),
        (f"defaultTest: {{providers: [anthropic], {BY_GPT}}}", False),
        (f"defaultTest: {{providers: [anthropic], {BY_GPT}}}\ntests: [providers: [big]]", True),
        (f"defaultTest: {{provider: 'openai:o3'}}\ntests: [{{{BY_GPT}}}]", False),
        (f"tests: [{{provider: 'promptfoo:simulated-user', {BY_GPT}}}]", True),
        (f"scenarios: [{{config: [providers: [anthropic]], tests: [{{{BY_GPT}}}]}}]", False),
        (f"scenarios: [{{config: [providers: [anthropic], {{}}], tests: [{{{BY_GPT}}}]}}]", True),
        ("redteam: {provider: 'openai:gpt-4o', plugins: [politics]}", True),
    ],
)
def test_a_grader_is_compared_with_those_whose_answers_it_grades(text, grades_itself):
    assert bool(found(audited((), TWO + text), "self-grading")) == grades_itself


def test_the_default_file_may_name_the_grader_for_the_command_line():
    text = DEFAULTS + f"commandLineOptions: {{grader: 'v:command'}}\ntests: [{{{RUBRIC}}}]"
    (point,) = read_part(ConfigFile("promptfooconfig.yaml", text)).config.points.values()
    assert "v:command (grader)" in point.components


def test_a_grader_that_was_not_stored_is_unknown_and_asks_for_the_file():
    text = "redteam: {provider: redacted}\ntests: [assert: [type: 'promptfoo:redteam:politics']]"
    (judge,) = components(text, "judge")
    assert (judge.name, judge.model) == ("default grader", None)
    assert "give the file again" in judge.unresolved_because
