"""Renaming and deleting a project."""

import pytest
from django.apps import apps
from django.test import Client

from auditor.management.base import project_for_writing
from auditor.readers.records import ConfigFile
from auditor.store import deletion
from auditor.store.configs import store_config
from auditor.store.credentials import owner
from auditor.store.ingest import ingest
from auditor.store.jobs import Job, Kind, LeaseLostError, claim
from auditor.store.models import Project, SignInLink, StoredEvent
from auditor.store.projects import create_project
from auditor.store.results import now
from tests.support.inputs import records, shared_pair
from tests.support.routes import furnish
from tests.support.stored import run_jobs, send


def rows():
    tables = set(apps.get_app_config("store").get_models()) - {Project, SignInLink}
    return {table.__name__: list(table.objects.order_by("pk").values_list("pk")) for table in tables}


def test_a_renamed_project_keeps_its_keys_addresses_and_commands(project, member, api):
    admin = member(project)
    for name in "Acme EU", "Checkout":
        admin.post("/p/acme/settings/rename/", {"name": name})
    assert "Checkout" in admin.get("/p/acme/").text
    assert api.get("/api/v1/audit").status_code == 200
    assert {project_for_writing(name) for name in ("acme", "Acme EU", "Checkout")} == {project}
    assert project.changes.latest("id").summary == "Renamed “Acme EU” to “Checkout”."


@pytest.mark.parametrize("name", ["Other One", "other-one", " ", "two\nlines"])
def test_a_name_that_is_taken_or_unusable_is_refused(project, member, name):
    create_project("Other One")
    assert "errorlist" in member(project).post("/p/acme/settings/rename/", {"name": name}).text
    assert Project.objects.get(id=project.id).name == "acme"


def test_deleting_needs_the_name_and_closes_the_project_at_once(project, member, api):
    admin = member(project)
    assert "Nothing was deleted" in admin.post("/p/acme/settings/delete/", {"name": "acne"}).text
    assert api.get("/api/v1/audit").status_code == 200
    assert "acme is deleted" in admin.post("/p/acme/settings/delete/", {"name": "acme"}, follow=True).text
    assert api.get("/api/v1/audit").status_code == 401
    project.refresh_from_db()
    (operator := Client()).force_login(owner())
    assert [operator.get(f"/p/{slug}/").status_code for slug in ("acme", project.slug)] == [404, 404]
    assert project.slug not in operator.get("/projects/").text + operator.get("/metrics").text
    assert create_project("acme").slug == "acme"


def test_deleting_removes_every_row_in_short_turns_and_nothing_of_another_project(db, monkeypatch, travel):
    send(create_project("other"), shared_pair())
    before = rows()
    furnish(project := create_project("acme"))
    project.imports.get().chunks.create(content=b"staged")
    deletion.delete_project(project, "test")
    monkeypatch.setattr(deletion, "TURN_S", 0)
    with pytest.raises(AssertionError, match="more jobs"):
        run_jobs(most=2)
    run_jobs()
    travel(minutes=2)
    run_jobs()
    assert rows() == before


def test_what_was_on_its_way_to_a_deleted_project_goes_too(project, travel):
    store_config(project, [ConfigFile("auditor.yaml", "models: {}")], "test")
    running = claim(Job(project.id, Kind.PROJECT))
    deletion.delete_project(project, "test")
    with pytest.raises(LeaseLostError), running.finishing():
        pass
    run_jobs()
    travel(minutes=2)
    run_jobs()
    ingest(project, records(shared_pair(), now()))
    run_jobs()
    assert (StoredEvent.objects.count(), project.findings.count()) == (0, 0)
