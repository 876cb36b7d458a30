"""The items behind a figure of the Panel tab, for the same days and judges."""

from django import forms
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import render

from auditor.audits.exploration import items_asked
from auditor.core.behind import JUDGES_NAMED, PAGE, Behind, Items
from auditor.core.prose import counted, listed
from auditor.store.results import result_document
from auditor.web.access import ProjectRequest, project_page
from auditor.web.forms import QuestionForm
from auditor.web.links import page_url
from auditor.web.trial_files import work_of

SHOWN_CHARS = 400
# Beside the judges that the figure is about.
MOST_ANSWERS = 12


class BehindForm(forms.Form):
    show = forms.ChoiceField(choices=[(kind, kind) for kind in JUDGES_NAMED])
    truth = forms.CharField(required=False, strip=False)
    if_all = forms.BooleanField(required=False)
    page = forms.IntegerField(required=False, min_value=1, max_value=10**9)


def behind_in(query: QueryDict) -> Behind:
    form, by = BehindForm(query), tuple(dict.fromkeys(query.getlist("by")))
    if not form.is_valid() or len(by) not in JUDGES_NAMED[form.cleaned_data["show"]]:
        raise Http404
    given = form.cleaned_data
    return Behind(given["show"], by, given["truth"] or None, given["if_all"], given["page"] or 1)


def _wording(behind: Behind) -> tuple[str, str, str]:
    """The page's title, and the noun and the clause that say of which items these are a share."""
    who = listed(name or "the judge" for name in behind.by)
    judged = ("", "that it answered", "that both answered")[len(behind.by)]
    by = f"by {who}" if behind.by else "if all must pass" if behind.if_all else "by the decision"
    return {
        "answered": (f"Answered by {who}", "item", "that were judged"),
        "wrong": (f"Missed by {who}", "labelled item", judged),
        "same-wrong": (f"The same wrong answer from {who}", "item", "that both missed"),
        "false-accepts": (f"Bad work passed {by}", "labelled bad item", judged),
        "false-rejects": (f"Good work failed {by}", "labelled good item", judged),
        "disagreed": ("The judges disagreed", "item", "that several answered"),
        "all-wrong": ("Missed by every judge", "labelled item", ""),
    }[behind.kind]


def _rows(request: ProjectRequest, point: str, behind: Behind, found: Items) -> list[dict[str, object]]:
    entries = [(row["trace"], row["item"], row["attempt"]) for row in found["rows"]]
    rows: list[dict[str, object]] = []
    for row, work in zip(found["rows"], work_of(request.project, point, entries, SHOWN_CHARS), strict=True):
        answers = sorted(row["answers"].items(), key=lambda answer: answer[0] not in behind.by)
        rows.append(
            {**row, "work": work, "answers": answers[:MOST_ANSWERS], "more": len(answers[MOST_ANSWERS:])}
        )
    return rows


@project_page()
def items(request: ProjectRequest) -> HttpResponse:
    project, name = request.project, request.GET.get("name", "")
    blocks = result_document(project, [name])["points"].get(name)
    if not blocks or "panel" not in blocks:
        raise Http404
    behind, form = behind_in(request.GET), QuestionForm(list(blocks["panel"]["judges"]), request.GET)
    question = form.question(name)
    found = items_asked(project, question, behind)
    title, noun, clause = _wording(behind)
    context = {
        "name": name,
        "title": title,
        "behind": behind,
        "form": form,
        "judges": question.judges,
        "panel_url": page_url(project, "point", name=name, tab="panel", **form.choices_query()),
        "found": found,
        "among": found and f"{counted(found['among'], noun)} {clause}".strip(),
        "rows": _rows(request, name, behind, found) if found else [],
        "has_next": found and behind.page * PAGE < found["count"],
    }
    return render(request, "point/items.html", context)
