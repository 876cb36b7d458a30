"""What the derivation jobs learn and keep, however the spans arrive."""

import json
from datetime import timedelta
from itertools import permutations

import pytest
from django.utils import timezone

from auditor.audits import learning, shares
from auditor.core.answers import Answer, Condition
from auditor.core.config import Config
from auditor.readers.otlp.derive import Trace, derive_all
from auditor.readers.otlp.records import evaluation_record
from auditor.store import spans as span_store
from auditor.store.jobs import Job, Kind, claim, enqueue
from auditor.store.models import StoredEvent, StoredSample, StoredSpan
from auditor.store.projects import create_project
from auditor.store.removal import purge_trace, remove_origin
from auditor.store.results import result_document
from auditor.store.retention.passes import set_retention
from auditor.store.roles import correct_answer, correct_role, sampled_traces, stored_readings
from auditor.store.spans import derive_everything_later
from auditor.tasks.jobs import HANDLERS
from tests.support.applications import AGAIN, ONWARD, as_request, call, echo, run, runs
from tests.support.inputs import found
from tests.support.stored import configure, query_plans, ready, run_derivations, run_jobs, store_spans


def counts(project):
    coverage = result_document(project)["points"]["bot"]["coverage"]
    return coverage["calls"], coverage["passed"], coverage["failed"]


def roles(project):
    return dict(project.roles.values_list("component", "role"))


def event_ids(project):
    return set(StoredEvent.objects.filter(project=project).values_list("event_id", flat=True))


def commands_ids(spans):
    return {one.id for one in derive_all(spans, Config()).events}


def run_once(project, kind=Kind.DERIVE):
    HANDLERS[kind](project, claim(Job(project.id, kind)))


def test_the_first_run_derives_with_what_it_has_just_learned(project):
    store_spans(project, spans := runs(range(1, 31)))
    run_once(project)
    assert event_ids(project) == commands_ids(spans)
    assert not Job(project.id, Kind.DERIVE).pending.exists()
    run_jobs()
    assert (counts(project), roles(project)) == (
        (120, 30, 30),
        {"writer": "generator", "second_look": "judge"},
    )
    assert stored_readings(project)["bot", "second_look"].support.retried == 30
    assert found(result_document(project), "shared-model")


def test_deriving_a_trace_does_not_read_every_derived_event(project):
    store_spans(project, runs([1]))
    with query_plans("store_event") as plans:
        run_once(project)
    assert [plan for plan in plans if "events_of_trace" not in plan] == []


def test_span_by_span_ends_as_the_command_does(project):
    spans = runs(range(1, 25))
    for span in spans:
        store_spans(project, [span])
        run_derivations()
    assert event_ids(project) == commands_ids(spans)
    assert stored_readings(project) == derive_all(spans, Config()).readings


def test_a_trickle_is_learned_later_and_at_a_pace(project, monkeypatch):
    store_spans(project, runs(range(1, 61)))
    run_jobs()
    lessons, learn = [], learning.learn
    monkeypatch.setattr(learning, "learn", lambda *given: lessons.append(1) or learn(*given))
    for number in range(61, 64):
        store_spans(project, runs([number]))
        run_once(project)
    assert not lessons
    run_once(project, Kind.DERIVE_SLOWLY)
    assert (len(lessons), stored_readings(project)["bot", "second_look"].support.fails) == (1, 63)
    derive_everything_later(project.id)
    run_jobs()
    assert len(lessons) == 1


def test_each_step_keeps_its_latest_samples_whatever_the_order(project, monkeypatch):
    monkeypatch.setattr(learning, "SAMPLE_TRACES", 20)
    for spans in runs(range(30, 50)), [call(1, 1, "rare", "Hello.")], runs(range(2, 30)):
        store_spans(project, spans)
        run_jobs()
    trace_ids = StoredSample.objects.values_list("trace", flat=True)
    assert sorted(int(trace_id, 16) for trace_id in trace_ids) == [1, *range(30, 50)]
    assert sampled_traces(project, "bot", "writer", 2) == [f"{49:032x}", f"{48:032x}"]
    assert "rare" in roles(project)


def test_a_step_of_an_incomplete_trace_does_not_stay_listed_unless_it_was_corrected(project):
    for number, name in (1, "gpt-4o"), (2, "gpt-5"):
        lone, *_, root = run(number, 0)
        lone.attributes = call(number, 1, None, "Hello.", model=name).attributes
        store_spans(project, [lone])
        run_jobs()
        assert name in roles(project)
        if number == 2:
            correct_role(project.roles.get(component=name), "judge")
        store_spans(project, [root])
        run_jobs()
    assert set(roles(project)) == {"ticket", "gpt-5"}


def test_a_call_that_two_traces_report_counts_once_in_any_order(db):
    draft, *rest = run(1, 0)
    for number, order in enumerate(permutations([[draft], rest, [echo(draft, 2)]])):
        project = create_project(f"order-{number}")
        for spans in order:
            store_spans(project, spans)
            run_jobs()
        assert (counts(project)[0], set(roles(project))) == (2, {"writer", "second_look"})


def test_an_echo_counts_again_when_its_twin_is_removed_and_is_purged_with_it(project):
    spans = run(1, 0)
    store_spans(project, [echo(spans[0], 2)])
    store_spans(project, spans, origin=7)
    run_jobs()
    remove_origin(project, 7)
    run_jobs()
    assert (counts(project)[0], set(roles(project))) == (1, {"gpt-4o"})
    store_spans(project, spans)
    run_jobs()
    assert purge_trace(project, spans[0].trace, "test").spans == 4
    assert (StoredSpan.objects.count(), StoredSample.objects.count()) == (0, 0)
    run_jobs()
    assert (event_ids(project), roles(project)) == (set(), {})


def test_a_mocks_constant_response_id_joins_nothing_and_costs_no_more_each_time(project, monkeypatch):
    store_spans(project, [call(number, 1, "writer", "Hello.", "chatcmpl-1") for number in (1, 2)])
    assert purge_trace(project, f"{2:032x}", "test").spans == 1
    store_spans(project, [call(number, 1, "writer", "Hello.", "chatcmpl-1") for number in range(2, 200)])
    run_jobs()
    read, decode = [], span_store._decode
    monkeypatch.setattr(span_store, "_decode", lambda body: read.append(1) or decode(body))
    store_spans(project, [call(200, 1, "writer", "Hello.", "chatcmpl-1")])
    run_jobs()
    assert counts(project)[0] == 200
    assert len(read) <= span_store.MOST_REPORTS + 2


def test_an_evaluation_of_a_response_counts_once_though_two_traces_report_it(project, monkeypatch):
    monkeypatch.setattr(shares, "TRACES_A_RUN", 1)
    draft, *_, root = run(2, 0)
    said = {"gen_ai.evaluation.name": "tone", "gen_ai.evaluation.score.label": "pass"}
    said["gen_ai.response.id"] = draft.response_id
    spans = [draft, root, echo(draft, 1), echo(draft, 3), evaluation_record("", "", draft.end, said, {}, 0)]
    store_spans(project, spans)
    run_jobs()
    assert (counts(project), event_ids(project)) == ((1, 1, 0), commands_ids(spans))


def test_retention_takes_samples_and_keeps_an_echo_with_its_twin(project, travel):
    old, kept = run(1, 0), run(2, 0)
    store_spans(project, [*old, *kept])
    run_jobs()
    travel(days=40)
    store_spans(project, [echo(kept[0], 3)])
    run_jobs()
    set_retention(project, 30, "test")
    run_jobs()
    assert set(StoredSpan.objects.values_list("main_trace", flat=True)) == {kept[0].main_trace, f"{3:032x}"}
    assert sampled_traces(project, "bot", "writer", 5) == [kept[0].main_trace]
    assert not StoredSample.objects.filter(trace=old[0].main_trace).exists()


def test_removing_an_import_brings_back_the_samples_that_it_displaced(project, monkeypatch):
    monkeypatch.setattr(learning, "SAMPLE_TRACES", 30)
    store_spans(project, own := runs(range(1, 31)))
    store_spans(project, runs(range(31, 61)), origin=7)
    run_jobs()
    remove_origin(project, 7)
    run_jobs()
    assert (StoredSample.objects.count(), event_ids(project)) == (30, commands_ids(own))


def test_a_run_is_bounded_by_size_and_new_arrivals_come_before_the_past(project, monkeypatch):
    store_spans(project, runs(range(1, 31)))
    run_jobs()
    monkeypatch.setattr(shares, "BYTES_A_RUN", 5000)
    correct_role(project.roles.get(component="second_look"), "generator")
    store_spans(project, runs([99]))
    run_once(project)
    assert StoredEvent.objects.filter(trace=f"{99:032x}").exists()
    assert 50 < StoredEvent.objects.filter(kind="verdict").count() < 60
    # A change on the way neither sends the pass back nor is lost on the traces behind it.
    correct_role(project.roles.get(component="second_look"), "")
    run_jobs()
    assert counts(project) == (122, 31, 30)


def test_a_large_trace_is_left_to_the_slow_queue_which_rests_after_deriving_it_again(project, monkeypatch):
    monkeypatch.setattr(shares, "LARGE_SPANS", 10)
    slow = Job(project.id, Kind.DERIVE_SLOWLY)
    for places, rests in (range(1, 12), False), ([12], True):
        store_spans(project, [call(1, place, "writer", "Hello.") for place in places])
        before = event_ids(project)
        run_once(project)
        assert event_ids(project) == before
        run_once(project, slow.kind)
        assert (len(event_ids(project)), slow.lease.exclude(resting_until=None).exists()) == (
            max(places),
            rests,
        )
    slow.lease.update(resting_until=timezone.now() + timedelta(minutes=1))
    enqueue([slow], since=timezone.now() - timedelta(minutes=1))
    assert slow not in ready()
    slow.lease.update(resting_until=timezone.now())
    assert slow in ready()


@pytest.mark.parametrize("source", ["configuration", "picked"])
def test_a_pattern_is_applied_before_the_text_goes(api, project, source):
    project.text_policy = "drop"
    project.save()
    pattern = r"code (\w+) applies"
    if source == "configuration":
        answer = {"pattern": pattern, "pass": [ONWARD]}
        configure(
            project,
            json.dumps({"points": {"bot": {"components": {"judge": {"role": "judge", "answer": answer}}}}}),
        )
    else:
        api.post(*as_request([call(9, 1, "judge", "")]))
        run_jobs()
        correct_answer(project.roles.get(), Answer((Condition(f"pattern:{pattern}", (ONWARD,)),)))
    for number, word in enumerate((AGAIN, ONWARD, ONWARD), 1):
        text = f"Having read it all I find that code {word} applies to this reply and no other."
        api.post(*as_request([call(number, 1, "writer", "Hello."), call(number, 2, "judge", text)]))
    run_jobs()
    assert counts(project)[1:] == (2, 1)


def test_a_trace_on_which_the_reader_fails_holds_up_no_other(project, monkeypatch):
    spans, derive = runs([1, 2, 3]), Trace.derive
    faulty = spans[0].main_trace
    monkeypatch.setattr(
        Trace, "derive", lambda self, known: 1 / 0 if self.id == faulty else derive(self, known)
    )
    store_spans(project, spans)
    run_once(project)
    run_once(project)
    assert set(StoredEvent.objects.values_list("trace", flat=True)) == {one.main_trace for one in spans} - {
        faulty
    }
    with pytest.raises(Exception, match=faulty):
        run_once(project, Kind.DERIVE_SLOWLY)
