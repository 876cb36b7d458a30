import re
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from auditor.core.answers import Answer, Condition
from auditor.readers.config.answers import answer_value
from auditor.readers.config.schema import json_schema
from auditor.readers.config.writing import answer_config
from auditor.readers.records import UnreadableError
from tests.support.inputs import config

VALIDATOR = Draft7Validator(json_schema())


def declared(answer, role="judge"):
    return f"points:\n  p:\n    components:\n      c:\n        role: {role}\n        answer: {answer}\n"


def answer_in(text):
    return config(text).points["p"].components["c"].answer


def one(part, defects=None, **fields):
    return Answer((Condition(part, **fields),), defects)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("{path: $.response.score, threshold: 7}", one("path:response.score", threshold=7)),
        ("{path: is_math, fail: True}", one("path:is_math", failing=("true",))),
        ("{word: last, pass: [Ja, yes], fail: no}", one("word:last", passing=("Ja", "yes"), failing=("no",))),
        ("{tag: <evaluation>, defects: {tag: feedback}}", one("tag:evaluation", "tag:feedback")),
        (r"{pattern: ' FINAL: (\p{L}+)'}", one(r"pattern: FINAL: (\p{L}+)")),
        ("{after: 'Verdict:', defects: $.issues}", one("after:Verdict", "path:issues")),
        ("{returned: $, at_most: 0}", one("returned:.", at_most=0)),
        (
            "[{path: a, pass: true}, {path: b, threshold: 8, defects: why}]",
            Answer((Condition("path:a", ("true",)), Condition("path:b", threshold=8)), "path:why"),
        ),
    ],
)
def test_an_answer_is_read_and_written_back(text, answer):
    assert answer_in(declared(text, "examiner")) == answer
    assert answer_in(answer_config("p", "c", answer)) == answer
    VALIDATOR.validate(YAML(typ="safe").load(declared(text, "examiner")))
    VALIDATOR.validate(YAML(typ="safe").load(answer_config("p", "c", answer)))


@pytest.mark.parametrize(
    ("text", "words", "in_schema"),
    [
        ("{pattern: '(a'}", "not a regular expression: missing )", False),
        ("{pattern: '(?aL)a'}", "not a regular expression", False),
        ("{pattern: '((a{999}){999}){999}'}", "counted repeats", False),
        (f"{{pattern: {'a' * 501}}}", "longer than 500", False),
        ("{path: a, tag: b}", "both path and tag", True),
        ("{pass: good}", "must say where to look", True),
        ("{paht: a}", "did you mean 'path'", True),
        ("{word: second}", "Valid here: first, last", True),
        ("{path: a, pass: []}", "pass needs a value", True),
        ("{path: a, pass: ok, threshold: 1}", "keep one", True),
        ("{path: a, pass: ok, fail: OK}", "cannot both pass and fail", False),
        ("{path: a, threshold: 5, at_most: 1}", "no number is at least 5", False),
        ("{path: a, threshold: high}", "must be a number", True),
        ("{path: a, defects: {word: last}}", "unknown key 'word'", True),
        ("[{path: a, defects: x}, {path: b, defects: y}]", "twice", False),
        ("grade", "must be a mapping such as", True),
        ("[]", "1 to 10 conditions", True),
        (f"[{'{path: a}, ' * 11}]", "1 to 10 conditions", True),
    ],
)
def test_a_fault_is_named_with_its_line(text, words, in_schema):
    with pytest.raises(UnreadableError, match=re.escape(words)) as raised:
        config(declared(text))
    assert raised.value.line == 6
    assert VALIDATOR.is_valid(YAML(typ="safe").load(declared(text))) != in_schema


def test_only_a_judge_has_an_answer():
    with pytest.raises(UnreadableError, match="answer belongs to a judge, but the role of c is repairer"):
        config(declared("{path: a}", "repairer"))


TEXT = (
    st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=12)
    .map(lambda text: answer_value(unicodedata.normalize("NFC", text).strip()))
    .filter(bool)
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(TEXT, TEXT | st.sampled_from(["null", "~", "1.0", "a: b", "#"]), st.floats(-1e30, 1e30))
def test_any_words_read_back_as_they_were_written(text, value, limit):
    conditions = Condition(f"pattern:{re.escape(text)}'", (value,)), Condition("number:last", at_most=limit)
    answer = Answer(conditions, f"pattern:{re.escape(text)}")
    assert answer_in(answer_config("p", "c", answer)) == answer


def test_the_manuals_example_is_read():
    manual = (Path(__file__).parents[3] / "docs" / "configure.md").read_text()
    example = re.search(r"## A judge's answer.*?```yaml\n(.*?)```", manual, re.DOTALL)[1]
    judges = config(example).points["support"].components.values()
    assert [len(judge.answer.conditions) for judge in judges] == [1, 1, 2]
