"""Work follows what is new: which points wake, how long a large one rests, and how recent the figures are."""

import itertools
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from auditor.audits import analysis, pacing
from auditor.store.ingest import ingest
from auditor.store.jobs import REST, Job, Kind, outstanding
from auditor.store.models import Pending, TagSet, Trace
from auditor.store.results import now, result_document
from auditor.tasks import jobs as tasks
from tests.support.applications import run
from tests.support.inputs import event, records, shared_pair
from tests.support.stored import query_plans, ready, run_derivations, run_jobs, send, store_spans

# After an analysis of five seconds.
PAUSE = 5 * REST
CANARY = {"kind": "canary", "point": "setup", "arm": "a", "expected": True, "found": True}


def verdict(trace, **fields):
    return event("verdict", "examiner", "gpt-4o", trace=trace, verdict="pass", **fields)


@pytest.mark.parametrize(
    ("sent", "woken"),
    [
        ({"kind": "label", "item": "question-7", "truth": "fail"}, {"one"}),
        ({"kind": "label", "trace": "t2", "truth": "stuck"}, {"two"}),
        ({"kind": "label", "item": "unseen", "truth": "fail"}, set()),
        (CANARY | {"experiment": "tone"}, {"setup", "two"}),
        (CANARY | {"experiment": "other"}, {"setup"}),
    ],
)
def test_a_label_or_canary_wakes_only_the_points_that_it_concerns(project, sent, woken):
    output = event("output", "writer", point="two", trace="t2", experiment="tone", arm="a")
    send(project, [verdict("t1", point="one", item="question-7"), output])
    ingest(project, records([sent], now()))
    run_jobs(kinds=[Kind.MENTIONS, Kind.PROJECT])
    assert set(outstanding(project.id).values_list("subject", flat=True)) == woken


@pytest.fixture
def costly(project, monkeypatch):
    """A point counts as large from three events on, and each analysis takes five seconds."""
    monkeypatch.setattr(pacing, "LARGE_EVENTS", 3)
    monkeypatch.setattr(analysis, "time", SimpleNamespace(thread_time=itertools.count(step=5).__next__))
    return Job(project.id, Kind.ANALYSIS, "forge")


def test_only_a_large_point_under_steady_traffic_rests(project, costly, travel):
    rested = []
    for number, seconds in enumerate([0, 0, PAUSE + 1, PAUSE + 1, 3 * PAUSE]):
        travel(seconds=seconds)
        send(project, [verdict(f"t{number}")])
        rested.append(costly.is_resting)
    assert rested == [False, False, True, True, False]


def test_a_rest_holds_up_neither_alerts_nor_the_list_of_traces(project, costly, travel):
    send(project, [verdict("t1"), verdict("t2")])
    send(project, [verdict("t3")])
    ingest(project, records([*shared_pair(trace="new"), verdict("t1"), verdict("t4")], now()))
    travel(seconds=11)
    woken = ready()
    assert costly not in woken
    for job in *woken, costly:
        tasks.run_job(*job)
    document = result_document(project)
    assert (
        [one["rule"] for one in document["findings"]],
        document["points"]["forge"]["activity"]["traces"],
    ) == (["shared-model"], 3)

    def listed():
        return sorted(Trace.objects.values_list("name", flat=True)), sum(
            TagSet.objects.values_list("count", flat=True)
        )

    assert listed() == (["new", "t1", "t2", "t3", "t4"], 5)
    travel(seconds=PAUSE - 10)
    assert costly in ready()
    run_jobs()
    assert listed() == (["new", "t1", "t2", "t3", "t4"], 5)
    travel(seconds=PAUSE + 1)
    run_jobs()
    assert not Pending.objects.filter(kind=Kind.LISTING).exists()


@pytest.mark.parametrize(("apart", "waited"), [(5, PAUSE), (PAUSE, 5 + PAUSE // 3)])
def test_a_rest_ends_early_only_when_the_traffic_has_stopped(project, costly, travel, apart, waited):
    send(project, [verdict("t1"), verdict("t2")])
    send(project, [verdict("t3")])
    for second in range(5, 2 * PAUSE, 5):
        travel(seconds=5)
        if (second - 5) % apart == 0:
            ingest(project, records([verdict(f"after-{second}")], now()))
        run_jobs(kinds=[Kind.LISTING])
        if not costly.is_resting:
            break
    assert second == waited


@pytest.mark.parametrize("new", [["new"], ["new", "newer"]])
def test_listing_new_traces_does_not_read_the_whole_project(project, costly, travel, new):
    send(project, [verdict("t1"), verdict("t2")])
    send(project, [verdict("t3")])
    ingest(project, records(list(map(verdict, new)), now()))
    travel(seconds=1)
    with query_plans("store_event") as plans:
        run_jobs(kinds=[Kind.LISTING])
    assert Trace.objects.filter(name__in=new).count() == len(new)
    assert [plan for plan in plans if "(project_id=?)" in plan] == []


def test_a_span_is_not_analysed_until_the_work_that_it_hands_on_is_done(project, api, travel):
    def analysed_through():
        return datetime.fromisoformat(api.get("/api/v1/progress").json()["analysed_through"])

    before = timezone.now() - timedelta(seconds=1)
    store_spans(project, run(1, 0))
    received = timezone.now()
    travel(seconds=5)
    run_derivations()
    assert before <= analysed_through() < received
    run_jobs()
    assert analysed_through() > received


def test_under_steady_traffic_the_page_gives_the_age_of_the_slowest_figures(project, member, travel):
    send(project, [verdict("t1")])
    ingest(project, records([verdict("t2")], now()))
    travel(minutes=2)
    run_jobs(kinds=[Kind.LINEUP])
    assert "figures from 2\N{NO-BREAK SPACE}minutes ago" in member(project).get("/p/acme/pulse/").text
