import msgspec
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import render

from auditor.core.sampling import ITEMS
from auditor.readers.export import to_fields
from auditor.store.configs import current_config
from auditor.store.events import find_event, labels_of, trace_events
from auditor.store.models import Finding, Lane
from auditor.store.results import now
from auditor.web.access import ProjectRequest, project_page
from auditor.web.timeline import Timeline

EVENTS_A_PAGE = 200


@project_page()
def trace(request: ProjectRequest) -> HttpResponse:
    project, name = request.project, request.GET.get("id", "")
    events = trace_events(project.id, name)
    if not events:
        raise Http404
    points = {event.point for event in events}
    queues = project.results.filter(point__in=points, lane=Lane.ANALYSIS).values_list("point", "queues")
    choices = {point: queue[ITEMS]["choices"] for point, queue in queues if ITEMS in queue}
    findings = project.findings.filter(point__in=points, lane=Lane.LINEUP)
    live = [finding.data for finding in findings.exclude(state=Finding.State.RESOLVED)]
    timeline = Timeline(
        events, labels_of(project.id, events), current_config(project.id), live, choices, now()
    )
    page = Paginator(events, EVENTS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "name": name,
        "timeline": timeline,
        "page": page,
        "rows": [timeline.row(event) for event in page],
    }
    return render(request, "trace/trace.html", context)


@project_page()
def raw_event(request: ProjectRequest) -> HttpResponse:
    event = find_event(request.project.id, request.GET.get("id", ""))
    if event is None:
        raise Http404
    return HttpResponse(msgspec.json.format(msgspec.json.encode(to_fields(event))), "application/json")
