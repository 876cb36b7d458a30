import re

import pytest

from auditor.core import panel_report
from auditor.core.clock import HOUR, parse_time
from auditor.reports.sections.panel import headline, sections
from auditor.reports.sections.topics import topics_of
from auditor.reports.svg import to_svg
from auditor.web.charts import plotly_figure
from tests.core.decision.test_decision_scenarios import audit_of
from tests.core.panel.votes import block_of, simulated_votes

START = parse_time("2026-03-01T00:00:00Z")


def titles(block, *, folded=False):
    return [section.title for section in sections(block) if section.folded == folded]


def hourly(votes):
    for vote in votes:
        vote.time = START + int(vote.item[1:]) * HOUR
    return votes


TRUST, ADDING, CHANGE = "Can I trust this decision?", "What is each judge adding?", "What should I change?"


def test_three_questions_are_answered_and_the_detail_is_folded():
    block = block_of(simulated_votes(200))
    assert [section.title for section in sections(block) if section.question] == [TRUST, ADDING, CHANGE]
    assert titles(block) == [TRUST, ADDING, "Who errs with whom", "The vote", CHANGE]
    assert titles(block, folded=True) == [
        "Do more judges help?",
        "Agreement",
        "Structural tolerance",
        "Coincident failures",
        "The Byzantine bound",
    ]


@pytest.mark.parametrize(
    ("judges", "shown"),
    [(1, ["Second opinion"]), (2, [ADDING, "Second opinion", "Agreement"]), (3, [ADDING, "Agreement"])],
)
def test_without_labels_only_what_needs_none_is_shown(judges, shown):
    block = block_of(simulated_votes(120, ["m"] * judges, truth=None))
    assert titles(block) == [TRUST, *shown, CHANGE]


@pytest.mark.parametrize("labels", [{}, {"truth": None}])
def test_a_lone_judges_page_says_nothing_of_panels(labels):
    point = {"panel": block_of(simulated_votes(200, ["m"], **labels))}
    [topic] = topics_of(point)
    said = f"{topic.title} {list(topic.sections(point))} {topic.headline(point)}"
    assert not re.findall("panel|vote|majority|judges", said, re.IGNORECASE)


@pytest.mark.parametrize(
    ("scenario", "said"), [("criteria", "may check different things"), ("stamp-in-panel", "stamp say little")]
)
def test_effective_votes_do_not_lead_where_the_judges_are_no_votes(scenario, said):
    block = audit_of(scenario)[1]
    assert block["effective_votes"]["value"] > 1.5
    assert not [figure for figure in headline(block) if "votes" in figure.label]
    assert said in next(section.lead for section in sections(block) if section.title == ADDING)


def test_each_judge_is_shown_with_the_bad_items_that_it_alone_failed():
    rows = [("fail", "fail", "pass")] * 3 + [("fail", "pass", "fail"), ("fail", "fail", "fail")]
    # A false reject is no catch, nor is an item that no other judge saw.
    rows += [("pass", "pass", "fail"), ("fail", None, "fail")]
    truth, *verdicts = map(list, zip(*rows, strict=True))
    report = panel_report(dict(zip("ab", verdicts, strict=True)), truth)
    assert [judge["caught_alone"] for judge in report["judges"].values()] == [3, 1]


@pytest.mark.parametrize(
    ("others", "tolerated"), [(["gpt-4.1", "gpt-4"], 0), (["gpt-4.1"] * 2 + ["gpt-4"] * 2 + ["o1"], 1)]
)
def test_judges_on_one_model_fail_together(others, tolerated):
    block = block_of(simulated_votes(1, ["gpt-4o", "gpt-4o", *others]))
    assert block["tolerance"]["models"]["byzantine"] == tolerated


def test_a_change_of_model_is_marked_and_splits_the_trend():
    after = simulated_votes(200, ("m1", "m4", "m3"), phi=0, start=250)
    block = block_of(hourly(simulated_votes(250, phi=0.8) + after))
    stretches = [(one["period"], one["effective_votes"]["n"]) for one in block["trend"]]
    assert stretches == [(0, 100), (0, 150), (1, 100), (1, 100)]
    [section] = [section for section in sections(block) if section.title == "Over time"]
    curve, table = section.parts
    assert "when b moved from m2 to m4" in section.lead
    assert float(table.rows[1][1].text) < 1.5 < 2.5 < float(table.rows[1][2].text)
    assert plotly_figure(curve)["layout"]["shapes"][0]["x0"] == "2026-03-11T10:00:00Z"
    assert "b → m4" in to_svg(curve)
    assert to_svg(curve).count(">Effective votes<") == 1
