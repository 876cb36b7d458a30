"""Stores input and runs its jobs in this process, for tests of one layer. Journeys use real workers."""

from contextlib import contextmanager
from textwrap import dedent

import pytest
from django.db import connection
from django.utils import timezone
from msgspec.structs import replace

from auditor.readers.records import AcceptedSpan, ConfigFile
from auditor.store.configs import store_config
from auditor.store.ingest import ingest
from auditor.store.jobs import DERIVING, Job, Kind, claim
from auditor.store.models import Pending, Project
from auditor.store.queues import LINES
from auditor.store.results import now, result_document
from auditor.store.turns import ready_jobs
from auditor.tasks.jobs import HANDLERS
from tests.support.inputs import records


def run_jobs(most=200, kinds=tuple(Kind)):
    for _ in range(most):
        due = Pending.objects.filter(due_at__lte=timezone.now(), kind__in=kinds).order_by("id").first()
        if due is None:
            return
        HANDLERS[due.kind](
            Project.objects.get(id=due.project_id), claim(Job(due.project_id, due.kind, due.subject))
        )
    raise AssertionError("the jobs keep causing more jobs")


@contextmanager
def query_plans(*tables):
    """SQLite's plan for each query that reads one of the tables. It does not depend on their size."""
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL chooses an index by its statistics")
    plans = []

    def explaining(execute, sql, params, many, context):
        if any(f'FROM "{table}"' in sql for table in tables):
            plans.append(str(execute(f"EXPLAIN QUERY PLAN {sql}", params, many, context).fetchall()))
        return execute(sql, params, many, context)

    with connection.execute_wrapper(explaining):
        yield plans
    assert plans


def ready():
    return [job for line in LINES for job in ready_jobs(line, 1000)]


def run_derivations():
    run_jobs(kinds=DERIVING)


def store_spans(project, spans, origin=None):
    ingest(project, [AcceptedSpan(1, replace(span, received=now())) for span in spans], origin)


def send(project, events):
    receipt = ingest(project, records(events, now()))
    assert not receipt.rejected
    run_jobs()
    return result_document(project)


def configure(project, text, name="auditor.yaml"):
    store_config(project, [ConfigFile(name, dedent(text))], "test")
    run_jobs()
    return result_document(project)
