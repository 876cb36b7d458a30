from collections import Counter
from collections.abc import Container
from typing import TypedDict

from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import trigger_client_event

from auditor.alerts.outbox import undelivered
from auditor.core.coverage import missing_judge
from auditor.core.events import GENERATOR
from auditor.core.results.coverage import Activity
from auditor.core.results.document import Point, ResultDocument
from auditor.core.results.findings import Finding
from auditor.core.rules.base import rank
from auditor.reports.layout import Cell, Figure
from auditor.reports.sections.coverage import read_text
from auditor.reports.sections.models import ShownSeat, current_models, shown_seats
from auditor.reports.sections.topics import Topic, headline_figures
from auditor.reports.summary import checks_made, live_findings, verdict_sentence, waived_findings
from auditor.store.configs import current_config
from auditor.store.results import result_document, unused_input
from auditor.web.access import ProjectRequest, project_page
from auditor.web.links import facet_values

FINDINGS_SHOWN = 5
SEATS_SHOWN = 6
QUESTIONS_SHOWN = 3


class CardSeat(ShownSeat):
    models: list[Cell]


class Card(TypedDict):
    name: str
    is_declared: bool
    activity: Activity | None
    findings: list[Finding]
    waived: int
    assessed: set[str]
    read: str
    missing_judge: str | None
    gaps: int
    seats: list[CardSeat]
    more_seats: int
    figures: list[tuple[Topic, Figure]]
    experiments: int


def _seats_shown(seats: list[ShownSeat]) -> list[CardSeat]:
    """Every role gets a place before any gets a second. Those who decide come before generators."""
    places = Counter[str]()
    ranked = []
    for number, seat in enumerate(seats):
        ranked.append((places[seat["role"]] > 0, seat["role"] == GENERATOR, number))
        places[seat["role"]] += 1
    kept = sorted(order[1:] for order in sorted(ranked)[:SEATS_SHOWN])
    return [{**seats[number], "models": current_models(seats[number])} for _, number in kept]


def _card(name: str, point: Point, document: ResultDocument, declared: Container[str]) -> Card:
    seats = shown_seats(point["models"]["seats"] if "models" in point else [])
    findings = [finding for finding in live_findings(document) if finding["point"] == name]
    return {
        "name": name,
        "is_declared": name in declared,
        "activity": point.get("activity"),
        "findings": findings,
        "waived": sum(finding["point"] == name for finding in waived_findings(document)),
        "assessed": checks_made(point),
        "read": read_text(point["coverage"]) if "coverage" in point else "",
        "missing_judge": missing_judge(point),
        "gaps": sum(gap["point"] == name for gap in document["not_assessed"]),
        "seats": _seats_shown(seats),
        "more_seats": max(0, len(seats) - SEATS_SHOWN),
        "figures": headline_figures(point),
        "experiments": sum(one["point"] == name for one in document["experiments"].values()),
    }


@project_page()
def overview(request: ProjectRequest) -> HttpResponse:
    document = result_document(request.project)
    declared = current_config(request.project.id).points
    cards = [_card(name, point, document, declared) for name, point in document["points"].items()]
    cards.sort(key=lambda card: -rank(card["findings"][0]["severity"]) if card["findings"] else 1)
    live = live_findings(document)
    context = {
        "document": document,
        "verdict": verdict_sentence(document),
        "findings": live[:FINDINGS_SHOWN],
        "finding_count": len(live),
        "waived_count": len(waived_findings(document)),
        "traced": facet_values(request.project, "finding"),
        "cards": cards,
        "unjudged": [card for card in cards if card["missing_judge"]][:QUESTIONS_SHOWN],
        "unused": not cards and unused_input(request.project),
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
