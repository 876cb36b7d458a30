import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from auditor.readers.records import UnreadableError
from tests.support.inputs import CONFIGS, audited, config, rules_in

PLATFORM = (CONFIGS / "platform.yaml").read_text()
BOMB = "a: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30)
)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("models:\n  a: [gpt-4o\n  b: c", 3, "not valid YAML"),
        ("models: {}\npoint: {}", 2, "did you mean 'points'"),
        ("points:\n  p:\n    components:\n      c: {role: jugde}", 4, "did you mean 'judge'"),
        ("points:\n  p:\n    components:\n      c: {model: x}", 4, "needs a role"),
        (
            "models: {role.fast: x}\npoints:\n  p:\n    components:\n      c: {role: judge, keys: [role.fats]}",
            5,
            "role.fast",
        ),
        (
            "points:\n  p:\n    components:\n      c: {role: judge, max_attempts: 2}",
            4,
            "belongs to a repairer",
        ),
        ("aliases:\n  a: b\n  b: a", 2, "cycle"),
        ("models:\n\ta: b", 2, "indent with spaces"),
        ("aliases:\n  a: a", 2, "cycle"),
        ("models:\n  a: x\n  a: y", 3, "twice"),
        ("models: &m\n  a: *m", 2, "anchor"),
        ("models: {}\n---\npoints: {}", 3, "one YAML document"),
        ("waivers:\n  - {rule: shared-model}", 2, "needs a reason"),
        ("waivers:\n  - {rule: shared-model, reason: r, until: 2026-13-01}", 2, "until must be"),
        ("rules:\n  correlated-panel: {votes_share: 75}", 2, "between 0 and 1"),
        ("a: " + "[" * 5000, 1, "AUDITOR_MAX_NESTING"),
        (BOMB, 7, "AUDITOR_MAX_CONFIG_BYTES"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_fault_is_named_with_its_line(text, line, words):
    with pytest.raises(UnreadableError) as caught:
        config(text)
    assert (caught.value.file, caught.value.line) == ("auditor.yaml", line)
    assert words in caught.value.message


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLATFORM.replace("\n", "\r\n"),
        json.dumps(YAML().load(PLATFORM), indent="\t"),
        f"---\n{PLATFORM}---\n",
        f"```yaml\n{PLATFORM}```\n",
        PLATFORM.replace(" ", "\xa0"),
        PLATFORM.replace("role: judge", "role: ｊｕｄｇｅ"),
    ],
    ids=["windows", "json", "markers", "fenced", "no-break spaces", "full width"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(text):
    assert rules_in(audited((), text)) == rules_in(audited((), PLATFORM)) != []


def test_an_empty_file_does_not_pass_in_silence():
    assert "is empty" in config("# nothing yet").notes[0]


def test_anchors_and_merges_are_followed():
    text = "points: {p: {components: {a: &base {role: judge, model: m}, b: {<<: *base, role: repairer}}}}"
    assert config(text).points["p"].components["b"].model.text == "m"


def test_files_that_disagree_are_an_error():
    with pytest.raises(
        UnreadableError, match=r"second\.yaml: line 1: the key 'a' is also defined in auditor"
    ):
        config("models: {a: x}", "models: {a: y}")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.integers(0, len(PLATFORM)), st.integers(0, 12), st.text("[]{}:,&*!|>'\"\\%-?#\n\t a1\0", max_size=6)
)
def test_any_damage_gives_a_result_or_a_placed_error(place, cut, inserted):
    try:
        outcome = audited((), PLATFORM[:place] + inserted + PLATFORM[place + cut :])["format"]
    except UnreadableError as error:
        outcome = error.line
    assert outcome >= 1
