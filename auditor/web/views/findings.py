from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from auditor.alerts import actions
from auditor.core.document import worst_first
from auditor.core.rules.registry import GROUPS, RULES
from auditor.reports.summary import verdict_sentence
from auditor.store.models import Finding
from auditor.store.results import describe_finding, result_document
from auditor.web.access import ProjectRequest, project_page
from auditor.web.evidence import example_rows, sections_behind, share_bars
from auditor.web.forms import WaiverForm
from auditor.web.glossary import MEANINGS
from auditor.web.links import facet_values

NOT_ASSESSED = "not-assessed"
STILL_OPEN = (Finding.State.OPEN, Finding.State.ACKNOWLEDGED)
ALERTS_SHOWN = 20
SIMPLE_ACTIONS = {"acknowledge": actions.acknowledge, "close": actions.close, "unwaive": actions.unwaive}


@project_page()
def findings(request: ProjectRequest) -> HttpResponse:
    point = request.GET.get("point", "")
    stored = request.project.findings.filter(point=point) if point else request.project.findings.all()
    state = request.GET.get("state", "")
    state = state if state in (*Finding.State.values, NOT_ASSESSED) else Finding.State.OPEN
    counts = dict(stored.values_list("state").annotate(Count("id")))
    # An acknowledged finding is still open, as the overview and the reports count it.
    counts[Finding.State.OPEN] = sum(counts.get(one, 0) for one in STILL_OPEN)
    listed = stored.filter(state__in=STILL_OPEN if state == Finding.State.OPEN else [state])
    document = result_document(request.project, [point] if point else None)
    gaps = document["not_assessed"]
    tabs = [(value, label, counts.get(value, 0)) for value, label in Finding.State.choices]
    context = {
        "state": state,
        "point": point,
        "traced": facet_values(request.project, "finding"),
        "verdict": verdict_sentence(document),
        "tabs": [*tabs, (NOT_ASSESSED, "Not assessed", len(gaps))],
        "findings": sorted(map(describe_finding, listed), key=worst_first),
        "gaps": gaps if state == NOT_ASSESSED else [],
    }
    return render(request, "findings/findings.html", context)


@project_page()
def finding(request: ProjectRequest, key: str) -> HttpResponse:
    stored = get_object_or_404(request.project.findings, key=key)
    action = request.POST.get("action")
    form = WaiverForm(request.POST if action == "waive" else None)
    if action in SIMPLE_ACTIONS:
        try:
            SIMPLE_ACTIONS[action](stored, str(request.user))
        except actions.ActionError as error:
            messages.error(request, str(error))
        return redirect("finding", request.project.slug, key)
    if form.is_valid():
        try:
            actions.waive(stored, str(request.user), **form.cleaned_data, seen=request.POST.get("seen", ""))
        except actions.ActionError as error:
            form.add_error(None, str(error))
            stored.refresh_from_db()
        else:
            return redirect("finding", request.project.slug, key)
    shown = describe_finding(stored)
    examples, unlisted = example_rows(request.project, shown)
    # Today's figures are no evidence for a finding that has resolved.
    is_drawn = RULES[shown["rule"]].statistical and stored.state != Finding.State.RESOLVED
    context = {
        "shares": share_bars(shown),
        "sections": is_drawn and sections_behind(shown, result_document(request.project, [stored.point])),
        "examples": examples,
        "unlisted": unlisted,
        "stored": stored,
        "traced": facet_values(request.project, "finding"),
        "finding": shown,
        "actions": actions.possible_actions(stored) if request.may_edit else set(),
        "form": form,
        "seen": actions.reviewed(stored),
        "alerts": stored.alerts.select_related("channel", "delivery").order_by("-id")[:ALERTS_SHOWN],
        "has_channels": request.project.channels.exists(),
    }
    return render(request, "findings/finding.html", context)


@project_page()
def rules(request: ProjectRequest) -> HttpResponse:
    return render(request, "rules/rules.html", {"groups": GROUPS, "terms": MEANINGS})
