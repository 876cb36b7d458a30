"""The limits on points and components, and the rules that fold names with ids."""

import json
import re

import pytest
from msgspec.structs import replace

from auditor import limits
from auditor.audits import derivation
from auditor.store.ingest import ingest
from auditor.store.jobs import Job, Kind, claim
from auditor.store.models import KnownPoint, StoredEvent
from auditor.store.removal import purge_trace
from auditor.store.results import now, result_document
from tests.support.applications import run
from tests.support.inputs import event, records, shared_pair
from tests.support.stored import configure, run_jobs, send, store_spans

PODS = [
    f"checkout-7d9f8b6c5-{suffix}"
    for suffix in ("x2x9z", "bqwrt", "4kk8p", "zz7lm", "9c2vd", "hh5tn", "p0p0q")
]


@pytest.fixture(autouse=True)
def _low_limits(monkeypatch):
    monkeypatch.setattr(limits, "MAX_POINTS", 6)
    monkeypatch.setattr(limits, "MAX_COMPONENTS", 6)


def verdict(component="examiner", **fields):
    return event("verdict", component, "gpt-4o", verdict="pass", **fields)


def offered_rule(project):
    return re.search(r"`(fold: .*?)`", " ".join(result_document(project)["warnings"]))[1]


def from_pods(pods, first=1):
    spans = [(span, pod) for number, pod in enumerate(pods, first) for span in run(number, 0)]
    return [replace(span, resource={"service.name": pod}) for span, pod in spans]


def test_only_the_events_past_a_limit_are_refused_and_the_offered_rule_lets_them_in(project, api):
    events = [verdict(point=pod, id=pod) for pod in PODS] + [verdict(point=PODS[0], id="again")]
    answer = api.post("/api/v1/events", json.dumps(events), "application/json").json()
    [refused] = answer["rejected"]
    assert (answer["accepted"], refused["line"], refused["field"]) == (7, 7, "point")
    assert "6 points in a project (AUDITOR_MAX_POINTS)" in refused["message"]
    assert result_document(project)["warnings"][0].startswith("Events were refused")

    configure(project, offered_rule(project))
    receipt = ingest(project, records(events, now()))
    run_jobs()
    assert (receipt.accepted, receipt.duplicates, receipt.rejected) == (1, 7, [])
    document = result_document(project)
    assert set(document["points"]) == {*PODS[:6], "checkout"}
    assert not any("seem to hold an id" in warning for warning in document["warnings"])
    configure(project, "points: {}")
    assert ingest(project, records(events, now())).duplicates == 8


def test_components_are_counted_at_each_point_but_not_those_who_label(project):
    send(project, [verdict(f"judge-{number:04x}a{number}") for number in range(6)])
    late = [verdict("judge-ffff9"), verdict("judge-ffff9", point="other"), event("label", "ann", truth=True)]
    assert [(one.line, one.field) for one in ingest(project, records(late, now())).rejected] == [
        (1, "component")
    ]
    assert offered_rule(project) == 'fold: {components: {"judge-*": "judge"}}'


def test_names_in_use_or_declared_are_never_refused(project, monkeypatch):
    send(project, [verdict(point=pod) for pod in PODS[:3]])
    monkeypatch.setattr(limits, "MAX_POINTS", 1)
    configure(project, "points: {declared: {}}")
    assert (
        len(send(project, [verdict(point=name, trace="r2") for name in (*PODS[:3], "declared")])["points"])
        == 4
    )


def test_a_removal_makes_room(project):
    send(project, [*shared_pair(point="gone", trace="t1"), verdict("old", trace="t1"), verdict(trace="t2")])
    purge_trace(project, "t1", "test")
    run_jobs()
    assert list(KnownPoint.objects.values_list("point", "components")) == [("forge", ["examiner"])]


def test_traces_past_a_limit_are_kept_and_audited_once_their_names_are_folded(project):
    store_spans(project, from_pods(PODS))
    run_jobs()
    document = result_document(project)
    assert len(document["points"]) == 6
    assert document["warnings"][0].startswith("Some traces are stored but not audited")
    document = configure(project, offered_rule(project))
    assert {name: one["activity"]["traces"] for name, one in document["points"].items()} == {"checkout": 7}
    assert not any("not audited" in warning for warning in document["warnings"])


def test_waiting_traces_are_audited_under_a_higher_limit(project, monkeypatch):
    store_spans(project, from_pods(PODS))
    run_jobs()
    monkeypatch.setattr(limits, "MAX_POINTS", 1000)
    store_spans(project, from_pods(PODS[:1], first=50))
    run_jobs()
    document = result_document(project)
    assert len(document["points"]) == 7
    assert not any("not audited" in warning for warning in document["warnings"])


def test_a_trace_that_was_audited_keeps_its_events_under_any_limit(project, monkeypatch):
    store_spans(project, from_pods(PODS[:5]))
    run_jobs()
    before = StoredEvent.objects.count()
    KnownPoint.objects.all().delete()
    monkeypatch.setattr(limits, "MAX_POINTS", 1)
    assert (len(configure(project, "points: {}")["points"]), StoredEvent.objects.count()) == (5, before)


def test_steps_with_ids_in_their_names_fold_into_one(project):
    store_spans(
        project, [span for number in range(1, 9) for span in run(number, 0, judge=f"grade {number}f3")]
    )
    run_jobs()
    point = configure(project, offered_rule(project))["points"]["bot"]
    assert (set(point["coverage"]["components"]), point["activity"]["traces"]) == ({"writer", "grade"}, 8)


def test_a_run_derives_only_so_many_names_and_hands_on_the_rest(project, monkeypatch):
    monkeypatch.setattr(derivation, "NAMES_A_RUN", 4)
    store_spans(project, from_pods([*PODS[:6], PODS[0]]))
    derivation.derive_traces(project, claim(Job(project.id, Kind.DERIVE)))
    assert KnownPoint.objects.count() == 2
    run_jobs()
    assert sum(one["activity"]["traces"] for one in result_document(project)["points"].values()) == 7
    assert set(configure(project, offered_rule(project))["points"]) == {"checkout"}
    assert set(project.roles.values_list("point", flat=True)) == {"checkout"}
