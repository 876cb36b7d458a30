import re
from collections.abc import Iterator

import msgspec
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from auditor.core.clock import to_rfc3339
from auditor.readers.export import to_fields
from auditor.reports import spreadsheet
from auditor.store.events import has_trace, labels_of, trace_events
from auditor.store.traces import Cursor, Page
from auditor.web.access import ProjectRequest, project_page
from auditor.web.trace_filters import TraceFilters, read_cursor, write_cursor

PAGE = 50
# The traces that one request searches: few at first, so that the page opens at once.
SEARCHED_FIRST, SEARCHED_LATER = 1000, 20_000
_COLUMNS = ("trace", "point", "last_event", "events", "story", "loops", "marks", "models")


def _search(request: ProjectRequest, filters: TraceFilters, before: Cursor | None) -> Page:
    """One stretch of a search. The address of the next one says where it stopped, and what it has found."""
    candidates, reached = filters.candidates(), read_cursor(request.GET.get("searched", ""))
    ids = re.findall(r"\d{1,18}", request.GET.get("found", ""))[: PAGE - 1] if reached else []
    found = list(candidates.newest_first().filter(id__in=ids))
    most = SEARCHED_LATER if reached else SEARCHED_FIRST
    page = candidates.before(reached or before).search(filters.words, PAGE - len(found), most)
    return page._replace(traces=found + page.traces)


@project_page()
def traces(request: ProjectRequest) -> HttpResponse:
    filters = TraceFilters(request.project, request.GET)
    before = read_cursor(request.GET.get("before", ""))
    page = _search(request, filters, before) if filters.words else filters.traces().before(before).page(PAGE)
    context = {
        "traces": page.traces,
        "older": page.older and write_cursor(page.older),
        "search": page.searched_to
        and {
            "at": page.searched_to[0],
            "cursor": write_cursor(page.searched_to),
            "found": "-".join(str(trace.id) for trace in page.traces),
        },
        "is_trace_name": filters.words and has_trace(request.project.id, filters.words),
        "filters": filters,
        "selection": filters.query(),
        # A long search would start again with each new event, and never end.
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
