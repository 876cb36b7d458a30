"""The role of each component seen in spans, where it came from, and what a person corrected it to."""

import hashlib
from collections.abc import Iterable

from django.db import transaction

from auditor.core.events import canonical_json
from auditor.core.spans import SeenRole
from auditor.store.models import ComponentRole, Project
from auditor.store.spans import derive_everything_later


def corrected_roles(project: Project) -> dict[tuple[str, str], str]:
    return {(one.point, one.component): one.corrected for one in project.roles.exclude(corrected="")}


def note_roles(project: Project, seen: Iterable[SeenRole]) -> None:
    rows = {
        hashlib.sha256(canonical_json([one.point, one.component])).hexdigest()[:32]: one._asdict()
        for one in sorted(seen, key=lambda one: (one.source != "default", one))
    }
    ComponentRole.objects.bulk_create(
        [ComponentRole(project=project, key=key, **fields) for key, fields in rows.items()],
        update_conflicts=True,
        unique_fields=["project", "key"],
        update_fields=["role", "source"],
    )


@transaction.atomic
def correct_role(component: ComponentRole, role: str) -> None:
    """An empty role takes the correction back. Either way the past is derived again."""
    ComponentRole.objects.filter(id=component.id).update(corrected=role)
    derive_everything_later(component.project_id)
