from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from auditor.store.changes import Topic
from auditor.web.access import ADMIN, ProjectRequest, project_page

PAGE = 50


@project_page(ADMIN)
def changes(request: ProjectRequest) -> HttpResponse:
    found, topic = request.project.changes.order_by("-id"), request.GET.get("topic")
    if topic in Topic.values:
        found = found.filter(topic=topic)
    listed = Paginator(found, PAGE).get_page(request.GET.get("page"))
    return render(
        request, "settings/changes.html", {"listed": listed, "topic": topic, "topics": Topic.choices}
    )
