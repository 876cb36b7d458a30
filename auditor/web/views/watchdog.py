"""Every verdict of a point's watchdog."""

from django.http import Http404, HttpResponse
from django.shortcuts import render

from auditor.readers.config.native import ACTIONS, TRIGGERS
from auditor.store.watchdog import Search, find_verdicts
from auditor.web.access import ProjectRequest, project_page
from auditor.web.forms import RangeForm

PAGE = 50
_FAIL_SAFE = {"judgement": False, "fail-safe": True}


@project_page()
def verdicts(request: ProjectRequest) -> HttpResponse:
    query, days = request.GET, RangeForm(request.GET)
    point, before = query.get("point", ""), query.get("before", "")
    if not request.project.results.filter(point=point).exists():
        raise Http404
    search = Search(
        query.get("q", "").strip(),
        query.get("action", ""),
        query.get("trigger", ""),
        _FAIL_SAFE.get(query.get("source", "")),
        *days.bounds(),
    )
    found = find_verdicts(request.project.id, point, search, before, PAGE + 1)
    context = {
        "point": point,
        "verdicts": found[:PAGE],
        "older": found[PAGE - 1].id if len(found) > PAGE else None,
        "actions": ACTIONS,
        "triggers": TRIGGERS,
        "days": days,
        "filtered": search != Search(),
    }
    return render(request, "watchdog/verdicts.html", context)
