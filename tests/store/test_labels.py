"""Labels stay on their drafts when derivation groups calls into other items."""

import pytest

from auditor.core.config import Config
from auditor.core.history import History
from auditor.readers.otlp.derive import derive_all
from auditor.store.events import all_events
from auditor.store.ingest import ingest
from auditor.store.models import Lane
from auditor.store.results import now
from auditor.store.retention.passes import set_retention
from auditor.store.roles import correct_role
from tests.support.applications import run, runs
from tests.support.inputs import event, records
from tests.support.stored import run_jobs, send, store_spans

# Trace 2 has three drafts.
TRACE = f"{2:032x}"
FIRST, SECOND, THIRD = (f"{TRACE}-{place:016x}" for place in (1, 3, 5))
BY_DRAFT = {(FIRST, 0): "fail", (FIRST, 1): "pass", (FIRST, 2): "fail"}


def by_call():
    truths = {FIRST: "fail", SECOND: "pass", THIRD: "fail"}
    return [{"kind": "label", "id": item, "item": item, "truth": truth} for item, truth in truths.items()]


def truths(events):
    return {key: truth.value for key, truth in History("bot", events, Config(), now()).truths.items()}


def stored_truths(project):
    return truths(all_events(project.id))


@pytest.fixture
def looping(project):
    store_spans(project, runs(range(1, 31)))
    run_jobs()
    return project


def test_a_label_that_names_a_call_lands_on_its_attempt(looping, member):
    send(looping, by_call())
    assert stored_truths(looping) == BY_DRAFT
    rows = member(looping).get(f"/p/acme/trace/?id={TRACE}").context["rows"]
    assert [row["truth"] for row in rows if row["event"].kind == "verdict"] == list(BY_DRAFT.values())
    assert looping.results.get(lane=Lane.ANALYSIS).queues["items"]["left"] == 57


def test_so_it_does_in_the_command_and_the_first_draft_alone_is_not_taken_for_the_last():
    events, labels = (
        derive_all(runs(range(1, 31)), Config()).events,
        [one.event for one in records(by_call())],
    )
    assert truths(events + labels) == BY_DRAFT
    assert truths(events + labels[:1]) == {(FIRST, 0): "fail"}


def test_a_label_of_an_item_that_a_named_repairer_mends_is_of_its_last_attempt():
    spans = run(2, 1, "judge", ("fail", "pass"))
    spans[2].attributes["gen_ai.agent.name"] = "fixer"
    events = derive_all(spans, Config()).events
    assert truths([*events, records(by_call())[0].event]) == {(FIRST, 1): "fail"}


def test_labels_follow_their_drafts_when_a_role_changes_and_changes_back(looping):
    place = {"point": "bot", "trace": TRACE, "item": FIRST}
    sent = [event("label", id=str(n), attempt=n, truth=truth, **place) for (_, n), truth in BY_DRAFT.items()]
    send(looping, sent)
    judge = looping.roles.get(component="second_look")
    correct_role(judge, "generator")
    run_jobs()
    labels = [one for one in all_events(looping.id) if one.kind == "label"]
    assert {one.id: (one.item, one.attempt) for one in labels} == {
        "0": (FIRST, 0),
        "1": (SECOND, 0),
        "2": (THIRD, 0),
    }
    correct_role(judge, "")
    run_jobs()
    assert stored_truths(looping) == BY_DRAFT
    assert ingest(looping, records(sent, now())).duplicates == 3


def test_retention_keeps_an_old_label_of_a_call_that_stays(project, travel):
    send(project, by_call())
    travel(days=40)
    store_spans(project, runs(range(1, 31)))
    run_jobs()
    set_retention(project, 30, "test")
    run_jobs()
    assert stored_truths(project) == BY_DRAFT
