from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from auditor.alerts.experiments import invalidate, reinstate
from auditor.core.rules.registry import RULES
from auditor.reports.sections.experiments import outcome, sections
from auditor.store.results import result_document
from auditor.web.access import ProjectRequest, project_page


class InvalidationForm(forms.Form):
    reason = forms.CharField(max_length=1000)
    replaced_by = forms.CharField(
        max_length=600,
        required=False,
        help_text="The experiment that replaces it, even one that has not run yet.",
    )


@project_page()
def experiments(request: ProjectRequest) -> HttpResponse:
    document = result_document(request.project)
    found = document["experiments"]
    findings = [one for one in document["findings"] if RULES[one["rule"]].topic == "experiments"]
    key = request.GET.get("name")
    if key is None:
        rows = [
            {
                "key": key,
                **one,
                "outcomes": list(map(outcome, one["comparisons"])),
                "findings": [f for f in findings if f["cause"] == one["name"]],
            }
            for key, one in found.items()
        ]
        return render(request, "experiments/experiments.html", {"rows": rows, "known": found})
    if key not in found:
        raise Http404
    experiment, author = found[key], str(request.user)
    form = InvalidationForm(request.POST or None)
    if "reinstate" in request.POST:
        reinstate(request.project, key, experiment, author)
        return redirect(request.get_full_path())
    if form.is_valid():
        invalidate(request.project, key, experiment, author, **form.cleaned_data)
        messages.success(request, "It is marked invalid, and its findings are waived.")
        return redirect(request.get_full_path())
    context = {
        "key": key,
        "experiment": experiment,
        "known": found,
        "replaces": [name for name, one in found.items() if one.get("invalid", {}).get("replaced_by") == key],
        "findings": [one for one in findings if one["cause"] == experiment["name"]],
        "sections": list(sections(experiment)),
        "form": form,
    }
    return render(request, "experiments/experiment.html", context)
