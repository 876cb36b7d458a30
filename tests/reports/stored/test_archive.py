import json

import pytest
from django.core.management import CommandError, call_command

from auditor.reports import snapshot
from auditor.reports.formats import FORMATS
from auditor.reports.stored import archive
from auditor.reports.stored.archive import file_of, make, request_report
from auditor.reports.stored.scope import Scope
from auditor.store.ingest import ingest
from auditor.store.results import now, result_document
from tests.support.inputs import CONFIGS, event, found, records, rules_in, shared_pair
from tests.support.reports import pdf_pages, stored_report, votes
from tests.support.stored import configure, run_jobs, send

JANUARY, MARCH = "2025-01-15T12:00:00Z", "2025-03-31T12:00:00Z"


def load(project, events):
    """Stores events and runs no job."""
    assert not ingest(project, records(events, now())).rejected


def mending(**fields):
    return [
        event("verdict", "examiner", "claude-opus-4", trace=f"m{n}", verdict="pass", **fields)
        for n in range(20)
    ]


def test_with_no_worker_it_says_what_the_api_will_say(project):
    configure(project, (CONFIGS / "platform.yaml").read_text())
    load(
        project,
        votes(range(40), point="panel", time=JANUARY) + votes(range(40, 140), point="panel", time=MARCH),
    )
    load(project, shared_pair(point="loop"))
    report = stored_report(project)
    run_jobs()
    document = result_document(project)
    assert report["points"]["panel"]["window"]["left_out"] == 120
    for finding in report["findings"]:
        finding.pop("opened_at", None)
    for key in document.keys() - {"as_of"}:
        assert report[key] == document[key], key


def test_a_range_measures_only_its_events_and_includes_its_last_day(project):
    load(project, votes(range(40), time=JANUARY) + votes(range(40, 100), time=MARCH))
    for start, end, items in (
        ("2025-01-01", "2025-01-31", 40),
        ("2025-03-01", "2025-03-31", 60),
        ("2025-01-01", None, 100),
    ):
        report = stored_report(project, start, end)
        assert report["points"]["forge"]["panel"]["judges"]["judge-0"]["accuracy"]["n"] == items
        assert report["report"]["events"]["count"] == 3 * items
    empty = stored_report(project, "2024-01-01", "2024-02-01")
    assert (empty["findings"], empty["warnings"]) == (
        [],
        ["No event lies in the range, so nothing was measured."],
    )
    assert project.reports.first().status.startswith("No event lies in the range")


def test_a_finding_that_arrives_waived_is_not_listed_as_merely_new(project):
    stored_report(project)
    configure(
        project, "waivers: [{rule: shared-model, point: forge, reason: Tests decide., until: 2099-01-01}]"
    )
    send(project, shared_pair())
    assert [one["change"] for one in stored_report(project)["changes"]["findings"]] == ["new and waived"]


def test_the_summary_gives_the_figures_of_points_with_findings_first(project):
    healthy = [one for point in "abc" for one in votes(range(40), judges=1, point=point)]
    send(project, healthy + votes(range(200), point="z-correlated"))
    stored_report(project)
    summary = pdf_pages(file_of(project.reports.get(), "pdf"))[0]
    assert "What was measured z-correlated" in summary


@pytest.mark.parametrize("worker_ran", [True, False])
def test_a_resolved_finding_is_listed_with_its_exposure(project, worker_ran):
    send(project, shared_pair())
    stored_report(project)
    (send if worker_ran else load)(project, mending())
    report = stored_report(project)
    assert not found(report, "shared-model")
    assert [(one["rule"], one["evidence"]["exposure"]["decisions"]) for one in report["resolved"]] == [
        ("shared-model", 1)
    ]
    assert [one["change"] for one in report["changes"]["findings"]] == ["resolved"]
    assert "resolved, was high" in " ".join(pdf_pages(file_of(project.reports.first(), "pdf")))


def test_a_range_shows_a_finding_as_it_was_then_and_leaves_it_out_of_other_times(project):
    send(project, shared_pair(time=JANUARY))
    send(project, mending(time=MARCH))
    assert "resolved_at" in found(stored_report(project, end="2025-01-31"), "shared-model")[0]
    march = stored_report(project, "2025-03-01", "2025-03-31")
    assert (found(march, "shared-model"), march["resolved"]) == ([], [])


def test_a_quiet_week_does_not_hide_an_open_finding(project):
    standing = rules_in(send(project, votes(range(100), time=JANUARY)))
    report = stored_report(project, "2025-06-01")
    assert rules_in(report) == standing
    assert found(report, "correlated-panel")[0]["carried_over"]


def test_what_people_decided_in_the_browser_is_reported(project):
    send(project, shared_pair(point="seen") + shared_pair(point="accepted"))
    project.findings.filter(point="seen").update(state="acknowledged")
    waiver = {"rule": "shared-model", "reason": "on purpose", "until": None, "author": "ada"}
    project.findings.filter(point="accepted").update(waiver=waiver | {"components": [], "models": []})
    report = stored_report(project)
    states = {one["point"]: one["state"] for one in found(report, "shared-model")}
    assert states == {"seen": "acknowledged", "accepted": "waived"}
    assert [(one["author"], one["reason"]) for one in report["waivers"]] == [("ada", "on purpose")]


def test_a_later_report_supersedes_one_of_the_same_points_and_changes_nothing(project, monkeypatch):
    send(project, shared_pair())
    first = stored_report(project)
    files = {name: file_of(project.reports.get(), name) for name in FORMATS}
    send(project, shared_pair(point="other"))
    monkeypatch.setattr(snapshot, "__version__", "99")
    narrow, third = stored_report(project, points=["other"]), stored_report(project)
    assert (list(narrow["points"]), narrow["changes"]) == (["other"], None)
    assert third["report"]["supersedes"] == {"number": 1, "sha256": first["sha256"]}
    assert {(one["point"], one["change"]) for one in third["changes"]["findings"]} == {("other", "new")}
    make(project.reports.get(number=1))
    assert files == {name: file_of(project.reports.get(number=1), name) for name in FORMATS}


@pytest.mark.parametrize("excerpts", [False, True])
def test_events_are_quoted_only_on_request(project, excerpts):
    send(project, shared_pair(text="confidential prompt"))
    stored_report(project, excerpts=excerpts)
    report = project.reports.get()
    texts = [file_of(report, name).decode() for name in ("json", "html", "csv", "text")]
    texts.append(" ".join(pdf_pages(file_of(report, "pdf"))))
    assert {"confidential prompt" in text for text in texts} == {excerpts}


def test_a_simulated_project_says_so_in_every_format_and_on_every_page(project):
    project.simulated = True
    project.save()
    assert stored_report(project)["report"]["simulated"]
    report = project.reports.get()
    texts = [file_of(report, name).decode() for name in ("html", "csv", "text", "sarif")]
    assert all("Simulated data" in text for text in texts + pdf_pages(file_of(report, "pdf")))


def test_a_failure_is_shown_and_keeps_no_part_of_the_report(project, monkeypatch):
    monkeypatch.setattr(archive, "render", lambda _, name: b"" if name != "pdf" else 1 / 0)
    request_report(project, Scope(), "test")
    run_jobs()
    report = project.reports.get()
    assert (report.state, report.files.count(), "ZeroDivisionError" in report.status) == ("failed", 0, True)


def test_a_worker_finishes_the_report_of_a_command_that_was_killed(project, travel):
    request_report(project, Scope(), "test", by_worker=False)
    run_jobs()
    assert project.reports.get().state == "pending"
    travel(minutes=16)
    run_jobs()
    assert project.reports.get().state == "ready"


def test_the_command_exports_a_new_report_or_an_earlier_one(project, tmp_path):
    load(project, shared_pair())
    call_command("report", "--project=acme", f"--output={tmp_path}/new.json")
    call_command("report", "--project=acme", "--number=1", f"--output={tmp_path}/again.json")
    assert (tmp_path / "new.json").read_bytes() == (tmp_path / "again.json").read_bytes()
    assert found(json.loads((tmp_path / "new.json").read_bytes()), "shared-model")
    for option, complaint in (
        ("--point=froge", "Points: forge"),
        ("--to=soon", "no time"),
        ("--number=7", "no report"),
    ):
        with pytest.raises(CommandError, match=complaint):
            call_command("report", "--project=acme", option)
    assert project.reports.count() == 1
