from django.http import Http404, HttpResponse
from django.shortcuts import render

from auditor.audits.exploration import Question, ask
from auditor.core.coverage import missing_judge
from auditor.core.results.document import Blocks
from auditor.core.sampling import ITEMS
from auditor.core.trace_summaries import ALL_WRONG, DISAGREED, FELL_BACK, LOOPING, REPAIR_STUCK, VIEWS
from auditor.reports.layout import Section, items_with, traces_with
from auditor.reports.sections import repair
from auditor.reports.sections.coverage import read_sentence
from auditor.reports.sections.models import unknown_names
from auditor.reports.sections.panel import is_alone
from auditor.reports.sections.topics import Topic, topics_of
from auditor.store.results import result_document
from auditor.web.access import ProjectRequest, project_page
from auditor.web.forms import QuestionForm
from auditor.web.links import facet_values, page_url
from auditor.web.views.combining import combine_question

WITHOUT_RANGE = ("models", "coverage")
VIEWS_BY_TAB = {
    "panel": {DISAGREED: items_with("disagreed"), ALL_WRONG: items_with("all-wrong")},
    "repair": {REPAIR_STUCK: traces_with(view=REPAIR_STUCK)},
    "watchdog": {view: traces_with(view=view) for view in (LOOPING, FELL_BACK)},
}


def _sections(request: ProjectRequest, topic: Topic | None, shown: Blocks | None) -> list[Section]:
    if not (topic and shown and topic.id in shown):
        return []
    if topic.id == "repair":
        return list(repair.sections(shown["repair"], request.GET.get("budget", "")))
    return list(topic.sections(shown))


@project_page()
def point(request: ProjectRequest) -> HttpResponse:
    name = request.GET.get("name", "")
    document = result_document(request.project, [name])
    if name not in document["points"]:
        raise Http404
    blocks = document["points"][name]
    topics = topics_of(blocks)
    topic = next((one for one in topics if one.id == request.GET.get("tab")), topics[0] if topics else None)
    tab = topic.id if topic else None
    form = QuestionForm(list(blocks["panel"]["judges"]) if tab == "panel" else [], request.GET)
    question = form.question(name) if tab not in (None, *WITHOUT_RANGE) else Question(name)
    is_asked = question != Question(name)
    shown = ask(request.project, question).blocks if is_asked else blocks
    occurring = facet_values(request.project, "view", name)
    traces_url = page_url(request.project, "traces", point=name, **form.range_query())
    items_url = page_url(request.project, "items", name=name, **form.choices_query())
    context = {
        "name": name,
        "point": blocks,
        "document": document,
        "read": read_sentence([blocks]),
        "missing_judge": missing_judge(blocks),
        "topics": topics,
        "topic": topic,
        "form": form,
        "takes_range": topic and tab not in WITHOUT_RANGE,
        "question": question,
        "is_asked": is_asked,
        "is_computing": shown is None,
        "sections": _sections(request, topic, shown),
        "unknown": unknown_names(blocks["models"]) if tab == "models" else [],
        "needs_labels": tab == "panel" and blocks["panel"]["labels_needed"]["more"],
        "combine": combine_question(blocks["panel"]) if tab == "panel" and not is_asked else None,
        "has_roles": tab == "coverage" and request.project.roles.filter(point=name).exists(),
        "queue": ITEMS,
        "views": [
            (query, "The judge was wrong" if view == ALL_WRONG and is_alone(blocks["panel"]) else VIEWS[view])
            for view, query in VIEWS_BY_TAB.get(tab or "", {}).items()
            if view in occurring
        ],
        "traces_url": traces_url,
        "behind_url": items_url if tab == "panel" else traces_url,
    }
    return render(request, "point/point.html", context)
