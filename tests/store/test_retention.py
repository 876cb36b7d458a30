from datetime import timedelta

import pytest
from django.utils import timezone

from auditor.core.results.citations import cited
from auditor.core.results.findings import Evidence
from auditor.core.spans import Span
from auditor.demo.fill import fill_demo
from auditor.readers.records import AcceptedSpan
from auditor.store.imports import begin_import, store_records
from auditor.store.ingest import ingest
from auditor.store.jobs import Job, Kind, LeaseLostError, claim, enqueue
from auditor.store.models import Pending, Retention, StoredEvent, StoredSpan, Trace
from auditor.store.projects import create_project
from auditor.store.results import now, result_document
from auditor.store.retention import passes
from auditor.store.retention.passes import apply_retention, set_retention
from auditor.store.spans import derive_everything_later
from tests.support.inputs import event, found, records, shared_pair
from tests.support.reports import stored_report, votes
from tests.support.stored import run_jobs, send

ONE, TWO = "1" * 32, "2" * 32
CHAT = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "gpt-4o"}
EVALUATION = {"gen_ai.evaluation.name": "q", "gen_ai.evaluation.score.label": "pass", "auditor.model": "none"}


@pytest.fixture(autouse=True)
def _small_pages(monkeypatch):
    monkeypatch.setattr(passes, "PAGE", 25)


def outputs(*traces, **fields):
    return [event("output", "writer", "gpt-4o", trace=trace, **fields) for trace in traces]


def send_span(project, trace_id, number=1, attributes=CHAT, **fields):
    times = {"start": now(), "end": now(), "received": now()}
    span = Span(
        trace=trace_id,
        main_trace=trace_id,
        id=f"{number:016x}",
        name="chat",
        attributes=attributes,
        **times,
        **fields,
    )
    ingest(project, [AcceptedSpan(1, span)])
    run_jobs()


def expire(project, days=30):
    set_retention(project, days, "test")
    run_jobs()
    return stored(project)


def stored(project):
    return set(StoredEvent.objects.filter(project=project).values_list("trace", flat=True))


def unresolved(project):
    return {(one["rule"], one["point"], one["severity"]) for one in result_document(project)["findings"]}


def test_it_is_off_until_it_is_set_and_then_runs_daily_on_that_project_alone(project, travel):
    other = create_project("other")
    for own in project, other:
        send(own, outputs("a"))
        send_span(own, ONE, attributes={})
    travel(days=29.5)
    send(project, outputs("b"))
    assert expire(project) == {"a", "b"}
    travel(days=1)
    run_jobs()
    assert (stored(project), stored(other)) == ({"b"}, {"a"})
    assert StoredSpan.objects.get().project == other
    assert list(Trace.objects.filter(project=project).values_list("name", flat=True)) == ["b"]
    assert result_document(project)["points"]["forge"]["activity"]["events"] == 1
    assert Retention.objects.values_list("traces", "events", "spans").get() == (2, 1, 1)

    set_retention(project, None, "test")
    travel(days=99)
    run_jobs()
    assert stored(project) == {"b"}
    assert not Pending.objects.filter(kind=Kind.RETENTION).exists()


@pytest.mark.parametrize("time", [0, 1, "2001-01-01", "2999-01-01"])
def test_age_counts_from_arrival_whatever_the_sender_says(project, travel, time):
    send(project, outputs("odd", time=time))
    assert expire(project) == {"odd"}
    travel(days=31)
    run_jobs()
    assert stored(project) == set()


def test_an_old_export_that_was_loaded_today_is_young(project):
    file = begin_import(project, "export.jsonl", "test")
    store_records(project, file.id, records(outputs("a", auditor_received="2001-01-01")))
    assert expire(project) == {"a"}


def test_a_trace_stays_or_goes_whole_across_points(project, travel):
    send(project, outputs("old", "grown", "labelled") + outputs("old", "grown", point="second"))
    travel(days=31)
    send(project, [*outputs("grown", point="third"), event("label", trace="labelled", truth="pass")])
    assert expire(project) == {"grown", "labelled"}
    assert StoredEvent.objects.count() == 5


def test_a_label_stays_for_as_long_as_any_trace_holds_its_item(project, travel):
    labels = [
        event("label", trace=None, item="golden", truth="pass", point=None),
        event("label", trace=None, item="once", truth="pass"),
        event("label", trace="first", item="again", truth="pass"),
        event("label", trace="second", truth="stuck"),
    ]
    send(project, outputs("first", item="again") + outputs("second", item="once") + labels)
    travel(days=31)
    send(project, outputs("tonight", item="golden", point="nightly") + outputs("tonight", item="again"))
    assert expire(project) == {"golden", "first", "tonight"}
    assert StoredEvent.objects.get(trace="first").kind == "label"


def test_spans_go_with_their_events_and_nothing_is_derived_again(project, travel):
    send_span(project, ONE, response_id="r1")
    for number, response in enumerate(("r1", "unclaimed")):
        send_span(project, "", number, EVALUATION, response_id=response, is_log=True)
    # The evaluation that no call claims is a trace of its own.
    assert len(stored(project) - {ONE}) == 1
    assert ONE in stored(project)
    travel(days=31)
    send_span(project, TWO)
    expire(project)
    derive_everything_later(project.id)
    run_jobs()
    assert (stored(project), StoredSpan.objects.get().main_trace) == ({TWO}, TWO)


def test_a_late_span_that_became_no_event_keeps_its_trace(project, travel):
    send_span(project, ONE)
    travel(days=31)
    send_span(project, ONE, 2, attributes={})
    assert (expire(project), StoredSpan.objects.count()) == ({ONE}, 2)


def test_a_derived_label_stays_and_goes_with_its_spans(project, travel):
    send_span(project, ONE, attributes={"auditor.kind": "label", "auditor.truth": "pass"})
    assert StoredEvent.objects.get().kind == "label"
    travel(days=31)
    send_span(project, ONE, 2, attributes={})
    for _ in range(2):
        travel(days=1)
        assert expire(project) == {ONE}
    travel(days=31)
    assert (expire(project), StoredSpan.objects.count()) == (set(), 0)


def test_traces_that_share_spans_stay_or_go_together(project, travel):
    send_span(project, ONE, 1, CHAT | {"auditor.trace": "a"})
    send_span(project, ONE, 2, CHAT | {"auditor.trace": "b"})
    travel(days=31)
    send(project, outputs("b"))
    assert (expire(project), StoredSpan.objects.count()) == ({"a", "b"}, 2)
    travel(days=31)
    run_jobs()
    assert (stored(project), StoredSpan.objects.count()) == (set(), 0)


def test_a_derivation_under_way_cannot_bring_a_trace_back(project, travel, monkeypatch):
    monkeypatch.setattr(passes, "RUN_S", 0)
    send_span(project, ONE)
    travel(days=31)
    set_retention(project, 30, "test")
    enqueue([Job(project.id, Kind.DERIVE)])
    deriving, job = claim(Job(project.id, Kind.DERIVE)), Job(project.id, Kind.RETENTION)
    apply_retention(project, claim(job))
    assert stored(project) == {ONE}
    travel(seconds=13)
    apply_retention(project, claim(job))
    assert stored(project) == set()
    with pytest.raises(LeaseLostError), deriving.finishing():
        pass


def test_a_pass_of_many_runs_causes_one_analysis_even_if_it_never_ends(project, travel, monkeypatch):
    monkeypatch.setattr(passes, "RUN_S", 0)
    send(project, outputs(*(f"t{n}" for n in range(100))))
    travel(days=31)
    set_retention(project, 30, "test")
    job, analysis = Job(project.id, Kind.RETENTION), Job(project.id, Kind.ANALYSIS, "forge")
    for left in 75, 50, 25, 0:
        apply_retention(project, claim(job))
        assert len(stored(project)) == Trace.objects.count() == left
        assert timezone.now() < analysis.pending.get().due_at <= timezone.now() + timedelta(hours=1)
    apply_retention(project, claim(job))
    assert analysis.pending.get().due_at <= timezone.now()


def test_a_finding_on_models_keeps_the_latest_calls(project, travel):
    for n in range(60):
        send(
            project,
            [*outputs(f"t{n}"), event("verdict", "examiner", "gpt-4o", trace=f"t{n}", verdict="pass")],
        )
    travel(days=31)
    assert expire(project) == {f"t{n}" for n in range(40, 60)}
    assert found(result_document(project), "self-grading")


def test_a_statistical_finding_keeps_its_window_and_no_more(project, travel):
    send(project, votes(range(40)))
    travel(days=60)
    send(project, votes(range(100, 300)))
    (before,) = found(result_document(project), "correlated-panel")
    travel(days=60)
    assert expire(project, 7) == {f"i{n}" for n in range(100, 300)}
    assert found(result_document(project), "correlated-panel")[0]["summary"] == before["summary"]


def test_an_incident_keeps_the_other_traces_of_its_items(project, travel):
    for judge, model in ("a", "gpt-4o"), ("b", "claude-opus-4"):
        for items in range(1), range(1, 30):
            vote = {"verdict": "pass", "point": "panel"}
            hashes = {n: judge if n == 0 else "same" for n in items}
            send(
                project,
                [
                    event("verdict", judge, model, trace=f"{judge}{n}", item=f"i{n}", input_hash=one, **vote)
                    for n, one in hashes.items()
                ],
            )
    travel(days=31)
    assert expire(project) & {"a0", "b0", "a1", "b1"} == {"a0", "b0"}
    assert found(result_document(project), "votes-on-different-input")


@pytest.mark.parametrize("window_days", [1, 30])
def test_no_finding_of_the_demo_resolves_or_opens(db, travel, monkeypatch, window_days):
    monkeypatch.setattr(passes, "PAGE", 500)
    demo = fill_demo()
    demo.window_days = window_days
    demo.save()
    run_jobs()
    travel(days=400)
    run_jobs()
    before, traces = unresolved(demo), stored(demo)
    assert len({rule for rule, _, _ in before}) > 10
    assert len(expire(demo, 1)) < len(traces)
    assert unresolved(demo) == before


def test_a_report_keeps_the_traces_that_it_cites_and_they_reopen_nothing(project, travel):
    send(project, shared_pair() + outputs("uncited", point="other"))
    stored_report(project)
    mended = [event("verdict", "examiner", "claude-opus-4", trace=f"m{n}", verdict="pass") for n in range(20)]
    assert not send(project, mended)["findings"]
    travel(days=31)
    assert expire(project) == {"r1", *(one["trace"] for one in mended)}
    assert not result_document(project)["findings"]


@pytest.mark.parametrize("days", ["0", "-1", "1.5", "soon", "99999"])
def test_the_page_refuses_a_limit_that_is_no_number_of_days(project, member, days):
    assert "errorlist" in member(project).post("/p/acme/settings/retention/", {"days": days}).text
    assert not Retention.objects.exists()


def test_a_resolved_finding_cites_nothing_that_expired(project, travel):
    send(project, shared_pair())
    send(project, [event("verdict", "examiner", "claude-opus-4-5", trace="r2", verdict="pass")] * 20)
    finding = project.findings.get()
    assert (finding.state, bool(finding.data["evidence"]["events"])) == ("resolved", True)
    travel(days=31)
    assert expire(project) == set()
    assert cited(project.findings.get().data["evidence"], Evidence) == (set(), set())


def test_a_point_that_had_only_labels_goes_with_them(project, travel):
    assert send(project, [{"kind": "label", "point": "dsek", "item": "a", "truth": "pass"}])["points"]
    travel(days=31)
    assert expire(project) == set()
    assert result_document(project)["points"] == {}
