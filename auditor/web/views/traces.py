import re

from django.http import HttpResponse
from django.shortcuts import render

from auditor.core.clock import EARLIEST, LATEST
from auditor.core.repair.outcomes import OUTCOMES
from auditor.core.stories import VIEWS, tag
from auditor.store.models import Lane, Trace
from auditor.store.traces import missed_together, newest_first, tagged
from auditor.web.access import ProjectRequest, project_page
from auditor.web.forms import RangeForm

PAGE = 50
MOST_FILTERS = 20
# Filters that arrive by link, and how each reads.
LINKED_FACETS = {
    "component": "Component",
    "role": "Role",
    "model": "Model",
    "verdict": "Verdict",
    "wrong": "Missed by",
}


def _cursor(text: str) -> tuple[int, int] | None:
    match = re.fullmatch(r"(-?\d{1,18})_(\d{1,18})", text)
    return (int(match[1]), int(match[2])) if match else None


def _without(request: ProjectRequest, facet: str, value: str) -> str:
    query = request.GET.copy()
    query.pop("before", None)
    query.setlist(facet, [other for other in query.getlist(facet) if other != value])
    return query.urlencode()


@project_page()
def traces(request: ProjectRequest) -> HttpResponse:
    query = request.GET
    facets = (*LINKED_FACETS, "loop", "view")
    chosen = [(facet, value) for facet in facets for value in query.getlist(facet) if value][:MOST_FILTERS]
    found = tagged(Trace.objects.filter(project=request.project), (tag(*pair) for pair in chosen))
    found = missed_together(found, dict.fromkeys(value for facet, value in chosen if facet == "wrong"))
    days = RangeForm(query)
    start, end = days.bounds()
    found = found.filter(at__range=(start or EARLIEST, end or LATEST))
    if point := query.get("point"):
        found = found.filter(point=point)
    if words := query.get("q", "").strip():
        found = found.filter(name__icontains=words)
    rows = list(newest_first(found, _cursor(query.get("before", ""))).defer("tags")[: PAGE + 1])
    points = request.project.results.filter(lane=Lane.ANALYSIS).order_by("point")
    context = {
        "traces": rows[:PAGE],
        "older": f"{rows[PAGE - 1].at}_{rows[PAGE - 1].id}" if len(rows) > PAGE else None,
        "points": points.values_list("point", flat=True),
        "outcomes": OUTCOMES,
        "views": VIEWS,
        "filtered": bool(chosen or point or words or start or end),
        "days": days,
        "linked": [
            {
                "facet": facet,
                "label": LINKED_FACETS[facet],
                "value": value,
                "without": _without(request, facet, value),
            }
            for facet, value in chosen
            if facet in LINKED_FACETS
        ],
    }
    return render(request, "traces/traces.html", context)
