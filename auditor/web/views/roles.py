"""The steps seen in spans: their roles, how their outputs are read, and mending either."""

from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Case, Q, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from auditor.audits.step_outputs import Call, OutputReader, StepCalls, TooSlowError
from auditor.core.answers import Answer, Support
from auditor.core.events import JUDGE, ROLES
from auditor.readers.config.writing import answer_config
from auditor.readers.otlp.parts import describe_answer
from auditor.store.changes import Topic, note_change
from auditor.store.models import ComponentRole
from auditor.store.roles import correct_answer, correct_role
from auditor.web.access import ProjectRequest, project_page
from auditor.web.answer_forms import AnswerForm
from auditor.web.links import page_url

PAGE = 20
# The traces read for each step, and the outputs shown of them.
LIST_TRACES, LIST_OUTPUTS = 8, 3
STEP_TRACES, STEP_OUTPUTS = 100, 8

SOURCES = {
    "attribute": "The span's auditor.role",
    "corrected": "Corrected here",
    "configuration": "The configuration",
    "span kind": "The span's kind",
    "evaluation": "It gives evaluations",
    "inferred": "Inferred from what the application did next",
    "framework": "A validator in code, as its framework reports",
    "output": "Named like a judge, but its output is no verdict",
    "name": "Guessed from its name",
    "default": "Guessed: nothing says otherwise",
}
GUESSES = ("output", "name", "default")
TOO_SLOW = "That takes too long on the stored outputs. Try a simpler pattern."


@dataclass
class StepRow:
    """A row of the page. A correction shows at once, although the past takes a moment to follow."""

    row: ComponentRole
    role: str
    source: str
    # picked, declared or inferred. Without one, plain words decide.
    origin: str | None
    answers: tuple[Answer, ...]
    support: Support | None
    calls: StepCalls

    @property
    def source_text(self) -> str:
        return SOURCES.get(self.source, self.source)

    @property
    def is_guess(self) -> bool:
        return self.source in GUESSES

    @property
    def is_settled(self) -> bool:
        """The application itself gives the role, so no correction would change it."""
        return self.row.source in ("attribute", "framework")

    @property
    def takes_answer(self) -> bool:
        return not self.is_settled or (self.source, self.role) == ("attribute", JUDGE)

    @property
    def sentences(self) -> list[str]:
        return [describe_answer(answer) for answer in self.answers]

    @property
    def samples(self) -> list[Call]:
        return self.calls.varied(LIST_OUTPUTS if self.role == JUDGE else 1)


def _step(reader: OutputReader, row: ComponentRole, calls: StepCalls) -> StepRow:
    key = row.point, row.component
    role, source = row.role, row.source
    if source != "attribute" and (row.corrected or row.corrected_answer):
        role, source = row.corrected or JUDGE, "corrected"
    declared, reading = reader.config.point(row.point).components.get(row.component), reader.readings.get(key)
    if role == JUDGE and key in reader.answers:
        return StepRow(row, role, source, "picked", (reader.answers[key],), None, calls)
    if role == JUDGE and declared and declared.answer:
        return StepRow(row, role, source, "declared", (declared.answer,), None, calls)
    if role == JUDGE and reading and reading.answers and reading.support:
        return StepRow(row, role, source, "inferred", reading.answers, reading.support, calls)
    return StepRow(row, role, source, None, (), None, calls)


def _address(request: ProjectRequest, row: ComponentRole) -> str:
    return page_url(request.project, "step", point=row.point, component=row.component)


@project_page()
def roles(request: ProjectRequest) -> HttpResponse:
    role = request.POST.get("role")
    if role in (*ROLES, ""):
        return _set_role(request, role or "")
    found, point = request.project.roles.all(), request.GET.get("point")
    is_judge = Q(corrected=JUDGE) | Q(corrected="", role=JUDGE)
    found = (found.filter(point=point) if point else found).order_by(
        "point", Case(When(is_judge, then=0), default=1), "component"
    )
    listed = Paginator(found, PAGE).get_page(request.GET.get("page"))
    reader = OutputReader(request.project)
    steps = [_step(reader, row, reader.calls(row, LIST_TRACES)) for row in listed]
    points = request.project.roles.order_by("point").values_list("point", flat=True).distinct()[:500]
    context = {"steps": steps, "listed": listed, "point": point, "points": points, "roles": ROLES}
    return render(request, "connect/roles.html", context)


def _set_role(request: ProjectRequest, role: str) -> HttpResponse:
    row = get_object_or_404(request.project.roles, key=request.POST.get("key", "").replace("\0", ""))
    where = f"{row} at {row.point}"
    summary = f"Set the role of {where} to {role}." if role else f"Took back the corrected role of {where}."
    with transaction.atomic():
        correct_role(row, role)
        if role != row.corrected:
            _note(request, summary)
    messages.success(request, f"The past traces of {row} are being read again.")
    if request.POST.get("from") == "step":
        return redirect(_address(request, row))
    place = {name: request.GET[name] for name in ("point", "page") if name in request.GET}
    return redirect(page_url(request.project, "roles", **place))


def _note(request: ProjectRequest, summary: str) -> None:
    note_change(request.project.id, Topic.CONFIGURATION, str(request.user), summary)


def _named(request: ProjectRequest) -> ComponentRole:
    names = {name: request.GET.get(name, "") for name in ("point", "component")}
    return get_object_or_404(request.project.roles, **names)


def _effect(row: ComponentRole, calls: StepCalls, answer: Answer | None) -> dict[str, Any]:
    return {
        "calls": calls,
        "samples": calls.varied(STEP_OUTPUTS),
        "sentence": answer and describe_answer(answer),
        "configuration": answer and answer_config(row.point, row.component, answer),
    }


def _try(request: ProjectRequest, row: ComponentRole) -> tuple[Answer | None, dict[str, Any]]:
    """The answer in the form, if it can be used, and what it would do."""
    checked = AnswerForm(request.POST, StepCalls())
    answer, problems = checked.answer(), checked.problems()
    try:
        calls = OutputReader(request.project).calls(row, STEP_TRACES, answer)
    except TooSlowError:
        answer, problems, calls = None, [TOO_SLOW], OutputReader(request.project).calls(row, STEP_TRACES)
    context = {"form": AnswerForm(request.POST, calls), "problems": problems, "trying": answer is not None}
    return answer, context | _effect(row, calls, answer)


@project_page()
def step(request: ProjectRequest) -> HttpResponse:
    row, reader = _named(request), OutputReader(request.project)
    if "undo" in request.POST:
        return _set_answer(request, row, None)
    shown = _step(reader, row, StepCalls())
    if request.method == "POST":
        answer, context = _try(request, row)
        if answer:
            return _set_answer(request, row, answer)
        context["refused"] = True
    else:
        # A refresh replaces only the summary, which needs no trace.
        calls = StepCalls() if request.headers.get("HX-Trigger") == "live" else reader.calls(row, STEP_TRACES)
        current = next(iter(shown.answers), None)
        context = {"form": AnswerForm(None, calls, current), **_effect(row, calls, current)}
    context |= {
        "step": shown,
        "row": row,
        "roles": ROLES,
        "may_mend": request.may_edit and shown.takes_answer,
    }
    return render(request, "connect/step.html", context)


@project_page()
@require_POST
def preview_answer(request: ProjectRequest) -> HttpResponse:
    row = _named(request)
    return render(request, "connect/answer.html", {"row": row, "may_mend": True, **_try(request, row)[1]})


def _set_answer(request: ProjectRequest, row: ComponentRole, answer: Answer | None) -> HttpResponse:
    where = f"{row} at {row.point}"
    with transaction.atomic():
        correct_answer(row, answer)
        if answer and row.corrected not in ("", JUDGE):
            correct_role(row, "")
        if answer:
            _note(request, f"Set {where} to be a judge that {describe_answer(answer)}.")
        elif row.corrected_answer:
            _note(request, f"Took back the answer picked for {where}.")
    messages.success(request, f"The past traces of {row} are being read again.")
    return redirect(_address(request, row))
