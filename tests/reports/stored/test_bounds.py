"""A large report is abridged where it is typeset, and any report can be cancelled."""

import json

from auditor import limits
from auditor.reports.stored import gather
from auditor.reports.stored.archive import cancel_report, file_of, make, request_report
from auditor.reports.stored.scope import Scope
from tests.support.inputs import event, shared_pair
from tests.support.reports import pdf_pages, stored_report
from tests.support.stored import run_jobs, send


def test_the_worst_points_are_typeset_and_the_first_page_says_what_is_left_out(project, monkeypatch):
    monkeypatch.setattr(limits, "REPORT_CHAPTERS", 2)
    monkeypatch.setattr(limits, "REPORT_ROWS", 2)
    calm = [event("verdict", "judge", "gpt-4o", verdict="pass", point=name) for name in ("a", "b")]
    send(project, [*calm, *(one for name in "xyz" for one in shared_pair(point=name))])
    assert len(stored_report(project)["points"]) == 5
    report = project.reports.get()
    pages = pdf_pages(file_of(report, "pdf"))
    assert "only 2 of the 5 decision points and 2 of the 3 findings" in pages[0]
    assert [name for name in "abxyz" if f"Decision point: {name}" in " ".join(pages)] == ["x", "y"]
    assert len(json.loads(file_of(report, "sarif"))["runs"][0]["results"]) == 3


def test_a_cancelled_report_stops_at_the_next_point(project, monkeypatch):
    send(project, [one for name in "xyz" for one in shared_pair(point=name)])
    report, audited, stored_audit = request_report(project, Scope(), "test"), [], gather.stored_audit

    def cancelling(project, point, *rest):
        audited.append(point)
        cancel_report(report, "ann")
        return stored_audit(project, point, *rest)

    monkeypatch.setattr(gather, "stored_audit", cancelling)
    make(report)
    assert (audited, report.status, report.files.count()) == (["x"], "Cancelled by ann.", 0)


def test_a_report_is_cancelled_from_its_page_or_the_api_but_not_once_it_is_made(project, member, api):
    client = member(project)
    for _ in range(3):
        request_report(project, Scope(), "test")
    assert "cancelled</span>" in client.post("/p/acme/reports/1/cancel/", follow=True).text
    assert api.delete("/api/v1/reports/2").json()["state"] == "failed"
    run_jobs()
    assert api.delete("/api/v1/reports/3").status_code == 409
    assert list(project.reports.order_by("number").values_list("state", flat=True)) == [
        "failed",
        "failed",
        "ready",
    ]
