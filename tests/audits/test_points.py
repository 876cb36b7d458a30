import pytest

from auditor.core.clock import DAY, to_rfc3339
from auditor.store.ingest import ingest
from auditor.store.jobs import outstanding
from auditor.store.models import Trace
from auditor.store.results import now, result_document
from tests.support.inputs import CONFIGS, doubts, event, found, records, shared_pair
from tests.support.stored import configure, run_jobs, send


def history(project, rule):
    return [
        step.action for one in project.findings.all() if one.data["rule"] == rule for step in one.steps.all()
    ]


def test_a_finding_opens_once_resolves_and_reopens(project):
    for name in "platform", "platform", "platform-mended", "platform":
        configure(project, (CONFIGS / f"{name}.yaml").read_text())
    assert history(project, "shared-model-key") == ["opened", "resolved", "reopened"]


def test_a_shared_model_resolves_after_twenty_calls_elsewhere_and_keeps_its_exposure(project):
    send(project, shared_pair())
    moved = [
        event("verdict", "examiner", "claude-opus-4-5", trace=f"t{n}", verdict="pass") for n in range(20)
    ]
    assert found(send(project, moved[:19]), "shared-model")
    assert not found(send(project, moved[19:]), "shared-model")
    exposure = project.findings.get().exposure
    assert (exposure["decisions"], exposure["traces"]) == (1, ["r1"])


def test_late_history_does_not_displace_the_current_model(project):
    send(project, shared_pair())
    old = [event("verdict", "examiner", "claude-opus-4-5", time=now() - DAY) for _ in range(30)]
    assert found(send(project, old), "shared-model")


def test_a_model_that_turns_unknown_resolves_nothing(project):
    send(project, shared_pair())
    assert found(send(project, [event("verdict", "examiner", "prod-judge")] * 20), "shared-model")


def test_an_event_causes_work_only_for_its_point(project):
    send(project, shared_pair() + shared_pair(point="other"))
    ingest(project, records([event("end")]))
    assert set(outstanding(project.id).values_list("subject", flat=True)) == {"forge"}


def test_a_label_without_a_point_reaches_every_point(project):
    send(project, [event("verdict", "a", point=point, verdict="pass") for point in ("one", "two")])
    points = send(project, [{"kind": "label", "item": "r1", "truth": "fail"}])["points"]
    assert {name: point["panel"]["labelled"] for name, point in points.items()} == {"one": 1, "two": 1}


def test_silence_ends_a_loop_with_no_further_event(project, travel):
    assert send(project, shared_pair())["points"]["forge"]["repair"]["classes"]["open"] == 1
    travel(minutes=31)
    run_jobs()
    assert result_document(project)["points"]["forge"]["repair"]["classes"]["open"] == 0


def test_the_window_leaves_out_old_traces_which_stay_browsable_and_a_future_one_does_not_move_it(project):
    days = {"old": -100, "recent": -60, "latest": -40, "future": 400}
    events = [
        event("verdict", "a", trace=name, verdict="pass", time=now() + day * DAY)
        for name, day in days.items()
    ]
    point = send(project, [*events, event("label", trace="recent", truth="pass")])["points"]["forge"]
    assert (point["panel"]["items"], point["panel"]["labelled"], point["window"]["left_out"]) == (3, 1, 1)
    assert set(Trace.objects.values_list("name", flat=True)) == set(days)


def test_a_point_that_is_no_longer_declared_is_forgotten(project):
    configure(project, (CONFIGS / "platform.yaml").read_text())
    document = configure(project, "{}")
    assert (document["points"], document["findings"]) == ({}, [])


def test_two_environments_get_a_warning(project):
    assert (
        "prod and staging"
        in send(project, shared_pair(env="prod") + shared_pair(env="staging"))["warnings"][0]
    )


@pytest.mark.parametrize("kind", ["verdict", "repair"])
def test_a_model_that_named_no_component_drops_out_when_it_is_replaced(project, kind):
    assert found(send(project, [event(one, None, "gpt-4o") for one in ("verdict", "repair")]), "shared-model")
    assert not found(send(project, [event(kind, None, "claude-opus-4-5")] * 20), "shared-model")


def test_events_dated_in_the_future_hide_nothing(project):
    send(project, [event("repair", "surgeon", "claude-opus-4-5", time="2099-01-01T00:00:00Z")] * 20)
    assert found(send(project, shared_pair()), "shared-model")


def test_a_waiver_expires_with_no_further_event(project, travel):
    send(project, shared_pair())
    waived = configure(
        project, f"waivers: [{{rule: shared-model, reason: r, until: '{to_rfc3339(now() + DAY)}'}}]"
    )
    assert waived["findings"][0]["waived"]
    travel(days=2)
    run_jobs()
    assert not result_document(project)["findings"][0]["waived"]


def test_a_judges_silence_is_listed_as_not_assessed_while_every_run_is_still_going(project):
    assert doubts(send(project, shared_pair()), "checker-silent") == ["needs 50 ended traces; has 0"]
