from collections.abc import Iterator

import msgspec
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from auditor.core.clock import to_rfc3339
from auditor.readers.export import to_fields
from auditor.reports import spreadsheet
from auditor.store.events import labels_of, trace_events
from auditor.store.traces import newest_first, pages_of
from auditor.web.access import ProjectRequest, project_page
from auditor.web.trace_filters import TraceFilters, read_cursor

PAGE = 50
_COLUMNS = ("trace", "point", "last_event", "events", "story", "loops", "marks", "models")


@project_page()
def traces(request: ProjectRequest) -> HttpResponse:
    filters = TraceFilters(request.project, request.GET)
    before = read_cursor(request.GET.get("before", ""))
    rows = list(newest_first(filters.traces(), before).defer("tags")[: PAGE + 1])
    context = {
        "traces": rows[:PAGE],
        "older": f"{rows[PAGE - 1].at}_{rows[PAGE - 1].id}" if len(rows) > PAGE else None,
        "filters": filters,
        "selection": filters.query(),
        "is_tailing": before is None and "paused" not in request.GET,
        **filters.controls(),
    }
    return render(request, "traces/traces.html", context)


def _as_csv(filters: TraceFilters) -> Iterator[bytes]:
    yield spreadsheet.header(_COLUMNS).encode()
    for page in pages_of(filters.traces()):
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
    for trace in (trace for page in pages_of(filters.traces()) for trace in page):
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
