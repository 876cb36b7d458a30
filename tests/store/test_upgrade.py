"""Stores that the first release wrote, row by row in its own tables, are migrated and analysed again."""

import json

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from auditor.store import segments
from auditor.store.events import count_events
from auditor.store.freshness import freshness
from auditor.store.models import KnownPoint, Project, StoredEvent, StoredSegment, Trace
from auditor.store.results import result_document
from tests.shared_data import SAMPLES
from tests.store.test_labels import BY_DRAFT, stored_truths
from tests.support.stored import run_jobs

pytestmark = pytest.mark.django_db(transaction=True)


def upgraded(sample):
    old = MigrationExecutor(connection).migrate([("store", "0001_initial")]).apps
    project = old.get_model("store", "Project").objects.create(slug="old", name="old")
    for table, rows in json.loads((SAMPLES / "stores" / sample).read_text()).items():
        for row in rows:
            digest = {"digest": bytes.fromhex(row["digest"])} if table == "StoredEvent" else {}
            old.get_model("store", table).objects.create(project=project, **row | digest)
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    return Project.objects.get()


def test_an_upgrade_derives_the_past_again_and_keeps_its_labels(db):
    """The sample has two traces, an echo and a label of each call."""
    project = upgraded("first-release.json")
    assert not StoredEvent.objects.filter(kind="repair").exists()
    assert list(KnownPoint.objects.values_list("point", flat=True)) == ["bot"]
    run_jobs()
    point = result_document(project)["points"]["bot"]
    assert [point["coverage"][name] for name in ("calls", "passed", "failed")] == [10, 2, 3]
    assert (point["repair"]["loops"], stored_truths(project)) == (2, BY_DRAFT)
    assert set(project.roles.values_list("component", flat=True)) == {"writer", "judge"}


def test_results_open_at_once_and_gain_their_coverage_and_columns_in_the_background(db, member, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_EVENTS", 2)
    project = upgraded("first-release-analysed.json")

    def kept():
        findings = project.findings.values_list("key", "state", "opened_at", "exposure").order_by("key")
        return count_events(project.id), list(findings), sorted(Trace.objects.values_list("point", "name"))

    before, browser = kept(), member(project)
    assert (before[0], len(before[2]), freshness(project).state) == (6, 4, "analysing")
    assert not any("coverage" in point for point in result_document(project)["points"].values())
    assert all(browser.get(f"/p/old/{page}").status_code == 200 for page in ("", "findings/", "traces/"))

    run_jobs()
    points = result_document(project)["points"]
    assert {name: point["coverage"]["verdicts"] for name, point in points.items()} == {"desk": 3, "forge": 1}
    assert set(StoredSegment.objects.values_list("point", flat=True)) == {"desk", "forge"}
    assert (kept(), points["desk"]["panel"]["labelled"], freshness(project).state) == (before, 1, "fresh")


def test_a_mark_of_invalidity_keeps_its_experiment_and_lets_go_of_the_namesake(db, member):
    """The first release marked `e (lab)` as replaced by itself, and waived the finding of `e` at forge too."""
    project = upgraded("first-release-invalid.json")
    browser = member(project)
    assert "Marked invalid by ada" in browser.get("/p/old/experiments/?name=e (lab)").text
    run_jobs()
    document = result_document(project)
    assert {key: one.get("invalid") for key, one in document["experiments"].items()} == {
        "e": None,
        "e (lab)": {"reason": "The flag was never read.", "replaced_by": None, "author": "ada"},
    }
    assert {one["point"]: one["waived"] for one in document["findings"]} == {"forge": False, "lab": True}
    browser.post("/p/old/experiments/?name=e (lab)", {"reinstate": ""})
    assert not any(one["waived"] for one in result_document(project)["findings"])
