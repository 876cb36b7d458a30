import pytest

from auditor.alerts.actions import close
from auditor.core.clock import HOUR
from auditor.store.results import now
from tests.core.judges.streams import hashed
from tests.support.inputs import found
from tests.support.reports import stored_report
from tests.support.stored import run_jobs, send

RULE = "votes-on-different-input"


def news(heard):
    return [turn for turn, rule, _ in heard() if rule == RULE]


def occurrences(document):
    return [finding["evidence"]["occurrences"] for finding in found(document, RULE)]


@pytest.fixture
def closed(project, channel, heard):
    channel.min_severity = "medium"
    channel.save()
    send(project, hashed(True))
    send(project, hashed(True, prefix="more"))
    assert news(heard) == ["opened"]
    (finding,) = [one for one in project.findings.all() if one.data["rule"] == RULE]
    close(finding, "ada")
    run_jobs()
    heard()


def test_it_stays_closed_on_the_server(project, closed, heard):
    assert not found(send(project, hashed(False, prefix="sound")), RULE)
    assert news(heard) == []


def test_it_stays_closed_in_a_report(project, closed):
    send(project, hashed(False, prefix="sound"))
    report = stored_report(project)
    assert not found(report, RULE)
    assert RULE in [one["rule"] for one in report["resolved"]]


@pytest.mark.parametrize("age", [0, 2 * HOUR], ids=["fresh", "late"])
def test_new_evidence_reopens_it_and_alerts_again(project, closed, heard, age):
    document = send(project, hashed(True, prefix="again", time=now() - age))
    assert news(heard) == ["reopened"]
    assert occurrences(document) == occurrences(stored_report(project)) == [6]
