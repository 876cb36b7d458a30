import csv
import io
import json
import re
from html import escape
from typing import get_args

import pytest

from auditor import paths
from auditor.core.plain import shorten, text_width
from auditor.reports import layout
from auditor.reports.formats import render
from auditor.reports.layout import Fact, Facts, Section
from auditor.reports.sections import topics
from auditor.reports.snapshot import make_report
from tests.support.inputs import CONFIGS, audited, config, shared_pair
from tests.support.reports import pdf_pages, report_of, votes


def rows_of(report):
    return list(csv.DictReader(io.StringIO(render(report, "csv").decode("utf-8-sig"))))


def shown(report):
    return render(report, "html").decode(), " ".join(pdf_pages(render(report, "pdf")))


def test_a_reader_gets_the_remedy_the_evidence_the_gaps_and_the_hash():
    report = report_of([*shared_pair(), {**shared_pair()[0], "id": "evt-77"}])
    for text in shown(report):
        for words in ("What to change", "Exposure", "evt-77", "What could not be assessed", report["sha256"]):
            assert words in text


def test_the_summary_is_one_page_and_every_page_has_its_number_and_the_hash():
    events = [one for n in range(12) for one in shared_pair(point=f"{n}{'W' * 400}")]
    report = report_of(events, (CONFIGS / "platform.yaml").read_text())
    pages = pdf_pages(render(report, "pdf"))
    assert "Signature" in pages[0]
    assert "Contents" in pages[1]
    for number, page in enumerate(pages, 1):
        assert f"Page {number} of {len(pages)}" in page
        assert report["sha256"] in page


def test_a_long_table_repeats_its_header_and_loses_no_row():
    pages = pdf_pages(render(report_of(votes(range(2), judges=65)), "pdf"))
    table = [page for page in pages if "Judge Model Accuracy" in page]
    assert len(table) > 1
    assert set(re.findall(r"judge-(\d+)", " ".join(table))) == set(map(str, range(65)))


@pytest.mark.parametrize("name", ["<script>alert(1)</script>", '#panic("x") $y$ *z*', "]#[ @a \\"])
def test_names_are_never_markup(name):
    html, pdf = shown(report_of(shared_pair(point=name)))
    assert escape(name) in html
    assert name in pdf


def test_the_html_asks_for_nothing_else():
    html = render(report_of(shared_pair() + votes(range(40), point="panel")), "html").decode()
    assert "<svg" in html
    assert not re.search(r'<script|<link|src=|url\(|@import|href="[^#]', html)


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "＝1", "a\r=1", 'a",=1'])
def test_no_cell_runs_as_a_formula(name):
    rows = rows_of(report_of(shared_pair(point=name)))
    assert {row["point"] for row in rows if row["record"] == "finding"} <= {
        f"'{name}",
        name.replace("\r", "\\r"),
    }
    assert not [cell for row in rows for cell in row.values() if re.match(r"\s*[-=+@＝]", cell)]


def test_the_csv_gives_estimates_with_their_limits_or_their_reason():
    report = report_of(votes(range(40)) + shared_pair(point="loop"))
    rows = {(row["point"], row["name"]): row for row in rows_of(report) if row["record"] == "estimate"}
    accuracy = rows["forge", "panel.judges.judge-0.accuracy"]
    assert (accuracy["value"], accuracy["n"]) == ("0.75", "40")
    assert float(accuracy["low"]) < 0.75 < float(accuracy["high"])
    unknown = rows["loop", "panel.effective_votes"]
    assert (unknown["value"], bool(unknown["text"])) == ("", True)


def test_a_new_topic_reaches_every_format_without_a_change_to_any(monkeypatch):
    section = Section("Tides", "The tide is high.", [Facts([Fact("Height", "four metres")])])
    monkeypatch.setattr(topics, "TOPICS", [topics.Topic("tides", "Tides", lambda _: [section], lambda _: [])])
    document = audited(shared_pair())
    document["points"]["forge"]["tides"] = {"height": {"value": 4, "low": 3, "high": 5, "n": 9}}
    report = make_report(document, "subject", config())
    assert all("four metres" in text for text in shown(report))
    assert "tides.height" in {row["name"] for row in rows_of(report)}


@pytest.mark.parametrize("part", [part for part in get_args(layout.Part) if part is not layout.Choice])
def test_both_renderers_know_every_part_that_a_report_holds(part):
    assert (paths.TEMPLATES / "blocks" / f"{part.kind}.html").exists()
    assert f"{part.kind}: draw-" in (paths.TEMPLATES / "report" / "parts.typ").read_text()


def test_waivers_are_listed_whether_in_force_expired_or_unused():
    waivers = """
    waivers:
      - {rule: shared-model, point: now, reason: deliberate}
      - {rule: shared-model, point: past, reason: trial, until: 2020-01-01}
      - {rule: self-grading, point: now, reason: stale}
    """
    report = json.loads(
        render(report_of(shared_pair(point="now") + shared_pair(point="past"), waivers), "json")
    )
    statuses = {one["reason"]: one["status"] for one in report["waivers"]}
    assert statuses == {"deliberate": "in force", "trial": "expired", "stale": "unused"}
    assert all(reason in text for text in shown(report) for reason in statuses)


def test_wide_characters_count_double_when_a_name_is_shortened():
    assert shorten("審" * 11, 22) == "審" * 11
    assert text_width(shorten("審" * 12, 22)) <= 22


def test_a_chart_has_its_title_once():
    failing = [vote | {"truth": False, "verdict": not vote["verdict"]} for vote in votes(range(60, 120))]
    text = " ".join(pdf_pages(render(report_of([*votes(range(60)), *failing]), "pdf")))
    assert text.count("Error correlation where the truth is") == 2
