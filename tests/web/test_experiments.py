from datetime import timedelta

from django.utils import timezone

from auditor.core.clock import DAY
from auditor.store.results import now, result_document
from tests.core.experiments.test_experiments import canary, experiment, outcomes
from tests.support.inputs import doubts, found
from tests.support.scenarios import simulate
from tests.support.stored import run_jobs, send


def test_an_invalid_experiment_stays_visible_and_links_to_its_successor(project, member):
    old = experiment(outcomes(0, 0, 3), identical=3, time=now() - 90 * DAY)
    send(project, [*old, *experiment(outcomes(0, 0, 3), name="e2")])
    editor, url = member(project), "/p/acme/experiments/?name=e"
    page = editor.post(url, {"reason": "The flag was never read.", "replaced_by": "e2"}, follow=True).text
    assert 'class="invalid"' in page
    assert '<a href="/p/acme/experiments/?name=e2">' in page
    run_jobs()
    document = result_document(project)
    assert document["experiments"]["e"]["invalid"]["reason"] == "The flag was never read."
    assert found(document, "identical-arms")[0]["waived"]

    editor.post(url, {"reinstate": ""})
    document = result_document(project)
    assert "invalid" not in document["experiments"]["e"]
    assert not found(document, "identical-arms")[0]["waived"]


def test_a_canary_sent_later_and_elsewhere_verifies_the_arms(project):
    assert found(send(project, experiment(outcomes(0, 0, 3))), "unverified-arms")
    assert not found(
        send(project, [canary("memory", True, True), canary("control", False, False)]), "unverified-arms"
    )


PAGE = "/p/acme/experiments/?name="


def twins(point, **fields):
    return [
        one | {"trace": f"{point}-{one['trace']}"}
        for one in experiment(outcomes(0, 0, 3), identical=3, point=point, **fields)
    ]


def waived(document):
    return {(one["rule"], one["point"]): one["waived"] for one in document["findings"]}


def test_a_mark_covers_later_findings_and_no_namesake(project, member):
    send(project, twins("m") + twins("z"))
    editor = member(project)
    editor.post(PAGE + "e", {"reason": "The flag was never read.", "point": "m"})
    # The newcomer sorts first, and takes over the plain name.
    document = send(project, [*twins("a"), canary("memory", True, False, point="m")])
    assert [one["point"] for one in document["experiments"].values() if "invalid" in one] == ["m"]
    assert waived(document) == {
        ("identical-arms", "a"): False,
        ("identical-arms", "m"): True,
        ("canary-failed", "m"): True,
        ("identical-arms", "z"): False,
    }
    assert [one["point"] for one in editor.get(PAGE + "e").context["findings"]] == ["a"]

    stale = editor.post(
        PAGE + "e", {"reason": "From a page that was opened before.", "point": "m"}, follow=True
    )
    assert ("Nothing was changed" in stale.text, project.invalidations.count()) == (True, 1)
    editor.post(PAGE + "e (m)", {"reinstate": ""})
    assert not any(waived(result_document(project)).values())


def test_a_mark_made_on_canaries_alone_follows_the_experiment_to_its_outputs(project, member):
    send(project, [canary("memory", True, False)])
    member(project).post(PAGE + "e", {"reason": "The builder is broken."})
    document = send(project, twins("forge"))
    assert "invalid" in document["experiments"]["e"]
    assert waived(document) == {("canary-failed", "default"): True, ("identical-arms", "forge"): True}


def test_no_experiment_replaces_itself(project, member):
    send(project, twins("forge") + twins("lab", name="e2"))
    editor = member(project)
    for name in "e", "e (forge)":
        assert (
            "cannot replace itself" in editor.post(PAGE + "e", {"reason": "Void", "replaced_by": name}).text
        )
    editor.post(PAGE + "e", {"reason": "Void", "replaced_by": "e2"})
    assert (
        "cannot replace it in turn" in editor.post(PAGE + "e2", {"reason": "Void", "replaced_by": "e"}).text
    )
    assert project.invalidations.count() == 1


def test_an_arm_that_is_still_running_is_unbalanced_only_once_it_falls_silent(project, monkeypatch):
    runs = list(experiment(outcomes(0, 0, 100)))
    in_turn = [one for one in runs if "control" in one["trace"]] + [
        one for one in runs[:80] if "memory" in one["trace"]
    ]
    document = send(project, in_turn)
    assert not found(document, "unbalanced-arms")
    assert "80 cases to go" in doubts(document, "unbalanced-arms")[0]
    later = timezone.now() + timedelta(minutes=31)
    monkeypatch.setattr(timezone, "now", lambda: later)
    run_jobs()
    assert found(result_document(project), "unbalanced-arms")


def test_an_arm_that_skips_cases_is_unbalanced_at_once(project):
    events = [one | {"time": None} for one in simulate("arm-crashes", 0).events[:600]]
    assert found(send(project, events), "unbalanced-arms")
