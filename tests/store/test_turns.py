"""Who goes next, how many messages that takes, and what becomes of a job that kills its workers."""

import pytest
from django.utils import timezone

from auditor.reports.stored.archive import request_report
from auditor.reports.stored.scope import Scope
from auditor.reports.stored.weekly import next_mail_at, send_now, set_recipients
from auditor.store import turns
from auditor.store.freshness import freshness
from auditor.store.ingest import ingest
from auditor.store.jobs import Job, Kind, claim, enqueue
from auditor.store.models import Pending, WeeklyMail
from auditor.store.projects import create_project
from auditor.store.queues import LARGE, QUICK, SLOW
from auditor.store.results import now
from auditor.store.turns import answer, lines_to_wake, ready_jobs
from auditor.tasks import jobs as tasks
from tests.support.inputs import records, shared_pair
from tests.support.stored import ready, send


@pytest.fixture(autouse=True)
def _no_broker(monkeypatch):
    monkeypatch.setattr(tasks, "sweep", lambda: None)
    monkeypatch.setattr(tasks, "_served", {})


@pytest.fixture
def crowd(project, travel):
    enqueue(Job(project.id, Kind.LINEUP, str(number)) for number in range(600))
    travel(seconds=1)


def test_any_number_of_jobs_takes_one_message_which_is_sent_again_when_lost(crowd, travel):
    first = lines_to_wake()
    assert (list(first), lines_to_wake()) == ([QUICK], {})
    travel(seconds=6)
    second = lines_to_wake()
    answer(QUICK, first[QUICK])
    assert lines_to_wake() == {}
    answer(QUICK, second[QUICK])
    assert list(lines_to_wake()) == [QUICK]


def test_a_message_that_waits_for_a_busy_worker_is_not_sent_again(project, crowd, travel):
    running = claim(Job(project.id, Kind.LINEUP, "0"))
    assert lines_to_wake()
    for _ in range(10):
        travel(seconds=3)
        running.renew()
        assert lines_to_wake() == {}
    travel(seconds=7)
    assert lines_to_wake()


def test_projects_take_turns(project, crowd, travel, monkeypatch):
    other, order = Job(create_project("other").id, Kind.LINEUP, "forge"), []
    enqueue([other])
    travel(seconds=1)

    def handle(_, taken):
        with taken.finishing():
            order.append(taken.job)

    monkeypatch.setitem(tasks.HANDLERS, Kind.LINEUP, handle)
    while other not in order:
        tasks.take_turn(QUICK, "")
    assert order.index(other) <= tasks.JOBS_A_SHARE


def test_a_large_point_is_left_to_the_second_process(project, travel, monkeypatch):
    monkeypatch.setattr(turns, "LARGE_EVENTS", 3)
    events = [*shared_pair(point="big"), *shared_pair(point="big", trace="r2"), *shared_pair(point="small")]
    ingest(project, records(events, now()))
    travel(seconds=1)
    while ready_jobs(SLOW, 1):
        tasks.take_turn(SLOW, "")
    analysed = project.results.filter(lane="analysis").values_list("point", flat=True)
    assert (list(analysed.all()), LARGE in lines_to_wake()) == (["small"], True)
    tasks.take_turn(LARGE, "")
    assert sorted(analysed.all()) == ["big", "small"]


def test_a_kind_of_a_newer_release_waits_and_harms_nothing(project, crowd):
    unknown = Job(project.id, "from the future")
    enqueue([unknown])
    tasks.run_job(*unknown)
    assert (list(lines_to_wake()), unknown in ready(), unknown.pending.count()) == ([QUICK], False, 1)


def kill_workers(job, travel, times=3):
    for _ in range(times):
        assert claim(job)
        travel(seconds=13)
    tasks.run_job(*job)


def test_a_job_is_stopped_by_its_third_death_until_someone_resumes_it(project, member, travel):
    client, job = member(project), Job(project.id, Kind.ANALYSIS, "forge")
    enqueue([job])
    kill_workers(job, travel, times=2)
    assert freshness(project).state == "fresh"
    enqueue([job])
    kill_workers(job, travel)
    travel(days=1)
    assert (ready(), claim(job), freshness(project).state) == ([], None, "failed")
    assert "is stopped, so its results are behind. Its worker died 3 times" in client.get("/p/acme/").text
    assert "Try again" in client.get("/p/acme/status/").text
    client.post("/p/acme/status/resume/")
    tasks.run_job(*job)
    assert freshness(project).state == "fresh"


def test_errors_are_not_deaths(project, travel):
    job = Job(project.id, Kind.ANALYSIS, "forge")
    enqueue([job])
    for _ in range(5):
        claim(job).fail("OSError")
        travel(minutes=6)
    assert claim(job).deaths == 0


def test_a_report_that_kills_its_workers_fails(project, travel):
    send(project, shared_pair())
    report = request_report(project, Scope(), "test")
    kill_workers(Job(project.id, Kind.REPORT, "1"), travel)
    report.refresh_from_db()
    assert (report.state, "died 3 times" in report.status) == ("failed", True)
    assert not Pending.objects.filter(kind=Kind.REPORT).exists()


def test_a_weekly_mail_that_kills_its_workers_waits_for_next_week(project, travel):
    set_recipients(project, ["team@example.com"])
    send_now(project)
    kill_workers(Job(project.id, Kind.WEEKLY), travel)
    assert "died 3 times" in WeeklyMail.objects.get().error
    assert next_mail_at(project) > timezone.now()
