import pytest
from django.test import Client

from auditor.store.ingest import ingest
from auditor.store.jobs import Job, Kind
from auditor.store.models import Membership
from auditor.store.results import now
from auditor.tasks import jobs as tasks
from tests.support.inputs import records, shared_pair


@pytest.fixture
def waiting(project, member):
    ingest(project, records(shared_pair(), now()))
    return member(project)


def test_data_that_is_not_analysed_yet_is_neither_empty_nor_clean(waiting):
    page = waiting.get("/p/acme/").text
    assert "Your data has arrived" in page
    assert "Analysing…" in page


def test_a_page_says_when_no_worker_takes_the_work(waiting, travel):
    travel(minutes=1)
    assert "no worker is taking it" in waiting.get("/p/acme/").text


def test_a_page_names_the_job_that_failed(project, waiting, monkeypatch, travel):
    travel(seconds=20)
    monkeypatch.setitem(tasks.HANDLERS, Kind.ANALYSIS, lambda *_: 1 / 0)
    tasks.run_job(*Job(project.id, Kind.ANALYSIS, "forge"))
    assert "The analysis job for forge failed" in waiting.get("/p/acme/").text


def test_every_error_has_a_page_with_a_way_out(project, member, monkeypatch):
    viewer = member(project, Membership.Role.VIEWER)
    viewer.raise_request_exception = False
    monkeypatch.setattr("auditor.web.views.overview.result_document", lambda _: 1 / 0)
    for response, status, words in (
        (viewer.get("/p/acme/traces/?" + "a=1&" * 200_000), 400, "This request cannot be read"),
        (viewer.get("/p/acme/settings/"), 403, "This needs the admin role"),
        (Client(enforce_csrf_checks=True).post("/sign-in/"), 403, "This form has expired"),
        (viewer.get("/p/acme/point/?name=absent"), 404, "Nothing here"),
        (viewer.get("/p/acme/"), 500, "Something broke"),
    ):
        assert response.status_code == status
        assert words in response.text
        assert "Go to the start" in response.text
