"""A point's figures as Prometheus reads them."""

import pytest
from prometheus_client.parser import text_string_to_metric_families

from auditor import limits
from auditor.store.results import result_document
from tests.support.inputs import event
from tests.support.scenarios import simulate
from tests.support.stored import configure, send


def scrape(api):
    """For each gauge, its samples' labels and values."""
    families = text_string_to_metric_families(api.get("/metrics").text)
    return {one.name.removeprefix("auditor_"): one.samples for one in families}


def by(label, samples):
    return {one.labels[label]: one.value for one in samples}


def test_the_gauges_are_the_figures_of_the_audit(project, api):
    world = simulate("trial", 0)
    configure(project, world.config)
    send(project, world.events)
    gauges, decision = scrape(api), result_document(project)["points"]["p"]["panel"]["decision"]
    for name in ("false_accepts", "false_rejects", "pass_rate", "true_pass_rate"):
        assert by("bound", gauges[name]) == {key: decision[name][key] for key in ("value", "low", "high")}
    converged = by("bound", gauges["loops_converged"])
    assert converged["low"] < converged["value"] == converged["high"] == 1
    assert by("result", gauges["trial_result"]) == {"better": 1, "no-worse": 0, "worse": 0, "undecided": 0}


def test_drift_has_a_size_and_a_time(project, api):
    events = simulate("drift", 0).events[3000:]
    send(project, events)
    gauges = scrape(api)
    assert by("rate", gauges["judge_drift"])["false_accepts"] == pytest.approx(0.75, abs=0.1)
    changed = by("rate", gauges["judge_drift_timestamp_seconds"])["false_accepts"]
    assert changed == pytest.approx(events[600]["time"], abs=1800)


def judged(point, items, judges, *, labelled):
    for item in range(items):
        where, word = {"point": point, "trace": f"{point}{item}"}, "pass" if item % 2 else "fail"
        yield from (event("verdict", judge, "gpt-4o", verdict=word, **where) for judge in judges)
        if labelled:
            yield event("label", truth=word, **where)


def test_a_figure_that_cannot_be_told_has_no_sample(project, api):
    send(project, judged("p", 60, ["judge"], labelled=False))
    gauges = scrape(api)
    assert by("bound", gauges["pass_rate"])["value"] == 0.5
    assert not gauges["false_accepts"] + gauges["true_pass_rate"] + gauges["judge_false_accepts"]


def test_names_are_bounded_and_those_left_out_are_counted(project, api, monkeypatch):
    monkeypatch.setattr(limits, "METRICS_POINTS", 1)
    monkeypatch.setattr(limits, "METRICS_JUDGES", 2)
    send(project, [*judged("quiet", 60, "a", labelled=True), *judged("rushed", 80, "abc", labelled=True)])
    gauges = scrape(api)
    assert {one.labels.get("point") for own in gauges.values() for one in own} == {"rushed", None}
    assert by("judge", gauges["judge_false_accepts"]).keys() == {"a", "b"}
    assert [one.value for one in gauges["points_left_out"] + gauges["judges_left_out"]] == [1, 1]
