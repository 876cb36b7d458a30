"""The labelling queue: one thing at a time, drawn at random, with the verdicts hidden."""

from collections.abc import Iterable
from typing import Literal, TypedDict

import msgspec
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from auditor.core.sampling import ITEMS, RUNS, Entry
from auditor.readers.records import UnreadableError
from auditor.reports.layout import Figures
from auditor.reports.sections.topics import TOPICS
from auditor.store.events import trace_events
from auditor.store.labels import still_unlabelled, store_label
from auditor.store.models import Lane
from auditor.web.access import ProjectRequest, project_page
from auditor.web.blind import blind_run, blind_view
from auditor.web.links import page_url

REMEMBERED = 200
# The block whose figures each queue's labels improve.
_TOPICS: dict[str, Literal["panel", "watchdog"]] = {ITEMS: "panel", RUNS: "watchdog"}
_VIEWS = {ITEMS: blind_view, RUNS: blind_run}


class Trail(TypedDict):
    """What one person has done in one queue, so that they can walk back through it."""

    # Each with its label, or None where it was skipped.
    done: list[tuple[Entry, str | None]]
    # What was undone, and so comes next.
    again: Entry | None


def _entries(stored: Iterable[object]) -> list[Entry]:
    return msgspec.convert(stored, list[Entry])


def _posted_entry(request: ProjectRequest) -> Entry:
    try:
        return msgspec.json.decode(request.POST.get("entry", ""), type=Entry)
    except msgspec.DecodeError:
        raise BadRequest from None


def _store(request: ProjectRequest, point: str, entry: Entry, truth: str, sampling: str | None) -> bool:
    try:
        store_label(request.project, point, entry, truth, str(request.user), sampling)
    except UnreadableError as error:
        messages.error(request, f"That label was not stored: {error}.")
        return False
    return True


def _act(request: ProjectRequest, point: str, trail: Trail) -> None:
    trail["again"] = None
    if request.POST.get("action") == "undo":
        if trail["done"]:
            trail["again"], truth = trail["done"].pop()
            if truth is not None:
                (entry,) = _entries([trail["again"]])
                store_label(request.project, point, entry, truth, str(request.user), "random", withdrawn=True)
    elif request.POST.get("action") == "skip":
        trail["done"].append((_posted_entry(request), None))
    elif _store(request, point, entry := _posted_entry(request), request.POST.get("truth", ""), "random"):
        trail["done"].append((entry, request.POST["truth"]))
    del trail["done"][:-REMEMBERED]


def _choose(request: ProjectRequest) -> HttpResponse:
    results = request.project.results.filter(lane=Lane.ANALYSIS).order_by("point")
    rows = [
        {
            "point": result.point,
            "name": name,
            "left": queue["left"],
            "measured": result.blocks.get(_TOPICS[name]),
        }
        for result in results
        for name, queue in result.queues.items()
    ]
    return render(request, "label/choose.html", {"rows": rows})


@project_page()
def label(request: ProjectRequest) -> HttpResponse:
    point, name = request.GET.get("point"), request.GET.get("queue", ITEMS)
    if not point:
        return _choose(request)
    result = request.project.results.filter(point=point, lane=Lane.ANALYSIS).first()
    if result is None or name not in result.queues:
        raise Http404
    key = f"labelling {request.project.id} {name} {point}"
    trail: Trail = request.session.get(key, {"done": [], "again": None})
    if request.method == "POST":
        _act(request, point, trail)
        request.session[key] = trail
        return redirect(request.get_full_path())

    queue, block = result.queues[name], result.blocks.get(_TOPICS[name])
    skipped = _entries([entry for entry, truth in trail["done"] if truth is None])
    drawn = _entries([*filter(None, [trail["again"]]), *queue["entries"]])
    entry = next((one for one in still_unlabelled(request.project, point, drawn) if one not in skipped), None)
    topic = next(topic for topic in TOPICS if topic.id == _TOPICS[name])
    context = {
        "point": point,
        "topic": topic,
        "measured": block,
        "figures": Figures(list(topic.headline(result.blocks)) if block else []),
        "choices": queue["choices"],
        "entry": entry,
        "entry_json": msgspec.json.encode(entry).decode(),
        "of_runs": name == RUNS,
        "shown": _VIEWS[name](trace_events(request.project.id, entry[0]), point, entry) if entry else None,
        "last": trail["done"][-1] if trail["done"] else None,
        "skipped": len(skipped),
    }
    return render(request, "label/label.html", context)


@project_page()
@require_POST
def label_in_place(request: ProjectRequest) -> HttpResponse:
    """From a trace. A new label is picked by hand; a correction stays in the sample that its item was in."""
    entry, sampling = _posted_entry(request), request.POST.get("sampling", "picked") or None
    if _store(request, request.POST.get("point", ""), entry, request.POST.get("truth", ""), sampling):
        kept_out = " It was picked by hand, so it stays out of the estimates." if sampling == "picked" else ""
        messages.success(request, f"Labelled.{kept_out}")
    return redirect(page_url(request.project, "trace", id=entry[0]))
