from collections import defaultdict

import msgspec
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from auditor.core.events import Event, Label, Repair
from auditor.core.prose import counted
from auditor.core.sampling import ITEMS
from auditor.readers.export import to_fields
from auditor.store.configs import current_config
from auditor.store.events import find_event, labels_of, load_texts, trace_outline
from auditor.store.models import Finding, Lane, Project, Trace
from auditor.store.removal import purge_trace
from auditor.store.results import now
from auditor.store.spans import main_trace_of, spans_by_trace
from auditor.store.traces import NEWER, OLDER
from auditor.web.access import ADMIN, ProjectRequest, project_page
from auditor.web.item_texts import ItemText, item_texts
from auditor.web.links import page_url
from auditor.web.span_tree import span_rows
from auditor.web.timeline import Timeline
from auditor.web.trace_filters import TraceFilters
from auditor.web.votes import group_votes

EVENTS_A_PAGE = 200
ITEMS_SHOWN = 10
RAW_CHARS = 50_000


def _list_filters(request: ProjectRequest) -> TraceFilters:
    return TraceFilters(request.project, QueryDict(request.GET.get("list", "").replace("%00", "")))


def _row(request: ProjectRequest, filters: TraceFilters, name: str, events: list[Event]) -> Trace | None:
    """The list has a row for each point of a trace. The address says which one led here."""
    # Its row's time is that of its last event at the row's point, which lets the index find it.
    ends = {
        event.point: event.at
        for event in sorted(events, key=lambda event: event.at)
        if event.kind != Label.kind
    }
    rows = Trace.objects.filter(project=request.project, at__in=ends.values(), name=name)
    point = request.GET.get("point", filters.point)
    return max(rows, key=lambda row: (row.point == point, row.at, row.id), default=None)


def _row_url(request: ProjectRequest, filters: TraceFilters, row: Trace) -> str:
    query = {"point": "" if filters.point else row.point, "list": filters.query()}
    return page_url(request.project, "trace", id=row.name, **{key: one for key, one in query.items() if one})


def _place_in_list(request: ProjectRequest, name: str, events: list[Event]) -> dict[str, str | None]:
    """Links to its neighbours among the traces that the list was showing."""
    filters = _list_filters(request)
    own = _row(request, filters, name, events)
    place: dict[str, str | None] = {"selection": filters.query(), NEWER: None, OLDER: None}
    listed = filters.traces()
    for side in NEWER, OLDER:
        if own and (found := listed.neighbour(own, side)):
            place[side] = _row_url(request, filters, found)
    return place


def _reworded_points(project: Project, events: list[Event]) -> set[str]:
    repaired = {event.point for event in events if isinstance(event, Repair)}
    results = project.results.filter(point__in=repaired, lane=Lane.ANALYSIS).values_list("point", "blocks")
    return {point for point, blocks in results if blocks.get("repair", {}).get("reworded")}


def _texts_by_item(events: list[Event]) -> list[tuple[str, list[ItemText]]]:
    by_item = defaultdict(list)
    for event in events:
        by_item[event.item, event.attempt].append(event)
    found = ((item, tuple(item_texts(own))) for (item, _), own in by_item.items())
    return [(item, list(texts)) for item, texts in dict.fromkeys(found) if texts][:ITEMS_SHOWN]


@project_page()
def trace(request: ProjectRequest) -> HttpResponse:
    project, name = request.project, request.GET.get("id", "")
    events = trace_outline(project.id, name)
    trace_ids = {name, *(main_trace_of(event.id) for event in events if event.id.startswith("otel-"))} - {""}
    spans = [
        span for own in spans_by_trace(project.id, trace_ids).values() for span in own if not span.is_log
    ]
    if not events and not spans:
        raise Http404
    points = {event.point for event in events}
    queues = project.results.filter(point__in=points, lane=Lane.ANALYSIS).values_list("point", "queues")
    labelling = {point: queue[ITEMS] for point, queue in queues if ITEMS in queue}
    findings = project.findings.filter(point__in=points, lane=Lane.LINEUP)
    live = [finding.data for finding in findings.exclude(state=Finding.State.RESOLVED)]
    labels, reworded = labels_of(project.id, events), _reworded_points(project, events)
    timeline = Timeline(events, labels, current_config(project.id), live, labelling, now(), reworded)
    linked = next((place for place, event in enumerate(events) if event.id == request.GET.get("event")), 0)
    page = Paginator(events, EVENTS_A_PAGE).get_page(request.GET.get("page") or linked // EVENTS_A_PAGE + 1)
    load_texts(
        project.id, [*page, *(timeline.drafts[event.id] for event in page if event.id in timeline.drafts)]
    )
    rows = [timeline.row(event) for event in page]
    context = {
        "name": name,
        "timeline": timeline,
        "page": page,
        **_place_in_list(request, name, [one for one in events if not timeline.is_advisory(one)]),
        "spans": span_rows(spans),
        "span_count": len(spans),
        "rows": rows,
        "items": _texts_by_item(list(page)),
        "groups": group_votes(rows),
    }
    return render(request, "trace/trace.html", context)


@project_page()
def raw_event(request: ProjectRequest) -> HttpResponse:
    event = find_event(request.project.id, request.GET.get("id", ""))
    if event is None:
        raise Http404
    if "HX-Request" not in request.headers:
        return _raw(to_fields(event))
    text = _raw(to_fields(event)).text
    return render(request, "trace/raw.html", {"text": text[:RAW_CHARS], "cut": len(text) > RAW_CHARS})


@project_page()
def raw_span(request: ProjectRequest) -> HttpResponse:
    trace_id = request.GET.get("trace", "")
    spans = spans_by_trace(request.project.id, [trace_id]).get(trace_id, [])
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
