import pytest

from auditor.store.results import result_document
from tests.support.scenarios import simulate
from tests.support.stored import send
from tests.web.test_status import scrape


def sent(project, scenario, **options):
    send(project, [event | {"time": None} for event in simulate(scenario, 0, **options).events[:600]])
    return result_document(project)["points"]["p"]["panel"]["decision"]


def gauge(gauges, name, *labels):
    return gauges.get((f"auditor_{name}", *sorted(("acme", "p", *labels))))


def test_the_gauges_are_the_decisions_weighted_figures(project, api):
    decision, gauges = sent(project, "mostly-failures-labelled"), scrape(api)
    assert decision["labelling"] == "uneven"
    for name in ("false_accepts", "false_rejects", "pass_rate", "true_pass_rate"):
        for bound in ("value", "low", "high"):
            assert gauge(gauges, name, bound) == pytest.approx(decision[name][bound])
    assert gauge(gauges, "judge_false_accepts", "judge", "value") == gauge(gauges, "false_accepts", "value")


def test_a_figure_that_cannot_be_told_has_no_sample(project, api):
    decision, gauges = sent(project, "only-failures-labelled"), scrape(api)
    assert gauge(gauges, "pass_rate", "value") == pytest.approx(decision["pass_rate"]["value"])
    assert gauge(gauges, "false_accepts", "value") is None
    assert gauge(gauges, "judge_false_accepts", "judge", "value") is None
