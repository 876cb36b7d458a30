"""An advisory judge changes nothing but its own figures."""

import pytest

from auditor.core.clock import DAY
from auditor.core.events import Verdict
from auditor.core.history import History
from auditor.core.window import recent
from auditor.store.models import Trace
from tests.readers.otlp.simulated import CLAUDE, App
from tests.support.inputs import NOW, audited, config, event, records, rules_in
from tests.support.scenarios import simulate
from tests.support.stored import configure, send

ADVISORY = "points: {forge: {components: {candidate: {role: judge, advisory: true}}}}"


def live_figures(document):
    (point,) = document["points"].values()
    point["panel"].pop("trials", None)
    point["coverage"]["components"].pop("candidate", None)
    return {**point, "assessed": [rule for rule in point["assessed"] if not rule.startswith("candidate")]}


def test_the_live_figures_are_those_without_it():
    events = [{**one, "point": "forge"} for one in simulate("trial", 0).events[:1200]]
    for number, one in enumerate(one for one in events if one.get("component") == "candidate"):
        # It shares the repairer's model, changes model, has words of its own and comes late.
        one["model"] = "claude-sonnet-4-5" if number > 100 else "gpt-4o"
        one["time"] += 900
        one["verdict"] = {"pass": "1", "fail": "0"}[one["verdict"]]
    alone = audited([one for one in events if one.get("component") != "candidate"])
    watched = audited(events, ADVISORY)
    assert rules_in(watched) == rules_in(alone)
    counted = watched["points"]["forge"]["coverage"]
    assert counted["components"]["candidate"]["advisory"]
    counted.update({key: alone["points"]["forge"]["coverage"][key] for key in ("calls", "steps")})
    assert live_figures(watched) == live_figures(alone)
    repair = watched["points"]["forge"]["repair"]
    assert repair["loops"] == repair["classes"]["converged"] > 0


def test_advisory_judges_alone_are_not_taken_for_a_check():
    document = audited([event("verdict", "candidate", "gpt-4o", verdict="fail")], ADVISORY)
    assert "panel" not in document["points"]["forge"]
    assert any("only advisory ones" in warning for warning in document["warnings"])
    assert "shared-model" in {gap["rule"] for gap in document["not_assessed"]}


def test_a_late_advisory_verdict_does_not_move_the_window():
    events = [
        event("verdict", "judge", trace="old", verdict="pass", time="2026-01-01T00:00:00Z"),
        event("verdict", "judge", trace="new", verdict="pass", time="2026-02-01T00:00:00Z"),
        event("verdict", "candidate", trace="run", item="new", verdict="fail", time="2026-05-01T00:00:00Z"),
    ]
    window, _ = recent(History("forge", [one.event for one in records(events)], config(ADVISORY), NOW), DAY)
    assert [one.trace for one in window.of(Verdict)] == ["new"]
    assert len(window.advisory) == 1


@pytest.mark.parametrize("when", ["before", "after", "at the end"])
def test_in_spans_it_opens_no_loop_and_is_set_beside_the_draft_that_it_saw(when):
    app = App(1)

    def watch(draft):
        app.call("candidate", f"Is this good? {draft}", {"pass": app.dice.random() < 0.5}, CLAUDE)

    def run():
        drafts = [app.call("a", f"Write about: {app.prose(6)}", app.prose())]
        while True:
            passed = app.dice.random() < 0.5 or len(drafts) == 3
            if when == "before":
                watch(drafts[-1])
            app.call("b", f"Is this good? {drafts[-1]}", {"k": passed})
            if when == "after":
                watch(drafts[-1])
            app.truth.update(passed=passed, failed=not passed)
            if passed:
                break
            drafts.append(app.call("a", f"Do better than: {drafts[-1]}", app.prose()))
        app.truth.update(loops=len(drafts) > 1, converged=len(drafts) > 1)
        for draft in drafts * (when == "at the end"):
            watch(draft)

    counts, _, derived = app.runs(run).audit(config=config(ADVISORY.replace("forge", "app")))
    assert counts == app.counts
    verdicts = [one for one in derived.events if isinstance(one, Verdict)]
    seen = {
        name: sorted((one.item, one.attempt) for one in verdicts if one.component == name)
        for name in ("b", "candidate")
    }
    assert seen["candidate"] == seen["b"]
    assert {one.verdict for one in verdicts} == {"pass", "fail"}


def test_the_server_seats_it_only_once_it_goes_live(project, member):
    configure(project, ADVISORY)
    events = [
        event("verdict", "judge", "gpt-4o", verdict="fail"),
        event("repair", "fixer", "claude-sonnet-4-5"),
        event("verdict", "judge", "gpt-4o", verdict="pass"),
        event("verdict", "candidate", "claude-sonnet-4-5", verdict="fail"),
        event("end", outcome="success"),
    ]
    assert "shared-model" not in rules_in(send(project, events))
    assert Trace.objects.get().name == "r1"
    client = member(project)
    assert "id=r1" in client.get("/p/acme/traces/").text
    assert "id=r1" not in client.get("/p/acme/traces/?view=disagreed").text
    page = client.get("/p/acme/trace/?id=r1").text
    assert "advisory judge" in page
    assert "1 verdict" in page
    assert "shared-model" in rules_in(configure(project, ADVISORY.replace("true", "false")))
