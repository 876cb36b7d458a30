from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from auditor.store.freshness import freshness
from auditor.store.jobs import Job, Kind, LeaseLostError, claim, enqueue, outstanding, set_timer
from auditor.tasks import jobs as tasks
from tests.support.stored import ready


@pytest.fixture
def job(project):
    job = Job(project.id, Kind.ANALYSIS, "forge")
    enqueue([job])
    return job


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


def test_an_analysis_waits_for_quiet_but_not_for_ever(job, travel):
    waited = 0
    while not ready():
        travel(seconds=0.25)
        enqueue([job])
        waited += 0.25
    assert 1 < waited <= 10


def test_an_analysis_waits_for_spans_to_become_events_but_not_for_ever(job, travel):
    enqueue([Job(job.project_id, Kind.DERIVE)])
    travel(seconds=2)
    assert job not in ready()
    travel(seconds=9)
    assert job in ready()


def test_work_that_arrives_during_a_run_stays_pending(job):
    running = claim(job)
    assert claim(job) is None
    enqueue([job])
    with running.finishing():
        pass
    assert outstanding(job.project_id).count() == 1


def test_a_dead_workers_job_is_taken_over_and_its_late_result_refused(job, travel):
    dead = claim(job)
    travel(seconds=13)
    with claim(job).finishing():
        pass
    with pytest.raises(LeaseLostError), dead.finishing():
        pass
    assert claim(job) is None


def test_a_timer_is_not_pending_until_it_is_due(project, travel):
    job = Job(project.id, Kind.LINEUP, "forge")
    for minutes in 5, 10:
        set_timer(job, timezone.now() + timedelta(minutes=minutes))
    travel(minutes=6)
    assert ready() == []
    travel(minutes=5)
    assert ready() == [job]


def test_a_failed_job_shows_and_is_tried_again(project, job, travel, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setitem(tasks.HANDLERS, Kind.ANALYSIS, lambda *_: 1 / 0)
        tasks.run_job(*job)
    assert (freshness(project).state, ready()) == ("failed", [])
    travel(seconds=3)
    assert ready() == [job]
    tasks.run_job(*job)
    assert freshness(project).state == "fresh"


def test_work_that_nobody_takes_reads_as_stalled(project, job, travel):
    assert freshness(project).state == "analysing"
    travel(minutes=1)
    assert freshness(project).state == "stalled"
