"""Edits one file of the configuration, and shows what saving it would open and close."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from auditor import limits
from auditor.audits.preview import Preview, preview
from auditor.readers.config.combine import NATIVE, Part, combine, read_part
from auditor.readers.config.writing import starting_config, with_alias
from auditor.readers.records import ConfigFile, UnreadableError
from auditor.readers.text import decode
from auditor.store.configs import OutdatedError, latest_version, parts_of, replacing, store_parts
from auditor.web.access import EDITOR, ProjectRequest, project_page
from auditor.web.diffs import diff_lines
from auditor.web.views.configuration import lineups

DEFAULT_NAME = "auditor.yaml"


@dataclass(frozen=True)
class Draft:
    name: str
    text: str

    def parts(self, stored: list[Part]) -> list[Part]:
        """The configuration with this file in it. An emptied file is removed."""
        others = [part for part in stored if part.name != self.name]
        if not self.text.strip():
            return others
        part = read_part(ConfigFile(self.name, self.text))
        return [part, *others] if len(others) < len(stored) else replacing(stored, [part])


class Outcome(TypedDict, total=False):
    """What saving a draft would do, or the error that stops it."""

    error: UnreadableError
    preview: Preview
    notes: Sequence[str]
    replaced: list[str]
    diff: list[tuple[str, str]]


def _posted(request: ProjectRequest) -> Draft:
    name = request.POST.get("name", "").replace("\0", "")[: limits.MAX_NAME_CHARS] or DEFAULT_NAME
    return Draft(name, request.POST.get("text", ""))


def _opened(request: ProjectRequest, stored: list[Part]) -> Draft:
    query = request.GET
    named = (part for part in stored if part.name == query.get("file"))
    part = next(named, None) or next((part for part in stored if part.format == NATIVE), None)
    draft = Draft(part.name, part.text) if part else Draft(DEFAULT_NAME, "")
    if query.get("alias") and query.get("model", "").strip():
        return replace(draft, text=with_alias(draft.text, query["alias"], query["model"].strip()))
    return draft if stored else replace(draft, text=starting_config(lineups(request.project)))


def _outcome(request: ProjectRequest, draft: Draft, stored: list[Part]) -> Outcome:
    try:
        parts = draft.parts(stored)
        config = combine(parts)
    except UnreadableError as error:
        return {"error": error}
    gone = [part for part in stored if part not in parts]
    kept = next((part.text for part in parts if part.name == draft.name), "")
    return {
        "preview": preview(request.project, config),
        "notes": config.notes,
        "replaced": [part.name for part in gone if part.name != draft.name],
        "diff": diff_lines(gone[0].text, kept) if gone else [],
    }


def _page(
    request: ProjectRequest, draft: Draft | None, problem: UnreadableError | None = None
) -> HttpResponse:
    base = latest_version(request.project.id)
    stored = parts_of(base)
    draft = draft or _opened(request, stored)
    context = {
        "draft": draft,
        "base": base.number if base else 0,
        "problem": problem,
        **_outcome(request, draft, stored),
    }
    return render(request, "configuration/editor.html", context, status=400 if problem else 200)


@project_page(EDITOR)
def edit(request: ProjectRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request, None)
    draft, base = _posted(request), latest_version(request.project.id)
    try:
        if request.POST.get("base") != str(base.number if base else 0):
            raise OutdatedError(
                "someone else has changed the configuration meanwhile. Check the changes and save again"
            )
        stored, changed = store_parts(request.project, draft.parts(parts_of(base)), str(request.user), base)
    except UnreadableError as error:
        return _page(request, draft, error)
    messages.success(request, f"Saved as version {stored.number}." if changed else "Nothing changed.")
    return redirect("configuration", request.project.slug)


@project_page(EDITOR)
@require_POST
def preview_draft(request: ProjectRequest) -> HttpResponse:
    outcome = _outcome(request, _posted(request), parts_of(latest_version(request.project.id)))
    return render(request, "configuration/preview.html", outcome)


@project_page(EDITOR)
@require_POST
def upload(request: ProjectRequest) -> HttpResponse:
    """Opens the file in the editor, without its secrets. Nothing is stored until it is saved there."""
    file = request.FILES.get("file")
    try:
        if file is None:
            raise UnreadableError("choose a file first")
        part = read_part(
            ConfigFile(file.name or DEFAULT_NAME, decode(file.read(limits.MAX_CONFIG_BYTES + 4)))
        )
    except UnreadableError as error:
        messages.error(request, f"Nothing was stored. {error}")
        return redirect("configuration", request.project.slug)
    return _page(request, Draft(part.name, part.text))
