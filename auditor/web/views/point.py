from django.http import Http404, HttpResponse
from django.shortcuts import render

from auditor.reports.sections.models import unknown_names
from auditor.reports.sections.topics import topics_of
from auditor.store.results import result_document
from auditor.web.access import ProjectRequest, project_page
from auditor.web.links import page_url


@project_page()
def point(request: ProjectRequest) -> HttpResponse:
    name = request.GET.get("name", "")
    document = result_document(request.project, [name])
    if name not in document["points"]:
        raise Http404
    blocks = document["points"][name]
    topics = topics_of(blocks)
    topic = next((one for one in topics if one.id == request.GET.get("tab")), topics[0] if topics else None)
    context = {
        "name": name,
        "point": blocks,
        "document": document,
        "topics": topics,
        "topic": topic,
        "sections": list(topic.sections(blocks[topic.id])) if topic else [],
        "unknown": unknown_names(blocks["models"]) if topic and topic.id == "models" else [],
        "traces_url": page_url(request.project, "traces", point=name),
    }
    return render(request, "point/point.html", context)
