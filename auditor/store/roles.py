"""The role of each component seen in spans, where it came from, and what a person corrected it to."""

import hashlib
from collections.abc import Collection, Mapping
from itertools import islice

import msgspec
from django.db import transaction

from auditor.core.answers import Answer, Reading
from auditor.core.events import canonical_json
from auditor.store.bulk import batches
from auditor.store.models import ComponentRole, Project, StoredSample
from auditor.store.samples import bodies_of_traces, rows_of_point
from auditor.store.spans import derive_everything_later


def corrected_roles(project: Project) -> dict[tuple[str, str], str]:
    return {(one.point, one.component): one.corrected for one in project.roles.exclude(corrected="")}


def corrected_answers(project: Project) -> dict[tuple[str, str], Answer]:
    rows = project.roles.exclude(corrected_answer="").values_list("point", "component", "corrected_answer")
    return {(point, component): msgspec.json.decode(text, type=Answer) for point, component, text in rows}


def stored_readings(project: Project) -> dict[tuple[str, str], Reading]:
    rows = project.roles.exclude(reading="").values_list("point", "component", "reading")
    return {(point, component): msgspec.json.decode(text, type=Reading) for point, component, text in rows}


def point_readings(project: Project, point: str) -> dict[str, Reading]:
    rows = project.roles.filter(point=point).exclude(reading="").values_list("component", "reading")
    return {component: msgspec.json.decode(text, type=Reading) for component, text in rows}


def save_steps(
    project: Project, point: str, roles: Mapping[str, tuple[str, str]], readings: Mapping[str, Reading]
) -> None:
    """These are now the point's steps, each with its role and source. One that a person corrected stays too."""
    texts = {step: msgspec.json.encode(one).decode() for step, one in readings.items() if one != Reading()}
    wanted = {step: (*seen, texts.get(step, "")) for step, seen in roles.items()}
    rows = project.roles.filter(point=point)
    stored = {row[0]: row[1:] for row in rows.values_list("component", "role", "source", "reading")}
    for steps in batches(stored.keys() - wanted.keys()):
        rows.filter(component__in=steps, corrected="", corrected_answer="").delete()
    ComponentRole.objects.bulk_create(
        [
            ComponentRole(
                project=project,
                key=hashlib.sha256(canonical_json([point, step])).hexdigest()[:32],
                point=point,
                component=step,
                role=role,
                source=source,
                reading=reading,
            )
            for step, (role, source, reading) in wanted.items()
            if stored.get(step) != (role, source, reading)
        ],
        update_conflicts=True,
        unique_fields=["project", "key"],
        update_fields=["role", "source", "reading"],
    )


def forget_steps(project: Project, trace_ids: Collection[str]) -> None:
    """Those that only these traces show, with their corrections. Call it before the samples go."""
    for point in bodies_of_traces(project.id, trace_ids):
        going, staying = set[str](), set[str]()
        for row in rows_of_point(project.id, point):
            (going if row.trace in trace_ids else staying).update(row.steps)
        for steps in batches(going - staying):
            project.roles.filter(point=point, component__in=steps).delete()


def sampled_traces(project: Project, point: str, component: str, most: int) -> list[str]:
    """The latest traces in which a step ran, the latest first."""
    rows = StoredSample.objects.filter(project=project, point=point).order_by("-at", "-trace")
    ran = (
        trace_id
        for trace_id, steps in rows.values_list("trace", "steps")
        if component in msgspec.json.decode(steps)
    )
    return list(islice(ran, most))


@transaction.atomic
def correct_role(component: ComponentRole, role: str) -> None:
    """An empty role takes the correction back. Either way the past is derived again."""
    ComponentRole.objects.filter(id=component.id).update(corrected=role)
    derive_everything_later(component.project_id)


@transaction.atomic
def correct_answer(component: ComponentRole, answer: Answer | None) -> None:
    """None takes the correction back. Either way the past is derived again."""
    text = "" if answer is None else msgspec.json.encode(answer).decode()
    ComponentRole.objects.filter(id=component.id).update(corrected_answer=text)
    derive_everything_later(component.project_id)
