"""A report answers for the whole of its range, and for no other."""

from datetime import UTC, datetime

import pytest

from auditor.core.lineup import past
from auditor.readers.records import ConfigFile
from auditor.reports.stored.archive import file_of
from auditor.store.configs import store_config
from tests.support.inputs import doubts, event, found
from tests.support.reports import pdf_pages, stored_report
from tests.support.stored import run_jobs, send

GPT, CLAUDE, GEMINI = "gpt-4o", "claude-opus-4", "gemini-2.5-pro"


def days(first, last, judge=None, repairer=None):
    """Five decisions a day."""
    return [
        event(kind, component, model, trace=f"{day}-{n}", time=f"2025-12-{day:02}T1{n}:0{minute}:00Z", **more)
        for day in range(first, last + 1)
        for n in range(5)
        for minute, (kind, component, model, more) in enumerate(
            [("repair", "surgeon", repairer, {}), ("verdict", "examiner", judge, {"verdict": "pass"})]
        )
    ]


def december(project, first, last):
    return stored_report(project, f"2025-12-{first:02}", f"2025-12-{last:02}")


def exposed(findings):
    return [
        (one["rule"], one["evidence"]["exposure"]["decisions"], one["evidence"]["exposure"]["to"][8:10])
        for one in findings
    ]


def declare(project, day, judge, more=""):
    seats = f"{{examiner: {{role: judge, model: {judge}}}, surgeon: {{role: repairer, model: {GPT}}}}}"
    text = f"points: {{forge: {{guards: [test], components: {seats}}}}}\n{more}"
    store_config(project, [ConfigFile("auditor.yaml", text)], "test", datetime(2025, 12, day, tzinfo=UTC))


@pytest.mark.parametrize("seen_live", [False, True])
def test_sharing_that_ended_within_the_range_is_reported(project, seen_live):
    shared, mended = days(1, 10, GPT, GPT), days(11, 20, CLAUDE, GPT)
    for events in [shared, mended] if seen_live else [shared + mended]:
        send(project, events)
    assert exposed(december(project, 1, 20)["resolved"]) == [("shared-model", 50, "10")]
    pages = pdf_pages(file_of(project.reports.get(), "pdf"))
    assert "1 finding exposed decisions at forge" in pages[0]
    assert "Earlier in the time of this report: The judge examiner and the repairer" in " ".join(pages)
    assert exposed(stored_report(project)["resolved"]) == [("shared-model", 50, "10")]
    later = december(project, 11, 20)
    assert (later["resolved"], "earlier" in later["points"]["forge"]["models"]) == ([], False)


def test_one_shared_day_is_found_though_both_sides_use_the_model_again_apart(project):
    send(project, days(1, 1, GPT, GPT) + days(2, 8, GPT, GEMINI) + days(9, 20, CLAUDE, GPT))
    assert exposed(december(project, 1, 20)["resolved"]) == [("shared-model", 5, "01")]


def test_events_without_models_are_read_by_the_configuration_of_their_time(project):
    for day, judge in ((1, CLAUDE), (6, GPT), (11, GEMINI)):
        declare(project, day, judge)
    send(project, days(1, 20))
    assert exposed(december(project, 1, 20)["resolved"]) == [("shared-model", 25, "10")]
    assert exposed(found(december(project, 6, 10), "shared-model")) == [("shared-model", 25, "10")]
    declare(project, 25, GPT)
    run_jobs()
    before = december(project, 1, 5)
    assert (found(before, "shared-model"), before["report"]["config_versions_then"]) == ([], [1])


def test_a_model_that_was_unknown_earlier_is_not_cleared_until_an_alias_names_it(project):
    declare(project, 1, CLAUDE)
    send(project, days(1, 10, "blue", GPT) + days(11, 20, CLAUDE, GPT))
    assert "unknown" in doubts(december(project, 1, 20), "shared-model")[0]
    declare(project, 25, CLAUDE, f"aliases: {{blue: {GPT}}}")
    assert ("shared-model", 50, "10") in exposed(december(project, 1, 20)["resolved"])


def test_lineups_past_the_limit_are_not_cleared(project, monkeypatch):
    send(project, days(1, 5, GEMINI, GPT) + days(6, 10, CLAUDE, GPT))
    for most, is_doubted in ((2, False), (1, True)):
        monkeypatch.setattr(past, "MOST_LINEUPS", most)
        assert bool(doubts(december(project, 1, 10), "shared-model")) == is_doubted


def test_a_report_supersedes_only_one_of_the_same_range(project):
    reports = [december(project, 1, 10), december(project, 1, 20), stored_report(project)]
    reports += [december(project, 1, 10), stored_report(project)]
    assert [one.supersedes for one in project.reports.reverse()] == [None, None, None, 1, 3]
    assert (reports[1]["report"]["supersedes"], reports[1]["changes"]["since"]["number"]) == (None, 1)


def test_a_double_click_makes_one_report(project, member, travel):
    client = member(project)
    for order, count in (({}, 1), ({}, 1), ({"excerpts": "on"}, 2)):
        client.post("/p/acme/reports/", order)
        assert project.reports.count() == count
    travel(seconds=4)
    client.post("/p/acme/reports/", {})
    assert project.reports.count() == 3
