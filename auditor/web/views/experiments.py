from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from auditor.alerts.experiments import invalidate, reinstate
from auditor.alerts.lifecycle import experiment_of
from auditor.core.results.document import ResultDocument
from auditor.core.results.experiments import Experiment
from auditor.core.results.findings import Finding
from auditor.reports.sections.experiments import outcomes, sections
from auditor.store.results import result_document
from auditor.web.access import ProjectRequest, project_page
from auditor.web.links import page_url


class InvalidationForm(forms.Form):
    reason = forms.CharField(max_length=1000)
    replaced_by = forms.CharField(
        max_length=600,
        required=False,
        help_text="The experiment that replaces it, even one that has not run yet.",
    )

    def __init__(self, data: QueryDict | None, key: str, known: dict[str, Experiment]) -> None:
        super().__init__(data)
        self.key, self.known = key, known

    def clean_replaced_by(self) -> str:
        own, successor = self.known[self.key], self.cleaned_data["replaced_by"]
        if successor in (self.key, f"{own['name']} ({own['point']})"):
            raise forms.ValidationError("An experiment cannot replace itself. Give the rerun a new name.")
        later, passed = successor, set()
        while later in self.known and later not in passed and (mark := self.known[later].get("invalid")):
            passed.add(later)
            if (later := mark["replaced_by"]) == self.key:
                raise forms.ValidationError(
                    f"This experiment replaces {successor}, which cannot replace it in turn."
                )
        return str(successor)


def _findings(document: ResultDocument, experiment: Experiment) -> list[Finding]:
    """Its canaries may be at another point, but a namesake's findings are not its own."""
    name = experiment["name"]
    namesakes = {one["point"] for one in document["experiments"].values() if one["name"] == name}
    namesakes.discard(experiment["point"])
    return [
        one for one in document["findings"] if experiment_of(one) == name and one["point"] not in namesakes
    ]


@project_page()
def experiments(request: ProjectRequest) -> HttpResponse:
    document = result_document(request.project)
    found = document["experiments"]
    key = request.GET.get("name")
    if key is None:
        rows = [
            {
                "key": key,
                **one,
                "outcomes": outcomes(one),
                "findings": _findings(document, one),
            }
            for key, one in found.items()
        ]
        return render(request, "experiments/experiments.html", {"rows": rows, "known": found})
    if key not in found:
        raise Http404
    experiment, author = found[key], str(request.user)
    if request.POST.get("point", experiment["point"]) != experiment["point"]:
        messages.error(
            request, "Nothing was changed: a namesake at another point is now listed under this name."
        )
        return redirect(page_url(request.project, "experiments"))
    form = InvalidationForm(request.POST or None, key, found)
    if "reinstate" in request.POST:
        reinstate(request.project, experiment, author)
        return redirect(request.get_full_path())
    if form.is_valid():
        invalidate(request.project, experiment, author, **form.cleaned_data)
        messages.success(request, "It is marked invalid, and its findings are waived.")
        return redirect(request.get_full_path())
    context = {
        "key": key,
        "experiment": experiment,
        "known": found,
        "replaces": [name for name, one in found.items() if one.get("invalid", {}).get("replaced_by") == key],
        "findings": _findings(document, experiment),
        "sections": list(sections(experiment)),
        "form": form,
    }
    return render(request, "experiments/experiment.html", context)
