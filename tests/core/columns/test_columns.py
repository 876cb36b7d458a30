"""The columns beside the slow definitions of what they compute."""

import random

import numpy as np
import pytest
from msgspec.structs import replace

from auditor.core.analysis import Analysis
from auditor.core.assessment import assess_analysis
from auditor.core.columns.order import arranged
from auditor.core.columns.segments import join, segment_of
from auditor.core.columns.traces import Traces
from auditor.core.config import Config
from auditor.core.events import End, Label, Repair, Tool, Verdict, Watchdog
from auditor.core.history import SILENCE, History
from auditor.core.trace_summaries import summarise_traces

NOW = 10 * SILENCE
KINDS = [
    lambda dice: Verdict(component="judge", model="gpt-4o", verdict="fail", defects=[dice.choice("ab")]),
    lambda dice: Verdict(component="judge", model="gpt-4o", verdict=dice.choice(["pass", "fail", "error"])),
    lambda dice: Repair(component="fixer", model="gpt-4o", alias=dice.choice([None, "é"])),
    lambda dice: End(outcome=dice.choice(["success", "abandoned"])),
    lambda dice: Label(truth=dice.choice(["pass", "fail"])),
    lambda _: Tool(component="agent", tool="look", args=1, result=1),
    lambda _: Watchdog(component="minder", action="renew"),
]


def scrambled(seed, count=200):
    dice = random.Random(seed)

    def sometimes(most):
        return dice.randrange(most) if dice.random() < 0.4 else None

    return [
        replace(
            dice.choice(KINDS)(dice),
            id=f"é{number}",
            trace=dice.choice("tuvwxyz"),
            item=dice.choice("ij"),
            received=number // 3,
            time=sometimes(60),
            seq=sometimes(9),
            attempt=sometimes(4) if dice.random() < 0.3 else None,
        )
        for number in range(count)
    ]


def slowly_arranged(events):
    ordered = sorted(events, key=lambda one: (one.at, one.seq or 0))
    for trace in {one.trace for one in ordered if one.time is None and one.seq is not None}:
        places = [place for place, one in enumerate(ordered) if one.trace == trace and one.seq is not None]
        for place, one in zip(
            places, sorted((ordered[p] for p in places), key=lambda one: one.seq), strict=True
        ):
            ordered[place] = one
    repairs = {}
    for one in ordered:
        key, attempt = (one.trace, one.item), one.attempt
        if attempt is None and not isinstance(one, Label):
            attempt = repairs.get(key, 0) + isinstance(one, Repair)
        if isinstance(one, Repair):
            repairs[key] = attempt
        yield replace(one, attempt=attempt)


@pytest.mark.parametrize("size", [1, 7, 200])
@pytest.mark.parametrize("seed", range(5))
def test_segments_of_any_size_give_the_events_back_in_order_with_their_attempts(seed, size):
    events = scrambled(seed)
    columns = join(segment_of(events[start : start + size]) for start in range(0, len(events), size))
    assert list(arranged(columns)) == list(slowly_arranged(events))


def test_events_share_a_form_whatever_each_has_of_its_own():
    said = {"component": "judge\r\n\u2028", "verdict": "fail", "defects": [{"line": 1.0}], "score": 0.1}
    own = {"text": "a\nb", "parent": "p", "attrs": {"kind": "end", "id": [1]}, "input_tokens": 3, "seq": 0}
    durations = None, 0.0, 2.5, -0.5, -7.0
    columns = join([segment_of([Verdict(**said, **own, duration_ms=one) for one in durations])])
    assert columns.forms == [Verdict(**said), Verdict(**said, duration_ms=-1.0)]
    assert columns["form"].tolist() == [0, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("field", "kept", "used"),
    [(7, 9, 7), (0, 9, 0), (None, 9, 9), *((None, odd, None) for odd in ("9", 1.5, True, -1, 10**30, [9]))],
)
def test_tokens_in_attrs_count_only_where_they_would_fit_the_field(field, kept, used):
    events = [End(input_tokens=field, attrs={"input_tokens": kept}), End(cost_usd=1)]
    np.testing.assert_array_equal(join([segment_of(events)])["input_tokens"], np.array([used, None], float))


def repeated_runs(seed):
    """Forty runs that each happen about ten times, some of them just now."""
    dice, events = random.Random(seed), []
    for trace in range(400):
        plot, start = random.Random(f"{seed} {dice.randrange(40)}"), dice.choice([1, NOW - 9999]) + 20 * trace
        for step in range(plot.randint(1, 9)):
            event, item = plot.choice(KINDS[:3] + KINDS)(plot), f"{trace}{plot.choice('iiij')}"
            if type(event) is Verdict:
                # These differ from run to run, and make no difference to a run by itself.
                event.input_hash, event.confidence = f"hash-{trace}", dice.random()
                event.defects = event.defects and dice.sample([*event.defects, "c"], 2)
            events.append(
                replace(event, id=f"{trace}-{step}", trace=f"t{trace}", item=item, time=start + step)
            )
        if dice.random() < 0.2:
            events.append(Label(id=f"{trace}", trace=item, item=item, truth=dice.choice(["pass", "fail"])))
    return events


def analysed(events):
    analysis = Analysis(History("p", events, Config(), NOW))
    found = assess_analysis(analysis)
    traces, outlines = summarise_traces(analysis, found.traces)
    listed = {trace: (one.tags, one.summary) for one, numbers in outlines for trace in traces.named(numbers)}
    return len(analysis.history.alike), (found.blocks, found.findings, analysis.next_change, listed)


@pytest.mark.parametrize("seed", range(3))
def test_one_trace_stands_for_all_that_went_alike(seed, monkeypatch):
    groups, together = analysed(repeated_runs(seed))
    alike = Traces.alike
    monkeypatch.setattr(Traces, "alike", lambda self, marks: alike(self, np.arange(len(marks))))
    traces, apart = analysed(repeated_runs(seed))
    assert 2 * groups < traces
    assert together[0]["repair"]["loops"] > 100
    assert together == apart
