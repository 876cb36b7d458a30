"""A walk over events reads its own rows, whatever else the table holds and however old its statistics are."""

from contextlib import contextmanager

import pytest
from django.db import connection, transaction

from auditor.core.events import End
from auditor.store import segments
from auditor.store.bulk import Bytes, insert_new
from auditor.store.codec import COLUMNS, to_columns
from auditor.store.events import newest_row
from auditor.store.models import StoredEvent
from auditor.store.search import indexing
from tests.support.stored import query_plans

EVENTS = 6000
READ = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'store_event'"


def store(project_id, point, count=EVENTS, text=None):
    events = [End(id=f"{point}{n}", point=point, trace=f"t{n}", received=1, text=text) for n in range(count)]
    with transaction.atomic():
        insert_new("store_event", {"project_id": project_id}, COLUMNS, list(map(to_columns, events)))


@pytest.fixture
def cursor(db):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite keeps no statistics")
    with connection.cursor() as cursor:
        # The dead rows of earlier tests would change the plans.
        cursor.execute("TRUNCATE store_event")
        yield cursor


@contextmanager
def reading_at_most(cursor, most):
    [before] = cursor.execute(READ).fetchone()
    yield
    assert 0 < cursor.execute(READ).fetchone()[0] - before <= most


def test_a_new_project_is_not_read_again_for_each_segment(project, cursor, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_EVENTS", 200)
    store(project.id + 1, "older")
    cursor.execute("ANALYZE store_event")
    store(project.id, "new")
    with reading_at_most(cursor, 3 * EVENTS):
        assert len(segments.point_columns(project.id, "new")["at"]) == EVENTS


def test_a_quiet_point_is_read_without_what_came_after_it(project, cursor, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_EVENTS", 200)
    store(project.id, "quiet", EVENTS + 10)
    store(project.id, "busy")
    cursor.execute("ANALYZE store_event")
    segments.point_columns(project.id, "quiet")
    # Checking the segments reads each of their rows once.
    with reading_at_most(cursor, EVENTS + 100):
        assert len(segments.point_columns(project.id, "quiet")["at"]) == EVENTS + 10


def test_rows_that_came_since_the_statistics_are_not_sorted_for_each_page(project, cursor, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_EVENTS", 200)
    store(project.id, "p", 1000)
    store(project.id, "q", 1000)
    cursor.execute("ANALYZE store_event")
    store(project.id, "p", 2 * EVENTS)
    with reading_at_most(cursor, 5 * EVENTS):
        assert len(segments.point_columns(project.id, "p")["at"]) == 2 * EVENTS


def test_a_step_of_indexing_does_not_sort_all_that_waits(project, cursor):
    store(project.id, "p")
    cursor.execute("ANALYZE store_event")
    everything = [(0, newest_row(project.id, "p"))]
    with reading_at_most(cursor, 2 * indexing.STEP_EVENTS):
        assert len(indexing._next_step(project.id, everything)[0]) == indexing.STEP_EVENTS


def test_statistics_are_renewed_however_large_the_tables_are(cursor):
    cursor.execute("SELECT relname FROM pg_class WHERE 'autovacuum_analyze_scale_factor=0' = ANY(reloptions)")
    assert {name for (name,) in cursor} == {"store_event", "store_span", "store_trace", "store_search"}


def test_a_points_newest_row_is_found_without_sorting(project):
    for owner, point in (project.id, "p"), (project.id + 1, "p"), (project.id, "q"):
        store(owner, point, 3)
    assert newest_row(project.id, "p") == StoredEvent.objects.get(project=project, event_id="p2").id
    assert newest_row(project.id, "unknown") == 0
    with query_plans("store_event") as plans:
        newest_row(project.id, "p")
    assert "events_of_point" in plans[0]
    assert "B-TREE" not in plans[0]


def test_both_databases_measure_text_in_bytes(project):
    store(project.id, "p", 1, text="é😀" * 5000)
    assert StoredEvent.objects.values_list(Bytes("text"), Bytes("attrs")).get() == (30_000, None)
