import pytest

from auditor.store.ingest import ingest
from auditor.store.models import StoredEvent, StoredSpan
from auditor.store.results import result_document
from tests.api.test_otlp import reads_right, replay, requests_of
from tests.support.inputs import event, found, records, rules_in, shared_pair
from tests.support.stored import configure, run_jobs, send

SECRET = "card 4111"


def sensitive():
    defect = {"title": SECRET, "target": "governance"}
    for number in range(3):
        yield event(
            "tool", "a", "none", tool="ls", args={"q": SECRET}, result={"rows": SECRET, "now": number}
        )
        yield event(
            "verdict", "j", "none", verdict="fail", defects=[defect], text=SECRET, prompt=[{"a": SECRET}]
        )
        yield event("repair", "r", "none", addressed=[defect], text=SECRET)
    yield event("verdict", "j", "none", error=f"could not parse {SECRET}")


def everything_stored():
    return str(
        [*StoredEvent.objects.values_list("body", "text", "attrs"), *StoredSpan.objects.values_list("body")]
    )


@pytest.mark.parametrize("policy", ["keep", "hash", "drop"])
def test_every_rule_works_whatever_is_kept(project, policy):
    project.text_policy = policy
    configure(project, "points: {forge: {volatile_fields: [now]}}")
    assert rules_in(send(project, sensitive())) == ["governance-repaired", "repair-stuck", "tool-loop"]
    assert (SECRET in everything_stored()) == (policy == "keep")
    assert ("sha256:" in everything_stored()) == (policy == "hash")


@pytest.mark.parametrize("policy", ["keep", "hash", "drop"])
def test_spans_lose_their_prompts_before_they_are_stored(api, project, policy):
    project.text_policy = policy
    project.save()
    replay(api, requests_of("openinference-py"))
    assert reads_right(project)
    assert ("refund" in everything_stored().lower()) == (policy == "keep")


def test_an_event_sent_again_under_a_new_policy_is_a_duplicate(project):
    sent = [event("output", id="a", text=SECRET)]
    send(project, sent)
    project.text_policy = "drop"
    assert ingest(project, records(sent)).duplicates == 1


def test_a_purge_erases_events_and_spans_and_is_recorded(api, project, member):
    replay(api, requests_of("openinference-py"))
    trace, admin = StoredEvent.objects.first().trace, member(project)
    assert "13 OpenTelemetry spans" in admin.get(f"/p/acme/trace/?id={trace}").text
    admin.post(f"/p/acme/settings/purge/?id={trace}")
    run_jobs()
    assert (everything_stored(), result_document(project)["points"]) == ("[]", {})
    assert (project.purges.get().author, project.purges.get().spans) == ("admin-of-acme", 13)
    assert trace in admin.get("/p/acme/settings/").text


def test_older_calls_count_again_once_the_newer_are_purged(project, member):
    send(project, shared_pair())
    assert not found(
        send(project, [event("verdict", "examiner", "claude-opus-4-5", trace="x")] * 20), "shared-model"
    )
    member(project).post("/p/acme/settings/purge/?id=x")
    run_jobs()
    assert found(result_document(project), "shared-model")
