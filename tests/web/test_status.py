"""The status page and the metrics."""

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.module_loading import import_string
from prometheus_client.parser import text_string_to_metric_families

from auditor.store import heartbeats
from auditor.store.credentials import create_key, owner
from auditor.store.freshness import freshness
from auditor.store.jobs import JOBS, Job, Kind, claim, enqueue
from auditor.store.models import Membership
from auditor.store.projects import create_project
from auditor.tasks import jobs as tasks
from tests.support.inputs import shared_pair
from tests.support.stored import send

TOKEN = "a-token-of-twenty-characters"


def beat(*roles):
    for role in roles or ("scheduler", "quick", "slow", "alerts"):
        heartbeats.beat(role, timezone.now())


def scrape(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {
        (one.name, *sorted(one.labels.values())): one.value for family in families for one in family.samples
    }


def bearing(token):
    return Client(headers={"Authorization": f"Bearer {token}"})


@pytest.fixture
def viewer(project, member):
    return member(project, Membership.Role.VIEWER)


def test_every_kind_of_job_has_a_handler_that_can_be_imported():
    assert set(tasks.HANDLERS) == set(Kind)
    assert all(callable(import_string(f"auditor.{job.handler}")) for job in JOBS.values())


def test_metrics_give_lag_findings_and_events_without_reading_the_events(project, api, travel):
    send(project, shared_pair())
    enqueue(Job(project.id, Kind.ANALYSIS, point) for point in "aabc")
    travel(seconds=100)
    claim(Job(project.id, Kind.ANALYSIS, "b"))
    claim(Job(project.id, Kind.ANALYSIS, "c")).fail("ValueError")
    beat("slow")
    with CaptureQueriesContext(connection) as queries:
        gauges = scrape(api)
    assert [
        gauges[f"auditor_jobs_{state}", "acme", "slow"] for state in ("waiting", "running", "failing")
    ] == [1, 1, 1]
    assert 100 <= gauges["auditor_queue_lag_seconds", "acme", "slow"] < 110
    assert gauges["auditor_queue_lag_seconds", "acme", "quick"] == 0
    assert (gauges["auditor_processes", "slow"], gauges["auditor_processes", "quick"]) == (1, 0)
    assert gauges["auditor_findings", "acme", "high", "open"] == 1
    assert gauges["auditor_analysed_events", "acme"] == 2
    assert not [one for one in queries if "store_event" in one["sql"] or "store_span" in one["sql"]]


def test_each_reader_of_metrics_sees_only_their_own_projects(project, api, viewer, settings):
    create_project("other")
    assert [client.get("/metrics").status_code for client in (Client(), bearing(""), bearing(TOKEN))] == [
        401
    ] * 3
    assert bearing(create_key(project, scope="ingest")).get("/metrics").status_code == 403
    settings.METRICS_TOKEN = TOKEN
    seen = [
        {key[1] for key in scrape(client) if key[0] == "auditor_analysed_events"}
        for client in (api, viewer, bearing(TOKEN))
    ]
    assert seen == [{"acme"}, {"acme"}, {"acme", "other"}]


def test_the_page_says_what_is_wrong(project, viewer, travel):
    def page():
        return viewer.get("/p/acme/status/").text

    beat()
    assert "Everything is running" in page()
    enqueue([job := Job(project.id, Kind.ANALYSIS, "forge")])
    travel(seconds=40)
    beat("scheduler", "quick", "alerts")
    assert "The slow worker is not running." in page()
    beat()
    assert "piling up for the slow worker" in page()
    claim(job).fail("MemoryError")
    assert all(words in page() for words in ("1 job failed", "Analysis of forge", "MemoryError"))


def test_a_job_that_keeps_killing_its_worker_counts_as_failing(project, viewer, travel):
    enqueue([job := Job(project.id, Kind.ANALYSIS, "forge")])
    shown = []
    for _ in range(2):
        claim(job)
        travel(seconds=13)
        shown.append("Its worker died" in viewer.get("/p/acme/status/").text)
    assert shown == [False, True]


def test_only_the_servers_administrator_sees_hosts_and_other_projects_jobs(project, viewer, client):
    beat()
    enqueue([job := Job(create_project("other").id, Kind.ANALYSIS, "secret-point")])
    claim(job).fail("ValueError")
    client.force_login(owner())
    for reader, sees in (viewer, False), (client, True):
        page = reader.get("/p/acme/status/").text
        assert ("secret-point" in page, "Process " in page.replace("Processes", "")) == (sees, sees)


def test_a_busy_queue_does_not_hide_that_another_has_no_worker(project, viewer, travel):
    enqueue([Job(project.id, Kind.ANALYSIS, "forge"), lineup := Job(project.id, Kind.LINEUP, "forge")])
    travel(seconds=40)
    claim(lineup)
    assert '<a href="/p/acme/status/">See what is not running' in viewer.get("/p/acme/").text
    beat("slow")
    assert freshness(project).state == "analysing"
