import csv
import json
from datetime import datetime

import pytest

from auditor import limits
from auditor.core.clock import parse_time
from auditor.core.config import Config
from auditor.core.document import audit
from auditor.readers.records import ColumnsError, TooLargeError
from auditor.readers.table.columns import CHOICES
from tests.readers.reading import events, notes, read, rejections, workbook
from tests.shared_data import public_data


def as_csv(rows):
    return "\n".join(map(",".join, rows))


@pytest.mark.parametrize("save", [as_csv, lambda rows: workbook(votes=rows)], ids=["csv", "xlsx"])
@pytest.mark.parametrize("labels_apart", [False, True])
def test_a_published_panel_gives_the_same_effective_votes_when_wide(save, labels_apart):
    items = {}
    for row in csv.DictReader(public_data("llmbar/six-models.csv").read_text().splitlines()):
        item = items.setdefault(row["item"], {"item": row["item"], "gold": row["truth"]})
        item[row["judge"]] = row["verdict"]
    header = list(next(iter(items.values())))
    rows = [header, *([item[name] for name in header] for item in items.values())]
    tables = [[[row[0], *row[2:]] for row in rows], [row[:2] for row in rows]] if labels_apart else [rows]
    found = [event for table in tables for event in events(read(save(table)))]
    panel = audit(found, Config(), 0)["points"]["votes"]["panel"]
    assert (len(panel["judges"]), panel["effective_votes"]["value"]) == (6, pytest.approx(2.123, abs=0.001))


@pytest.mark.parametrize(
    ("table", "fields"),
    [
        ("id,a,b,topic,human\n1,pass,fail,x,pass\n2,fail,,y,fail", "item votes votes keep truth"),
        ("q,judge a,judge b\nx,pass,fail\ny,fail,fail", "item votes votes"),
        ("item,examiner,surgeon,truth\n1,pass,fail,pass", "item votes votes truth"),
        ("item,a,b,label\n1,A,B,A\n2,B,B,B", "item votes votes truth"),
        ("item,gpt-4o,gpt-4o latency,o3 score\n1,yes,1.5,0.5", "item votes keep ratings"),
        ("item,model,judge_1,judge_2\n1,o3,yes,no", "item author_model votes votes"),
        ("item,truth,topic,checked\n1,pass,x,yes\n2,fail,y,no", "item truth keep keep"),
        ("item,a,o3,truth\n1,oops,inf,no\n2,no,\uff10.\uff15,no\n3,no,0.2,no", "item votes ratings truth"),
        ("item,judge,grade,cached,long\n1,a,pass,yes,no", "item component verdict keep keep"),
    ],
)
def test_the_columns_are_reported_in_a_form_that_reads_the_same_again(table, fields):
    results = read(table)
    assert [field for _, field in results[0].columns] == fields.split()
    assert set(fields.split()) <= set(CHOICES)
    assert events(read(table, columns=dict(results[0].columns))) == events(results)


def test_a_header_names_the_model_and_a_gap_is_a_missing_verdict():
    table = "item,gpt-4o verdict,gpt-4o score,strict\nq1,pass,0.9,\nq2,fail,0.1,fail\nTotal,1,1,0"
    found = [(one.item, one.component, one.model, one.verdict, one.score) for one in events(read(table))]
    assert found == [
        *(("q1", "gpt-4o", "gpt-4o", "pass", 0.9), ("q1", "strict", None, None, None)),
        *(("q2", "gpt-4o", "gpt-4o", "fail", 0.1), ("q2", "strict", None, "fail", None)),
    ]


def test_a_row_of_units_and_a_markdown_fence_change_nothing():
    clean = "item,gpt-4o,o3\n1,0.5,0.25\n"
    results = read("```csv\n" + clean.replace("o3\n", "o3\n,(points),-\n") + "```\n")
    assert events(results) == events(read(clean))
    assert not rejections(results)


def test_an_error_about_columns_carries_the_headers():
    with pytest.raises(ColumnsError, match="--column label=truth") as raised:
        read("item,label\n1,pass")
    assert raised.value.columns == [("item", "item"), ("label", "keep")]


@pytest.mark.parametrize("time", [datetime.fromisoformat("2026-03-01T12:00"), 46082.5])
def test_a_workbook_gives_its_numbers_dates_and_every_sheet(time):
    votes = [["March"], [], ["item", "judge", "verdict", "score", "time"], [7, "a", True, 1.234, time]]
    results = read(workbook(about=[["Made by hand"]], votes=votes, gold=[["item", "truth"], [7, False]]))
    verdict, label = events(results)
    assert (verdict.point, verdict.item, verdict.verdict, verdict.score) == ("votes", "7", "true", 1.234)
    assert verdict.time == parse_time("2026-03-01T12:00:00Z")
    assert (label.kind, label.item, label.truth) == ("label", "7", "false")
    assert "'about' was skipped" in notes(results)[-1]


@pytest.mark.parametrize("rows", [[[json.dumps([0] * 9000)]] * 5, [["item"], *[[]] * 50, {"ZZ": 1}]])
def test_a_workbook_that_is_large_or_has_a_far_cell_is_refused_unopened(rows, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BODY_BYTES", 40_000)
    with pytest.raises(TooLargeError, match="AUDITOR_MAX_BODY_BYTES"):
        read(workbook(votes=rows))
