import json

import pytest

from auditor.readers.records import UnknownFormatError, UnreadableError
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
