"""Simulated panels, as events."""

import numpy as np

from auditor.core.config import Config
from auditor.core.events import Verdict
from auditor.core.history import History
from auditor.core.panel.block import panel_block
from tests.core.stats.simulated import simulated_errors


def vote(item, judge, verdict="pass", **fields):
    return Verdict(item=item, trace=fields.pop("trace", item), component=judge, verdict=verdict, **fields)


def simulated_votes(items, models=("m1", "m2", "m3"), *, phi=0.4, start=0, truth="pass"):
    """Item by item. The judges are `a`, `b` and so on, one for each model."""
    errors = simulated_errors(np.random.default_rng(start), items, len(models), phi=phi)
    return [
        vote(f"i{item:04}", judge, "fail" if wrong else "pass", model=model, truth=truth)
        for item, row in enumerate(errors, start)
        for judge, model, wrong in zip("abcdefgh", models, row, strict=False)
    ]


def block_of(events, config=None):
    for place, event in enumerate(events):
        event.point, event.received = "p", place
    return panel_block(History("p", events, config or Config(), 0))
