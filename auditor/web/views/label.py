"""The labelling queues: one thing at a time, in random order, with the verdicts hidden."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TypedDict

import msgspec
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from auditor.core.labels import PICKED
from auditor.core.sampling import ITEMS, RUNS, Entry, LabelQueue
from auditor.readers.records import UnreadableError
from auditor.reports.layout import Figures
from auditor.reports.sections.topics import TOPICS
from auditor.store.events import trace_events
from auditor.store.labels import has_labelled, store_label
from auditor.store.models import Lane, PointResult
from auditor.web.access import ProjectRequest, project_page
from auditor.web.blind import blind_run, blind_view
from auditor.web.labelling import Labeller, left_for, with_keys
from auditor.web.links import page_url

# Stands for a queue that its last label has emptied, so that this label can still be undone.
_EMPTIED: LabelQueue = {"entries": [], "left": 0, "choices": [], "sampling": PICKED}


class QueueLink(TypedDict):
    point: str
    name: str
    title: str
    purpose: str
    left: int


def _topic_of(queue: str) -> Literal["panel", "watchdog"]:
    """The block whose figures its labels improve."""
    return "watchdog" if queue == RUNS else "panel"


def _links(request: ProjectRequest, result: PointResult) -> Iterator[QueueLink]:
    for name, queue in result.queues.items():
        left, measured = left_for(queue, str(request.user)), result.blocks.get(_topic_of(name))
        if left or name in (ITEMS, RUNS):
            yield {
                "point": result.point,
                "name": name,
                "title": queue.get("title", f"Label {name}"),
                "purpose": queue.get("purpose") or (measured["labels_needed"]["reason"] if measured else ""),
                "left": left,
            }


def _rows(links: list[QueueLink]) -> list[tuple[QueueLink, list[QueueLink]]]:
    """A row for each random queue. The point's other queues go under its first."""
    main = [link for link in links if link["name"] in (ITEMS, RUNS)] or links
    others = [link for link in links if link not in main]
    return [(link, [] if place else others) for place, link in enumerate(main)]


def _posted_entry(request: ProjectRequest) -> Entry:
    try:
        return msgspec.json.decode(request.POST.get("entry", ""), type=Entry)
    except msgspec.DecodeError:
        raise BadRequest from None


@contextmanager
def _refusal_shown(request: ProjectRequest) -> Iterator[None]:
    try:
        yield
    except UnreadableError as error:
        messages.error(request, f"That label was not stored: {error}.")


def _act(request: ProjectRequest, labeller: Labeller) -> None:
    action = request.POST.get("action")
    if action == "undo":
        labeller.undo()
    elif labeller.has_answered(entry := _posted_entry(request)):
        messages.info(
            request, "You had answered that one already, and your first answer stands. Undo changes it."
        )
    else:
        labeller.answer(entry, None if action == "skip" else request.POST.get("truth", ""))


@project_page()
def label(request: ProjectRequest) -> HttpResponse:
    point, name = request.GET.get("point"), request.GET.get("queue", ITEMS)
    results = request.project.results.filter(lane=Lane.ANALYSIS).order_by("point")
    if not point:
        rows = [row for result in results for row in _rows(list(_links(request, result)))]
        return render(request, "label/choose.html", {"rows": rows})
    if (result := results.filter(point=point).first()) is None:
        raise Http404
    queue = result.queues.get(name, _EMPTIED)
    labeller = Labeller(request, point, name, queue)
    if name not in result.queues and not labeller.is_begun:
        raise Http404
    if request.method == "POST":
        with _refusal_shown(request):
            _act(request, labeller)
        return redirect(request.get_full_path())

    entry, block = labeller.next_entry(), result.blocks.get(_topic_of(name))
    topic = next(topic for topic in TOPICS if topic.id == _topic_of(name))
    choices = queue["choices"] or result.queues.get(ITEMS, queue)["choices"]
    blind = blind_run if name == RUNS else blind_view
    context = {
        "point": point,
        "topic": topic,
        "queue": queue,
        "left": left_for(queue, str(request.user)),
        "others": [link for link in _links(request, result) if link["name"] != name and link["left"]],
        "measured": block,
        "figures": Figures(list(topic.headline(result.blocks)) if block else []),
        "choices": choices,
        "keyed_choices": with_keys(choices),
        "entry": entry,
        "entry_json": msgspec.json.encode(entry).decode(),
        "of_runs": name == RUNS,
        "shown": blind(trace_events(request.project.id, entry[0]), point, entry) if entry else None,
        "last": labeller.done[-1] if labeller.done else None,
        "skipped": len(labeller.skipped),
    }
    return render(request, "label/label.html", context)


@project_page()
@require_POST
def label_in_place(request: ProjectRequest) -> HttpResponse:
    """From a trace, with the verdicts in sight. An item that was in the sample stays there."""
    project, point, person = request.project, request.POST.get("point", ""), str(request.user)
    entry, of_item = _posted_entry(request), request.POST.get("sampling", PICKED) or None
    # Beside someone else's label, which keeps the item in the sample, this one is no blind second opinion.
    sampling = of_item if has_labelled(project, point, entry, person) else PICKED
    with _refusal_shown(request):
        store_label(project, point, entry, request.POST.get("truth", ""), person, sampling)
        kept_out = " It was picked by hand, so it stays out of the estimates." if of_item == PICKED else ""
        messages.success(request, f"Labelled at {point}.{kept_out}")
    # Back to the same place in the trace, and in the list that led to it.
    place = {name: request.GET[name] for name in ("point", "list", "page", "event") if name in request.GET}
    return redirect(page_url(project, "trace", id=entry[0], **place))
