import pytest

from auditor.core.events import Verdict
from auditor.web.blind import blind_view


def seen(*attrs):
    events = [
        Verdict(point="p", trace="t", item="t", component=f"judge {place}", verdict="fail", attrs=own)
        for place, own in enumerate(attrs)
    ]
    shown = blind_view(events, "p", ("t", "t", 0))
    return {part.title: part.text for part in shown["parts"]}, shown["doubtful"]


@pytest.mark.parametrize("names", [("question", "answer"), ("Prompt", "Response"), ("input", "output")])
def test_the_work_is_shown_once_and_other_columns_are_not(names):
    row = dict(zip(names, ("Why?", "Because."), strict=True)) | {"majority": "fail"}
    assert seen(row) == seen(row, row) == ({"Question": "Why?", "Answer": "Because."}, [])


def test_a_response_that_is_the_judges_own_stays_folded():
    assert seen({"response": "Verdict: FAIL"}) == ({}, ["Verdict: FAIL"])
    assert seen({"response": "It is rude."}, {"response": "Wrong."}) == ({}, ["It is rude.", "Wrong."])


def test_a_hash_is_not_shown_as_text():
    assert seen({"question": "sha256:" + "0" * 64, "answer": None}) == ({}, [])
