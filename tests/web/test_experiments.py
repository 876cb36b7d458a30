from auditor.core.clock import DAY
from auditor.store.results import now, result_document
from tests.core.experiments.test_experiments import canary, experiment, outcomes
from tests.support.inputs import found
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
