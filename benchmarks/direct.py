"""The database alone, with the server's settings and statements. Run as a process of its own.

Usage: python -m benchmarks.direct insert EVENTS | read PROJECT. It prints the seconds taken.
"""

import io
import os
import sys
import time

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "auditor.settings"
django.setup()

from django.db import connection, transaction  # noqa: E402

from auditor.management.base import existing_project, project_for_writing  # noqa: E402
from auditor.readers.ids import fresh_ids  # noqa: E402
from auditor.readers.jsonl import read_json_events  # noqa: E402
from auditor.readers.parsing import parse_rows  # noqa: E402
from auditor.store.bulk import insert_new  # noqa: E402
from auditor.store.codec import COLUMNS, to_columns  # noqa: E402
from auditor.store.results import now  # noqa: E402
from benchmarks import workload  # noqa: E402


def insert(count: str) -> float:
    """Rows that are already parsed and encoded, in a transaction for each request's worth."""
    project = project_for_writing("direct")
    batches = [
        [
            to_columns(record.event)
            for record in parse_rows(read_json_events(io.BytesIO(body)), new_id=fresh_ids(), received=now())
        ]
        for body in workload.bodies(workload.events(), int(count))
    ]
    start = time.perf_counter()
    for rows in batches:
        with transaction.atomic():
            insert_new("store_event", {"project_id": project.id}, COLUMNS, rows)
    return time.perf_counter() - start


def read(name: str) -> float:
    """Every column of a project's events, as tuples that are not decoded or kept. In CPU time."""
    project, start = existing_project(name), time.process_time()
    with connection.chunked_cursor() as cursor:
        cursor.execute("SELECT * FROM store_event WHERE project_id = %s", [project.id])
        while cursor.fetchmany(10_000):
            pass
    return time.process_time() - start


if __name__ == "__main__":
    print({"insert": insert, "read": read}[sys.argv[1]](sys.argv[2]))
