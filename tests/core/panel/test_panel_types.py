"""Real panels fit their type, have no key that it lacks, and can be shown."""

from random import Random

import msgspec
import pytest

from auditor.core import panel_report
from auditor.core.results.panel import Panel, PanelReport
from auditor.demo.fill import simulate
from auditor.reports.sections.panel import headline, sections
from tests.core.judges import streams
from tests.support import scenarios
from tests.support.inputs import NOW, audited, event
from tests.support.results import misfits


def varied(seed):
    """A small panel of any shape: lone judges, gaps, many classes, criteria, few labels, a change of model."""
    random = Random(seed)
    items, judges = random.choice([1, 40, 220]), random.choice(["a", "ab", "abc"])
    words = random.choice([["pass", "fail"], ["red", "green", "blue"]])
    labelled, gaps, change = random.choice([0, 0.6, 1]), random.choice([0, 0.1]), random.choice([0.5, 1])
    apart = random.random() < 0.25
    for item in range(items):
        truth, hard = random.choice(words), random.random() < 0.4
        known = truth if random.random() < labelled else None
        for judge in judges:
            answer = random.choice(words) if random.random() < (0.9 if hard else 0.1) else truth
            yield event(
                "verdict",
                judge,
                "gpt-4o" if judge != "a" or item < change * items else "claude-sonnet-4-5",
                trace=f"t{item}",
                verdict=None if random.random() < gaps else answer,
                truth=known,
                criterion=judge if apart else None,
            )


def tried_and_labelled_twice():
    for item in range(40):
        said = "pass" if item % 3 else "fail"
        for judge, annotator in ("live", "ann"), ("candidate", "bob"):
            yield event("verdict", judge, "gpt-4o", trace=f"t{item}", verdict=said)
            yield event("label", trace=f"t{item}", truth=said, by=annotator)


def inputs():
    yield simulate(NOW)
    for stream in (streams.gates, streams.repeats, streams.authored, streams.scored, streams.confident):
        yield stream(True)
        yield stream(True, items=3)
    yield streams.hashed(True)
    yield (one | {"time": None} for one in scenarios.simulate("stamp-in-panel", 0).events[:3000])
    yield from map(varied, range(24))


def test_panels_fit_their_type_and_between_them_have_every_key():
    points = [point for events in inputs() for point in audited(events)["points"].values()]
    advisory = "points: {forge: {components: {candidate: {role: judge, advisory: true}}}}"
    points += audited(tried_and_labelled_twice(), advisory)["points"].values()
    panels = [point["panel"] for point in points if "panel" in point]
    for panel in panels:
        assert misfits(panel, Panel) == []
        stored = msgspec.json.decode(msgspec.json.encode(panel))
        assert list(sections(stored)) == list(sections(panel))
        assert headline(stored) == headline(panel)
    assert {key for panel in panels for key in panel} == Panel.__annotations__.keys()


@pytest.mark.parametrize("labelled", [True, False])
def test_a_notebooks_report_fits_its_type(labelled):
    random = Random(0)
    answers = {judge: random.choices("xyz", k=200) for judge in "abc"}
    report = panel_report(answers, random.choices("xyz", k=200) if labelled else None)
    assert misfits(report, PanelReport) == []
