import json

import pytest

from auditor.readers.records import Caveat, UnknownFormatError, UnreadableError
from tests.readers.reading import events, read, rejections

ROWS = [
    {"item": "q1", "judge": "strict", "verdict": "pass", "score": 0.125},
    {"item": "q2", "judge": "strict", "verdict": "fail", "score": None},
]
CSV = "item,judge,verdict,score\nq1,strict,pass,0.125\nq2,strict,fail,\n"
NAMES = ["judge", "verdict", "score"]
LAYOUTS = {
    "array": ROWS,
    "wrapped": {"score": 0.5, "models": ["a"], "prompts": [{"id": 1}], "results": ROWS},
    "wrapped twice": {"data": {"rows": ROWS}},
    "judge beside the rows": {
        "judge": "strict",
        "rows": [{k: r[k] for k in r if k != "judge"} for r in ROWS],
    },
    "by id": {row["item"]: {name: row[name] for name in NAMES} for row in ROWS},
    "by id, wrapped": {"meta": {"n": 2}, "rows": {r["item"]: {n: r[n] for n in NAMES} for r in ROWS}},
    "by column": {name: {row["item"]: row[name] for row in ROWS} for name in NAMES},
    "lists": {name: [row[name] for row in ROWS] for name in ROWS[0]},
    "split": {"columns": NAMES, "index": ["q1", "q2"], "data": [[row[n] for n in NAMES] for row in ROWS]},
}


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        lines(ROWS),
        *(json.dumps(layout, indent=indent) for layout in LAYOUTS.values() for indent in (None, 2)),
    ],
    ids=lambda text: text[:20],
)
def test_every_layout_reads_as_the_same_rows_in_csv(text):
    assert events(read(text, "votes")) == events(read(CSV, "votes"))


def test_nested_keys_are_dotted_columns():
    rows = [{"id": 1, "grading": None}, {"id": 2, "grading": {"ok": True, "calls": [{"by": "o3"}]}}]
    columns = {"grading.ok": "verdict", "grading.calls.0.by": "model"}
    first, second = events(read(lines(rows), columns=columns))
    assert (first.verdict, second.item, second.verdict, second.model) == (None, "2", "true", "o3")


def test_a_key_that_first_appears_in_the_last_row_counts():
    rows = [{"item": n, "verdict": "pass"} for n in range(3000)] + [
        {"item": "z", "verdict": "a", "gold": "b"}
    ]
    assert events(read(lines(rows)))[-1].truth == "b"


@pytest.mark.parametrize("before", [1, 3000])
def test_a_file_in_which_only_some_lines_lack_kind_is_events(before):
    results = read(lines([ROWS[0]] * before + [{"kind": "end"}]))
    assert [event.kind for event in events(results)] == ["end"]
    assert {rejected.field for rejected in rejections(results)} == {"kind"}


def test_a_kind_of_the_users_own_gets_one_message_and_a_way_out():
    text = lines(row | {"kind": "algebra"} for row in ROWS)
    with pytest.raises(UnreadableError, match="--column kind=keep"):
        read(text)
    assert [event.verdict for event in events(read(text, columns={"kind": "keep"}))] == ["pass", "fail"]


def test_several_lists_of_verdicts_are_not_guessed_at():
    text = json.dumps({name: [{"item": "q1", "verdict": "pass"}] for name in ("a", "b")})
    with pytest.raises(UnreadableError, match="--column key=component"):
        read(text)
    assert [event.component for event in events(read(text, columns={"key": "component"}))] == ["a", "b"]


def test_a_broken_line_costs_no_other():
    results = read(lines(ROWS[:1]) + '{"item": \n' + lines(ROWS[1:]))
    assert [rejected.line for rejected in rejections(results)] == [2]
    assert len(events(results)) == 2


def test_rows_with_a_configurations_key_are_rows():
    assert len(events(read(lines(row | {"prompts": ["a"]} for row in ROWS)))) == 2


@pytest.mark.parametrize(
    "stranger",
    [
        {"name": "app", "scripts": {"test": "x"}},
        {"model": "gpt-4o", "score": 0.8},
        {"strict": {"pass": 3, "fail": 1}, "mild": {"pass": 4, "fail": 0}},
        [{"question": "Why?", "ground_truth": "Because."}],
        ["a", "b"],
    ],
)
def test_a_stranger_in_a_folder_is_no_table(stranger):
    with pytest.raises(UnknownFormatError):
        read(json.dumps(stranger), is_named=False)


def test_a_comment_above_the_rows_costs_only_its_line():
    results = read("// exported today\n" + lines(ROWS))
    assert ([rejected.line for rejected in rejections(results)], len(events(results))) == ([1], 2)


def test_a_broken_document_gets_one_message_with_the_line_of_the_fault():
    with pytest.raises(UnreadableError, match="line 3: the JSON is cut off or not valid"):
        read('{\n "results": [\n  {"verdict": "pass",}\n ]\n}')


def test_one_answer_an_id_is_no_panel():
    text = '{"q1": "pass", "q2": "fail"}'
    with pytest.raises(UnreadableError, match="--column label=truth"):
        read(text)
    assert [event.item for event in events(read(text, columns={"label": "truth"}))] == ["q1", "q2"]


def test_each_judgment_in_a_rows_list_is_a_row():
    votes = [{"id": 7, "model": "o3", "verdict": "pass"}, {"id": 8, "model": "gpt-4o", "verdict": "fail"}]
    rows = [{"model": "claude-sonnet-4.5", "cost": 0.5, "votes": votes}] * 2
    found = events(read(lines(rows)))
    assert [(one.item, one.model, one.verdict, one.cost_usd) for one in found] == [
        (item, *vote)
        for item in ("row 1", "row 2")
        for vote in (("o3", "pass", 0.5), ("gpt-4o", "fail", None))
    ]
    assert {one.author_model for one in found} == {"claude-sonnet-4.5"}


def test_like_judgments_in_a_list_all_count_and_a_null_is_missing():
    runs = [{"verdict": "pass"}, {"verdict": "pass"}, None]
    found = events(read(json.dumps([{"id": "q1", "runs": runs}])))
    assert [one.verdict for one in found] == ["pass", "pass", None]
    assert len({one.id for one in found}) == 3


@pytest.mark.parametrize(
    "row",
    [
        {"id": "q1", "verdict": "pass", "votes": [{"verdict": "fail"}] * 3},
        {"id": "q1", "llm_judge": "pass", "votes": [{"verdict": "fail"}] * 3},
        {"id": "q1", "accuracy_verdict": "pass", "passages": [{"text": "x", "score": 0.5}] * 3},
    ],
)
def test_other_lists_are_not_spread(row):
    assert [one.verdict for one in events(read(lines([row, row | {"id": "q2"}])))] == ["pass", "pass"]


def test_two_votes_on_a_pair_may_have_swapped_it():
    rows = [{"id": n, "games": [{"winner": "A"}, {"winner": "B"}]} for n in range(2)]
    assert any(isinstance(one, Caveat) and "swaps" in one.message for one in read(lines(rows)))


def test_scores_may_come_with_their_reasons():
    rows = [{"id": n, "scores": {"tone": {"score": 4, "why": "kind"}, "style": 2}} for n in range(2)]
    assert [one.scores for one in events(read(lines(rows)))] == [{"tone": 4, "style": 2}] * 2


def test_the_judges_model_may_be_among_the_settings():
    text = json.dumps({"config": {"judge_model": "o3", "model": "gpt-4o"}, "rows": ROWS})
    assert {one.model for one in events(read(text))} == {"o3"}


def test_deepevals_link_to_a_run_is_no_table():
    with pytest.raises(UnknownFormatError, match="saved only its link"):
        read(json.dumps({"testRunLink": "https://example.com/runs/1"}))
