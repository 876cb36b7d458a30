import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.core.answers import Answer, Condition
from auditor.readers.otlp.outputs import split_reply, split_result
from auditor.readers.otlp.parts import read_output, veiled
from auditor.readers.otlp.replies import Reply


def split(text, **more):
    return split_reply(Reply([text], **more))


@pytest.mark.parametrize(
    ("text", "looks"),
    [
        ("**PASS**", "pass"),
        ("NOT APPROVED", "fail"),
        ("The dates are off.\n\nVerdict: Rejected.", "fail"),
        ('{"approved": false, "issues": ["x"]}', "fail"),
        ('{"has_errors": false}', "pass"),
        ('<think>{"verdict": "fail"}</think>{"verdict": "pass"}', "pass"),
        ("Correct this and keep the rest of it.", None),
        ("Safe, but wrong in every figure that it gives.", None),
        ("I wondered whether it was right. Correct?", None),
        ("Yes", "unclear"),
        ('{"is_math": true}', "unclear"),
        ('{"status": "ok", "leaks": true}', "unclear"),
        ('{"correct": true, "safe": false}', "unclear"),
        ("Score: 7/10", "score"),
    ],
)
def test_only_plain_words_are_a_pass_or_a_fail(text, looks):
    assert split(text).looks == looks


@pytest.mark.parametrize(
    ("output", "broken"),
    [
        (split('{"verdict": "pass", "why": "It rea'), "truncated"),
        (split("PASS, because every one of the", cut_short=True), "truncated"),
        (split("PASS", cut_short=True), None),
        (split("I'm sorry, but I can't help with that."), "refused"),
        (split("I cannot find a fault.\nPASS"), None),
    ],
)
def test_an_answer_that_was_cut_short_or_refused_is_not_trusted(output, broken):
    assert output.broken == broken


@pytest.mark.parametrize("is_veiled", [False, True])
@pytest.mark.parametrize(
    ("text", "condition", "verdict"),
    [
        ('{"a": {"b": "Good."}}', Condition("path:a.b", ("GOOD",)), "pass"),
        ('{"a": {"b": "odd"}}', Condition("path:a.b", ("good",)), "fail"),
        ('{"a": {"b": "odd"}}', Condition("path:a.b", ("good",), ("bad",)), None),
        ('{"a": [{"n": "0,8"}]}', Condition("path:a.0.n", threshold=0.8), "pass"),
        ('{"other": 1}', Condition("path:a", ("1",)), None),
        ("<Mark> 3/5 </Mark>", Condition("tag:Mark", at_most=2), "fail"),
        ("so FINAL -> ＹＥＳ", Condition(r"pattern:FINAL -> (\w+)", ("yes",)), "pass"),
        ("x" * 40, Condition(r"pattern:(x+x+)+y", ("yes",)), None),
    ],
)
def test_a_declared_part_is_read_as_typed(text, condition, verdict, is_veiled):
    answer = Answer((condition,))
    read = read_output(veiled(split(text), [answer]) if is_veiled else split(text), answer)
    assert (read.verdict, read.unread) == (verdict, None if verdict else "not understood")


VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text() | VALUES.map(json.dumps) | VALUES.map(repr))
def test_any_output_splits_into_parts_that_json_can_hold(text):
    for output in (split(text), split_result(text, None)):
        assert json.loads(json.dumps(output.parts, allow_nan=False)) == output.parts
        assert veiled(output, ()).text is None
