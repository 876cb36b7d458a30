"""After a purge, nothing of the trace is left but the record of the purge."""

from django.apps import apps

from auditor.store.ingest import ingest
from auditor.store.jobs import AUDITING
from auditor.store.models import Alert, Purge, StoredEvent
from auditor.store.removal import purge_trace
from auditor.store.results import now
from auditor.store.roles import correct_role
from tests.api.test_otlp import replay, requests_of
from tests.support.inputs import event, records, shared_pair
from tests.support.stored import run_jobs, send


def tables_with(word):
    models = (model for model in apps.get_app_config("store").get_models() if model is not Purge)
    return [model.__name__ for model in models if word in str(list(model.objects.values_list()))]


def label(item, **fields):
    return {"kind": "label", "item": item, "truth": "fail", "text": f"note on {item}", **fields}


def test_the_labels_of_its_items_go_unless_another_trace_has_the_item(project):
    verdicts = [event("verdict", "j", item=item, verdict="pass") for item in ("zebra", "both")]
    labels = [label("zebra"), label("zebra", point="forge"), label("zebra", point="forge", trace="review")]
    send(project, [*verdicts, verdicts[1] | {"trace": "r2"}, *labels, label("both"), label("unrelated")])
    assert purge_trace(project, "r1", "test").events == 5
    run_jobs()
    assert tables_with("zebra") == []
    assert set(StoredEvent.objects.values_list("trace", flat=True)) == {"r2", "both", "unrelated"}


def test_its_components_leave_the_roles_page_at_once_even_if_corrected(api, project):
    replay(api, requests_of("openinference-py"))
    role, trace = project.roles.first(), StoredEvent.objects.first().trace
    correct_role(role, "judge")
    run_jobs()
    purge_trace(project, trace, "test")
    assert not project.roles.exists()
    run_jobs()
    assert (project.roles.count(), tables_with(trace)) == (0, [])


def test_no_finding_or_alert_names_it(project):
    project.channels.create(kind="webhook", target="http://127.0.0.1/", min_severity="low")
    loop = [event("tool", "agent", trace="zebra", tool="search", args="same", result="none")] * 8
    assert not ingest(project, records([*loop, *shared_pair(trace="zebra")], now())).rejected
    run_jobs(kinds=AUDITING)
    assert Alert.objects.count() == project.findings.count() == 2
    purge_trace(project, "zebra", "test")
    run_jobs(kinds=AUDITING)
    assert tables_with("zebra") == []


def test_a_summary_that_an_earlier_release_wrote_loses_the_name(project):
    send(project, [event("tool", "agent", trace="zebra", tool="search", args="same", result="none")] * 8)
    finding = project.findings.get()
    finding.data["summary"] = "1 run looped on search with no new result: zebra, at call 3."
    finding.save()
    purge_trace(project, "zebra", "test")
    run_jobs()
    assert project.findings.get().data["summary"].endswith("result: a removed trace, at call 3.")
