import csv
import io

import pytest

from auditor import limits
from auditor.core.clock import to_rfc3339
from auditor.core.events import EVERY_POINT
from auditor.readers.records import UnreadableError
from tests.readers.reading import events, notes, read, rejections

CLEAN = "item,judge,verdict,score\nq1,Zoë,pass,0.125\nq2,Zoë,,0.5\n"
FORMS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "padded": CLEAN.replace(",", " , "),
    "declared separator": "sep=!\n" + CLEAN.replace(",", "!"),
    "spaces": 'item  judge verdict score \nq1    Zoë   pass    0.125\nq2    Zoë   ""      0.5 \n',
    "titles and empty rows": "Report: judge, verdict\n,,,\n\n" + CLEAN.replace("\n", "\n,,,\n"),
    "synonyms": CLEAN.replace("item,judge,verdict", "Question ID,GRADER,Prediction"),
    "id as the item": CLEAN.replace("item", "ID"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "repeated header": CLEAN.replace("q2", "\ufeffitem,judge,verdict,score\nq2"),
    "gaps as R writes them": CLEAN.replace(",,", ",NA,"),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_events_of_the_clean_file(form):
    results = read(FORMS[form])
    assert not rejections(results)
    assert [(e.item, e.component, e.verdict, e.score, e.attrs) for e in events(results)] == [
        ("q1", "Zoë", "pass", 0.125, None),
        ("q2", "Zoë", None, 0.5, None),
    ]


def test_a_note_says_how_the_columns_were_read():
    (note,) = notes(read("item,judge,vote,gold,team\n1,a,x,y,z\n"))
    assert "judge as component, vote as verdict, gold as truth; kept in attrs: team" in note


def test_a_table_with_only_truth_holds_labels():
    (label,) = events(read("item,ground_truth,annotator\n1,pass,kim\n"))
    assert (label.kind, label.truth, label.point, label.by) == ("label", "pass", EVERY_POINT, "kim")


def test_a_kind_column_allows_every_event():
    _, tool = events(read('kind,trace,args,result\n,t,,\ntool,t,"{""a"": 1}",ok\n'))
    assert (tool.args, tool.result) == ({"a": 1}, "ok")


@pytest.mark.parametrize(
    ("header", "choice"),
    [
        ("item,judge,label", {"label": "verdict"}),
        ("item,vote,prediction", {"Prediction": "verdict"}),
        ("model,judge_model,verdict", {"model": "author_model"}),
        ("item,judge,said", {"said": "verdict"}),
    ],
)
def test_an_unclear_column_names_the_flag_that_settles_it(header, choice):
    with pytest.raises(UnreadableError, match="--column HEADER=FIELD"):
        read(f"{header}\n1,a,pass\n")
    assert events(read(f"{header}\n1,a,pass\n", columns=choice))[0].verdict == "pass"


def test_a_displaced_column_is_kept():
    (event,) = events(read("item,verdict,final\n1,fail,pass\n", columns={"final": "verdict"}))
    assert (event.verdict, event.attrs) == ("pass", {"verdict (column 2)": "fail"})


@pytest.mark.parametrize("bad", ["b,j", "b,j,pass,extra", 'b,"j,pass', 'b,"j"x,pass', "b,j," + "x" * 200])
@pytest.mark.parametrize("later", ["d,j,pass", 'd,"j",pass', 'd,j",pass'])
def test_a_bad_row_costs_no_other(monkeypatch, bad, later):
    monkeypatch.setattr(limits, "MAX_EVENT_BYTES", 100)
    results = read(f"item,judge,verdict\na,j,pass\n{bad}\nc,j,pass\n{later}\n")
    assert [rejected.line for rejected in rejections(results)] == [3]
    assert [event.item for event in events(results)] == ["a", "c", "d"]


def test_quoted_cells_are_read_across_lines_and_chunks():
    texts = [f'said "no",\nthen {n}' for n in range(5000)] + ["long\n" * 50_000 + "end"]
    table = io.StringIO()
    csv.writer(table).writerows([("verdict", "text"), *(("pass", text) for text in texts)])
    assert [event.text for event in events(read(table.getvalue()))] == texts


def test_a_list_as_pandas_prints_it_is_a_list():
    (event,) = events(read("item,defects\n1,\"['a', 'it\\'s None']\"\n"))
    assert event.defects == ["a", "it's None"]


@pytest.mark.parametrize(("other", "score"), [("0,5", 1.234), ("0.5", 1234), ("1.000,5", 1.234)])
def test_other_numbers_show_what_a_comma_means(other, score):
    assert events(read(f"item\tscore\n1\t1,234\n2\t{other}\n"))[0].score == score


def test_a_comma_that_could_mean_either_is_not_guessed():
    (rejected,) = rejections(read('item,score\n1,"1,234"\n'))
    assert (rejected.line, rejected.field) == (2, "score")
    assert "1.234 or 1234" in rejected.message


@pytest.mark.parametrize(
    "times",
    [
        ("02.03.2026 14:30", "14.03.2026 00:00"),
        ("3/2/2026 2:30 PM", "3/14/2026"),
        ("02/03/26 14:30:00", "14/03/26"),
        ("2026/03/02 14:30", "2026-03-14"),
        ("2 Mar 2026 14:30", "March 14, 2026 12:00 AM"),
    ],
)
def test_dates_are_read_as_spreadsheets_write_them(times):
    results = read("verdict;time\n" + "".join(f"pass;{time}\n" for time in times))
    assert [to_rfc3339(e.time) for e in events(results)] == ["2026-03-02T14:30:00Z", "2026-03-14T00:00:00Z"]


def test_a_date_that_could_be_in_either_order_is_not_guessed():
    (rejected,) = rejections(read("verdict,time\npass,02/03/2026\n"))
    assert "day or the month" in rejected.message


def test_a_row_of_totals_is_left_out_but_an_item_of_that_name_is_not():
    results = read("item,judge,score\nsum,a,1\nTotal,,1\n")
    assert [event.item for event in events(results)] == ["sum"]
    assert "summary" in notes(results)[1]


def test_a_formula_error_is_a_missing_verdict_and_not_a_class():
    first, second = events(read("verdict,score\n#REF!,\n,#DIV/0!\n"))
    assert first.verdict is None
    assert second.error == "the score is not a finite number"
