"""Asks how a point's judges combine, and saves the answer as a new version of the configuration."""

from typing import NamedTuple

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from auditor.core.config import ALL, ANY, CASCADE, COMBINES, MAJORITY
from auditor.core.results.panel import Panel
from auditor.readers.config.combine import NATIVE, Part, read_part
from auditor.readers.config.writing import with_combine
from auditor.readers.records import ConfigFile, UnreadableError
from auditor.reports.sections.panel import decision
from auditor.store.configs import latest_version, parts_of, store_parts
from auditor.web.access import ProjectRequest, project_page
from auditor.web.links import page_url
from auditor.web.views.config_editor import DEFAULT_NAME

BUTTONS = {
    MAJORITY: "Most must pass",
    ALL: "All must pass",
    ANY: "One pass is enough",
    CASCADE: "Each in turn",
}


class CombineQuestion(NamedTuple):
    in_doubt: bool
    # The value, its button and its meaning.
    choices: list[tuple[str, str, str]]


def combine_question(panel: Panel) -> CombineQuestion | None:
    """Only while the page rests on an assumption."""
    found = decision.of(panel)
    if found is None or found["source"] != "assumed":
        return None
    return CombineQuestion(
        "if_all" in found, [(one, BUTTONS[one], decision.WORK_PASSES[one]) for one in COMBINES]
    )


@project_page()
@require_POST
def declare(request: ProjectRequest) -> HttpResponse:
    point, combine = request.GET.get("point", ""), request.POST.get("combine", "")
    if "\0" in point or not request.project.results.filter(point=point).exists():
        raise Http404
    if combine not in COMBINES:
        return HttpResponseBadRequest(f"combine: expected one of {', '.join(COMBINES)}")
    base = latest_version(request.project.id)
    try:
        version, _ = store_parts(
            request.project, _declared(parts_of(base), point, combine), str(request.user), base
        )
    except UnreadableError as error:
        messages.error(request, f"Nothing was saved. {error}")
    else:
        messages.success(
            request,
            f"Work at {point} passes when {decision.WORK_PASSES[combine]}. That is saved in version "
            f"{version.number} of the configuration, where you can change it.",
        )
    return redirect(page_url(request.project, "point", name=point, tab="panel"))


def _declared(stored: list[Part], point: str, combine: str) -> list[Part]:
    """The change goes in the file that has the point, or else in one of our own format."""
    ours = [part for part in stored if part.format == NATIVE]
    edited = [part for part in ours if point in part.config.points] or ours[:1]
    taken = {part.name for part in stored}
    name = DEFAULT_NAME if DEFAULT_NAME not in taken else f"points.{DEFAULT_NAME}"
    files = [ConfigFile(part.name, part.text) for part in edited] or [ConfigFile(name, "")]
    changed = [read_part(ConfigFile(file.name, with_combine(file.text, point, combine))) for file in files]
    return [*changed, *(part for part in stored if part not in edited)]
