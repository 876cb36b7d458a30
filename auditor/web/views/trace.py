import msgspec
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from auditor.core.prose import counted
from auditor.core.sampling import ITEMS
from auditor.readers.export import to_fields
from auditor.store.configs import current_config
from auditor.store.events import find_event, labels_of, trace_events
from auditor.store.models import Finding, Lane
from auditor.store.removal import purge_trace
from auditor.store.results import now
from auditor.store.spans import home_of, spans_by_home
from auditor.web.access import ADMIN, ProjectRequest, project_page
from auditor.web.span_tree import span_rows
from auditor.web.timeline import Timeline

EVENTS_A_PAGE = 200


@project_page()
def trace(request: ProjectRequest) -> HttpResponse:
    project, name = request.project, request.GET.get("id", "")
    events = trace_events(project.id, name)
    homes = {name, *(home_of(event.id) for event in events if event.id.startswith("otel-"))} - {""}
    spans = [span for own in spans_by_home(project.id, homes).values() for span in own if not span.is_log]
    if not events and not spans:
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
        "spans": span_rows(spans),
        "span_count": len(spans),
        "rows": [timeline.row(event) for event in page],
    }
    return render(request, "trace/trace.html", context)


@project_page()
def raw_event(request: ProjectRequest) -> HttpResponse:
    event = find_event(request.project.id, request.GET.get("id", ""))
    if event is None:
        raise Http404
    return _raw(to_fields(event))


@project_page()
def raw_span(request: ProjectRequest) -> HttpResponse:
    home = request.GET.get("trace", "")
    spans = spans_by_home(request.project.id, [home]).get(home, [])
    span = next((one for one in spans if one.id == request.GET.get("id")), None)
    if span is None:
        raise Http404
    return _raw(span)


def _raw(value: object) -> HttpResponse:
    return HttpResponse(msgspec.json.format(msgspec.json.encode(value)), "application/json")


@project_page(ADMIN)
@require_POST
def purge(request: ProjectRequest) -> HttpResponse:
    if not (name := request.GET.get("id")):
        raise Http404
    record = purge_trace(request.project, name, str(request.user))
    messages.success(
        request, f"Purged {counted(record.events, 'event')} and {counted(record.spans, 'span')}."
    )
    return redirect("traces", request.project.slug)
