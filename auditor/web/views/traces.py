from collections.abc import Iterator

import msgspec
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from auditor.core.clock import to_rfc3339
from auditor.readers.export import to_fields
from auditor.reports import spreadsheet
from auditor.store.events import has_trace, labels_of, trace_events
from auditor.store.jobs import outstanding
from auditor.store.search.upkeep import is_behind
from auditor.web.access import ProjectRequest, project_page
from auditor.web.trace_filters import TraceFilters, read_cursor, write_cursor

PAGE = 50
# A search counts further only on request, since a common word is in every trace.
COUNTED = 1000
_COLUMNS = ("trace", "point", "last_event", "events", "story", "loops", "marks", "models")


@project_page()
def traces(request: ProjectRequest) -> HttpResponse:
    project = request.project
    filters = TraceFilters(project, request.GET)
    before = read_cursor(request.GET.get("before", ""))
    # Asked before the search, since the jobs may finish while it runs.
    is_indexing = bool(filters.words) and (outstanding(project.id).exists() or is_behind(project.id))
    found = filters.traces()
    page = found.before(before).page(PAGE)
    most = None if "count" in request.GET else COUNTED
    context = {
        "traces": page.traces,
        "older": page.older and write_cursor(page.older),
        "count": filters.words and found.count(most, None if before else page),
        "is_indexing": is_indexing,
        "is_trace_name": filters.words and has_trace(project.id, filters.words),
        "filters": filters,
        "selection": filters.query(),
        "is_tailing": before is None and "paused" not in request.GET and not filters.words,
        **filters.controls(),
    }
    return render(request, "traces/traces.html", context)


def _as_csv(filters: TraceFilters) -> Iterator[bytes]:
    yield spreadsheet.header(_COLUMNS).encode()
    for page in filters.traces().pages():
        yield spreadsheet.lines(
            (
                *(trace.name, trace.point, to_rfc3339(trace.at), trace.story["events"]),
                " → ".join(label for label, _ in trace.story["steps"]),
                *("; ".join(trace.story[name]) for name in ("loops", "marks")),
                "; ".join(model for model, _ in trace.story["models"]),
            )
            for trace in page
        ).encode()


def _as_events(filters: TraceFilters, project_id: int) -> Iterator[bytes]:
    """With their labels, so that the file can be audited or loaded by itself."""
    for trace in (trace for page in filters.traces().pages() for trace in page):
        events = [event for event in trace_events(project_id, trace.name) if event.point in (trace.point, "")]
        yield msgspec.json.Encoder().encode_lines(map(to_fields, events + labels_of(project_id, events)))


@project_page()
def export(request: ProjectRequest) -> StreamingHttpResponse:
    filters = TraceFilters(request.project, request.GET)
    if request.GET.get("format") == "csv":
        content, name, media_type = _as_csv(filters), "traces.csv", "text/csv; charset=utf-8"
    else:
        content, name, media_type = (
            _as_events(filters, request.project.id),
            "events.jsonl",
            "application/x-ndjson",
        )
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return StreamingHttpResponse(content, media_type, headers={"Content-Disposition": disposition})
