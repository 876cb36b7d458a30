"""Trying a candidate judge: its items, its verdicts, the result and the disagreements."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify

from auditor import limits
from auditor.core.analysis import Analysis
from auditor.core.columns import np
from auditor.core.prose import counted
from auditor.core.sampling import entries_of
from auditor.core.trials.items import queue_name
from auditor.readers.records import UnreadableError
from auditor.reports.sections.panel.trials import live_name, trial_section
from auditor.store.configs import latest_version
from auditor.store.models import Import, Lane, PointResult, Project
from auditor.store.point_audits import stored_audit
from auditor.store.results import now
from auditor.web.access import ProjectRequest, project_page
from auditor.web.downloads import attachment
from auditor.web.links import page_url
from auditor.web.trial_files import (
    MOST_ITEMS,
    Candidate,
    as_csv,
    as_json_lines,
    item_rows,
    stage_trial,
    work_of,
)
from auditor.web.upload_preview import explain
from auditor.web.uploads import posted_upload, takes_upload

PAGE = 20
SHOWN_CHARS = 1500
FORMATS = {"csv": (as_csv, "text/csv; charset=utf-8"), "jsonl": (as_json_lines, "application/x-ndjson")}


class CandidateForm(forms.Form):
    name = forms.CharField(
        label="The candidate's name",
        max_length=limits.MAX_NAME_CHARS,
        help_text="A second upload under one name replaces the first.",
    )
    model = forms.CharField(
        label="Its model",
        max_length=limits.MAX_NAME_CHARS,
        required=False,
        help_text="Such as gemini-2.5-pro. It shows whether the candidate would check its own work.",
    )


def _result(request: ProjectRequest) -> PointResult:
    results = request.project.results.filter(point=request.GET.get("point", ""))
    if (result := results.filter(lane=Lane.ANALYSIS).first() or results.first()) is None:
        raise Http404
    return result


def _analysis(project: Project, point: str) -> Analysis:
    return stored_audit(project, point, latest_version(project.id), now()).measured


def _page(request: ProjectRequest, form: CandidateForm) -> HttpResponse:
    result = _result(request)
    panel = result.blocks.get("panel")
    trials = panel.get("trials", {}) if panel else {}
    uploads = request.project.imports.filter(name__startswith="Trial of ").defer("rejections", "repeated")
    files = {file.name: file for file in reversed(uploads.exclude(state=Import.State.REMOVING))}
    context = {
        "point": result.point,
        "panel": panel,
        "trials": [
            {
                "name": name,
                "trial": trial,
                "sections": [trial_section(name, trial)],
                "queue": queue_name(name) if queue_name(name) in result.queues else None,
                "file": files.get(Candidate(result.point, name).import_name),
            }
            for name, trial in trials.items()
        ],
        "criteria": list(panel.get("criteria", ())) if panel else [],
        "keeps_text": request.project.text_policy == Project.TextPolicy.KEEP,
        "most": MOST_ITEMS,
        "form": form,
    }
    return render(request, "trials/trials.html", context, status=400 if form.errors else 200)


@project_page()
def trials(request: ProjectRequest) -> HttpResponse:
    return _page(request, CandidateForm())


@project_page()
def download(request: ProjectRequest) -> HttpResponse:
    project, point, ending = request.project, _result(request).point, request.GET.get("format", "csv")
    if ending not in FORMATS:
        raise Http404
    if not (rows := item_rows(project, _analysis(project, point), request.GET.get("criterion", ""))):
        messages.error(request, "No item has such a label yet, so there is nothing to try a candidate on.")
        return redirect(page_url(project, "trials", point=point))
    write, media_type = FORMATS[ending]
    return attachment(write(rows), f"{slugify(point) or 'trial'}-items.{ending}", media_type)


@takes_upload
def upload(request: ProjectRequest) -> HttpResponse:
    project, point, form = request.project, _result(request).point, CandidateForm(request.POST)
    if not form.is_valid():
        return _page(request, form)
    try:
        candidate, posted = Candidate(point, **form.cleaned_data), posted_upload(request, project)
        file = stage_trial(project, _analysis(project, point), candidate, posted, request.user.get_username())
    except UnreadableError as error:
        form.add_error(None, f"Nothing was stored. {explain(error)}")
        return _page(request, form)
    messages.success(
        request, f"Took {counted(file.total - file.rejected, 'verdict')} of {candidate.name}, as advisory."
    )
    if file.rejected:
        messages.warning(
            request, f"{counted(file.rejected, 'row')} could not be used. The upload lists them."
        )
    return redirect(page_url(project, "trials", point=point))


@project_page()
def disagreements(request: ProjectRequest) -> HttpResponse:
    project, result, name = request.project, _result(request), request.GET.get("judge", "")
    if (comparison := _analysis(project, result.point).trials.get(name)) is None:
        return redirect(page_url(project, "trials", point=result.point))
    groups, pairing = comparison.disagreements, comparison.pairing
    shown = request.GET["show"] if request.GET.get("show") in groups else "all"
    page = Paginator(groups[shown].tolist(), PAGE).get_page(request.GET.get("page"))
    rows = list(page)
    items, words = pairing.items[np.array(rows, int)], [*pairing.classes, None]
    texts = work_of(project, result.point, entries_of(items), SHOWN_CHARS)
    context = {
        "point": result.point,
        "name": name,
        "live": live_name(comparison.block),
        "counts": {group: len(own) for group, own in groups.items()},
        "shown": shown,
        "queue": queue_name(name) if queue_name(name) in result.queues else None,
        "page": page,
        "rows": [
            {
                "verdict": verdict,
                "work": work,
                **{side: words[getattr(pairing, side)[row]] for side in ("live", "candidate", "truth")},
            }
            for row, verdict, work in zip(rows, items, texts, strict=True)
        ],
    }
    return render(request, "trials/disagreements.html", context)
