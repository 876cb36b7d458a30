import json

from auditor.core.events import Label, Verdict
from tests.readers.reading import events, read


def pair(name, *decisions):
    games = [one and {"judgment": {"judge_model": "o3"}, "decision": one} for one in decisions]
    texts = {"question": "Two and two?", "response_A": "Four", "response_B": "Five"}
    return json.dumps({"pair_id": name, **texts, "label": "A>B", "judge_name": "plain", "judgments": games})


def test_the_second_game_is_turned_back_and_a_failed_call_keeps_its_judge():
    found = events(read("\n".join([pair("p1", "A>B", "B>A"), pair("p2", "A=B", "A>B"), pair("p3", None)])))
    verdicts = [one for one in found if isinstance(one, Verdict)]
    assert [(one.verdict, one.order) for one in verdicts] == [
        ("A", "A>B"),
        ("A", "B>A"),
        ("tie", "A>B"),
        ("B", "B>A"),
        (None, "A>B"),
    ]
    assert {(one.component, one.model) for one in verdicts} == {("plain o3", "o3")}
    assert [one.truth for one in found if isinstance(one, Label)] == ["A"] * 3
