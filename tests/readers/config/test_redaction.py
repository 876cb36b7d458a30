import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from auditor.readers.config.combine import read_part
from auditor.readers.records import ConfigFile, UnreadableError
from tests.support.inputs import CONFIGS

SECRET = "hunter2"
SAMPLES = [(CONFIGS / name).read_text() for name in ("litellm.yaml", "promptfoo-self-grading.yaml")]
PLANTS = [
    *("# @", "api_key: @", "@: x", "@: {model: @}", "k: '@' # @", 'k: "a\n  @"', "k: a\n  @", "k: &@ x"),
    *("k: !@ x", "k: |  # @\n  @\n\n  # @", "k: >-\n  @\n# @", "k: {api_key:@}", "k: [@, # @\n  {a: @}]"),
    *("? [@]\n: @", "k: {{@}}", "k: é😀 @", "k: &a @\nj: *a", "k: |+\n  @\n"),
]


def read_safely(text):
    part = read_part(ConfigFile("c.yaml", text))
    assert SECRET not in repr(part)
    assert part.text.count("\n") == text.count("\n")
    assert read_part(ConfigFile("c.yaml", part.text)) == part
    return part


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.sampled_from(SAMPLES), st.sampled_from(PLANTS), st.data())
def test_a_secret_that_no_reader_needs_never_survives(sample, plant, data):
    lines = sample.splitlines()
    # Every key under model_group_alias is a name that the reader needs.
    places = [n for n, line in enumerate(lines) if line.lstrip()[0] not in "-#" and "surgeon" not in line]
    place = data.draw(st.sampled_from(places))
    indent = lines[place].removesuffix(lines[place].lstrip())
    lines[place:place] = [indent + line for line in plant.replace("@", SECRET).split("\n")]
    assert read_safely("\n".join(lines)).format != "auditor"


@pytest.mark.parametrize(
    "provider",
    [
        *(
            "https://u:@/x",
            "https://h/v1?key=@",
            "webhook:https://h/@",
            "exec:run --token @",
            "file://p.py @",
        ),
        *("openai:{{ env.M | default('@') }}", "openai:chat:m?key=@", "sk-proj-@@@", "custom:https://@.h"),
    ],
)
def test_a_needed_value_loses_its_credentials_and_stays_equal_to_itself(provider):
    spelled = json.dumps(provider.replace("@", SECRET))
    text = f"providers: [{spelled}]\ntests: [assert: [{{type: g-eval, provider: {spelled}}}]]"
    subject, judge = read_safely(text).config.points["c"].components.values()
    assert subject.model.text == judge.model.text
    assert subject.model.arbitrary


@pytest.mark.parametrize("sample", SAMPLES, ids=["litellm", "promptfoo"])
@pytest.mark.parametrize("layout", [{"separators": (",", ":")}, {"indent": "\t"}])
def test_json_is_redacted_like_yaml(sample, layout):
    read_safely(json.dumps({**YAML().load(sample), SECRET: [SECRET, 1, None]}, **layout))


def test_prompts_and_variables_are_dropped_and_the_models_stay():
    text = read_safely(f"%TAG !e! tag:{SECRET}\n---\n{SAMPLES[1]}").text
    assert not any(word in text for word in ("customer", "refund", "question", "polite"))
    assert "    provider: openrouter:openai/gpt-4o\n" in text


@pytest.mark.parametrize("value", ["!@!x", "*@", '"@', "@: @", "[@", "|@", '"\\x@"', "%@", "!<@"])
def test_an_error_does_not_quote_the_secret(value):
    with pytest.raises(UnreadableError) as caught:
        read_part(ConfigFile("c.yaml", f"model_list: []\nkey: {value.replace('@', SECRET)}\n"))
    assert SECRET not in str(caught.value)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.sampled_from(SAMPLES), st.integers(0, 800), st.text("[]{}:,&*!|>'\"-?#\n\t a\x85", max_size=4))
def test_a_damaged_file_that_reads_once_reads_again(sample, place, inserted):
    try:
        outcome = len(read_safely(sample[:place] + inserted + sample[place + 3 :]).text)
    except UnreadableError as error:
        outcome = error.line
    assert outcome >= 1
