"""Deletes a project: it is closed at once, and a job removes its data a little at a time."""

import logging
import secrets
import time
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import CASCADE, ForeignObjectRel, Model, QuerySet
from django.utils import timezone

from auditor.store.bulk import PARAMETERS
from auditor.store.jobs import Claim, Job, Kind, enqueue, set_timer
from auditor.store.models import ImportChunk, Lease, Pending, Project, ReportFile, StoredSegment
from auditor.store.search.upkeep import compact_later

logger = logging.getLogger(__name__)

# The only jobs that run for a deleted project. The second takes its words out of SQLite's index.
CLEARING_UP = (Kind.DELETION, Kind.SEARCH_INDEX)
# After so long the job gives its worker back.
TURN_S = 1.0
# A job that was running may still write, so passes go on until one finds nothing.
LOOK_AGAIN = timedelta(minutes=1)
# A step is one transaction, and a row of these tables can hold megabytes.
_STEP_ROWS: dict[type[Model], int] = {ReportFile: 5, ImportChunk: 5, StoredSegment: 20}


@transaction.atomic
def delete_project(project: Project, author: str) -> None:
    """From here on no page or key opens it, no job of it saves a result, and its name is free."""
    logger.warning("%s deleted the project %r.", author, project.name)
    nameless = f"deleted-{secrets.token_hex(8)}"
    Project.objects.filter(id=project.id).update(
        is_deleted=True, name=nameless, slug=nameless, former_names=[]
    )
    for rows in project.keys, project.memberships, Lease.objects, Pending.objects:
        rows.filter(project=project).delete()
    enqueue([Job(project.id, Kind.DELETION)])


def give_way(taken: Claim) -> None:
    """In place of any other job: something was on its way while the project was deleted."""
    with taken.finishing():
        enqueue([Job(taken.job.project_id, Kind.DELETION)])


def delete_data(project: Project, taken: Claim) -> None:
    deadline, found_any = time.monotonic() + TURN_S, False
    for rows in _rows_of(project):
        while _delete_some(rows):
            found_any = True
            if time.monotonic() >= deadline:
                with taken.finishing():
                    enqueue([taken.job], {taken.job: "unfinished"})
                return
    with taken.finishing():
        if found_any or taken.payloads:
            compact_later(project.id)
            set_timer(taken.job, timezone.now() + LOOK_AGAIN)
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _rows_of(project: Project) -> Iterator[QuerySet[Any]]:
    for table, path in _dependants(Project, "id"):
        rows = table._default_manager.filter(**{path: project.id}).order_by()
        yield rows.exclude(kind__in=CLEARING_UP) if table in (Lease, Pending) else rows


def _dependants(table: type[Model], path: str) -> Iterator[tuple[type[Model], str]]:
    """Each with its way to the project, and after its own dependants. A new table is found by itself."""
    for relation in table._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and relation.on_delete is CASCADE:
            dependant, way = relation.field.model, f"{relation.field.name}__{path}"
            yield from _dependants(dependant, way)
            yield dependant, way


def _delete_some(rows: QuerySet[Any]) -> bool:
    ids = list(rows.values_list("pk", flat=True)[: _STEP_ROWS.get(rows.model, PARAMETERS)])
    if not ids:
        return False
    is_sqlite = connection.vendor == "sqlite"
    if is_sqlite:
        connection.cursor().execute("PRAGMA secure_delete = ON")
    rows.model._default_manager.filter(pk__in=ids).delete()
    if is_sqlite:
        # A writer that waits for SQLite only looks now and then.
        time.sleep(0.02)
    return True
