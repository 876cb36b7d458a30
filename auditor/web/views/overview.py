from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import trigger_client_event

from auditor.alerts.outbox import undelivered
from auditor.core.estimates import Block
from auditor.core.rules.base import rank
from auditor.reports.sections.models import current_models
from auditor.reports.sections.topics import headline_figures
from auditor.reports.summary import live_findings, verdict_sentence
from auditor.store.results import result_document
from auditor.web.access import ProjectRequest, project_page

FINDINGS_SHOWN = 5
SEATS_SHOWN = 6


def _card(name: str, point: Block, document: Block) -> Block:
    seats = point.get("models", {}).get("seats", [])
    findings = [finding for finding in live_findings(document) if finding["point"] == name]
    return {
        "name": name,
        "activity": point.get("activity"),
        "findings": findings,
        "assessed": set(point["assessed"]) - {"unresolved-model"},
        "gaps": sum(gap["point"] == name for gap in document["not_assessed"]),
        "seats": [{**seat, "models": current_models(seat)} for seat in seats[:SEATS_SHOWN]],
        "more_seats": max(0, len(seats) - SEATS_SHOWN),
        "figures": headline_figures(point),
    }


@project_page()
def overview(request: ProjectRequest) -> HttpResponse:
    document = result_document(request.project)
    cards = [_card(name, point, document) for name, point in document["points"].items()]
    cards.sort(key=lambda card: -rank(card["findings"][0]["severity"]) if card["findings"] else 1)
    live = live_findings(document)
    context = {
        "document": document,
        "verdict": verdict_sentence(document),
        "findings": live[:FINDINGS_SHOWN],
        "finding_count": len(live),
        "cards": cards,
        "undelivered": undelivered(request.project),
        "origin": request.build_absolute_uri("/").rstrip("/"),
    }
    return render(request, "overview/overview.html", context)


@project_page()
def pulse(request: ProjectRequest) -> HttpResponse:
    """Every page polls this. It says how fresh the results are, and tells the page when they changed."""
    response = render(request, "shell/pulse.html")
    if request.GET.get("seen") != request.freshness.version:
        trigger_client_event(response, "results-changed")
    return response
