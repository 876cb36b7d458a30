"""The `cost` block of the result document."""

from collections.abc import Sequence
from math import inf

from auditor.core.columns.rows import Rows
from auditor.core.cost.spending import Spending
from auditor.core.events import ROLES, Event, Label
from auditor.core.repair.loops import Loop, how_many
from auditor.core.repair.outcomes import CONVERGED
from auditor.core.results.cost import ComponentCost, Cost, Waste
from auditor.core.results.repair import RepairLoops

Stretch = tuple[Loop, int, float]


def cost_block(spending: Spending, loops: Sequence[Loop], repair: RepairLoops | None) -> Cost | None:
    if not spending:
        return None
    history = spending.history
    components = {
        name: cost
        for name, own in sorted(spending.events.by(lambda event: event.component).items())
        if (cost := _component(spending, own))["calls"]
    }
    total, waste = spending.of(spending.events), _waste(spending, loops, repair)
    # Where no price is known, even a waste of nothing has none.
    nothing = 0.0 if total["priced_usd"] else total["usd"]
    return {
        **total,
        "wasted_usd": waste["wasted"]["usd"] if waste and waste["wasted"]["calls"] else nothing,
        "traces": len(history.traces),
        "components": components,
        "unpriced_models": spending.unpriced_models,
        **waste,
    }


def _never_passed(loops: Sequence[Loop]) -> list[Stretch]:
    """A loop that is still open, or whose last answer cannot be read, may yet have passed."""
    return [(loop, 0, inf) for loop in loops if loop.is_decided and loop.outcome != CONVERGED]


def _waste(spending: Spending, loops: Sequence[Loop], repair: RepairLoops | None) -> Waste:
    if not (loops and repair):
        return {}
    failed, passed = _never_passed(loops), _after_passing(loops)
    waste: Waste = {
        "never_passed": {**spending.between(failed), "loops": _count(failed)},
        "after_passing": {**spending.between(passed), "loops": _count(passed)},
        "wasted": spending.between([*failed, *passed]),
    }
    if (useful := repair["payoff"]["after"]) is not None:
        late: list[Stretch] = [
            (loop, first, inf)
            for loop in loops
            if loop.is_decided and _last(loop) >= (first := loop.checks[0].attempt + useful + 1)
        ]
        waste["past_useful"] = {
            **spending.between(late),
            "loops": _count(late),
            "repairs": useful,
            "passed": how_many(loop for loop, _, _ in late if (loop.converged_after or 0) > useful),
        }
    return waste


def _component(spending: Spending, events: Rows[Event]) -> ComponentCost:
    roles = {event.role for event in events.forms}
    return {
        **spending.of(events),
        "roles": [role for role in ROLES if role in roles],
        "advisory": all(spending.history.is_advisory(one) or isinstance(one, Label) for one in events.forms),
    }


def _passed_at(loop: Loop) -> int | None:
    """The attempt of the pass that held."""
    repairs = loop.converged_after
    return None if repairs is None else loop.checks[0].attempt + repairs


def _last(loop: Loop) -> int:
    return max([loop.checks[-1].attempt, *(repair.attempt or 0 for repair in loop.repairs)])


def _after_passing(loops: Sequence[Loop]) -> list[Stretch]:
    return [
        (loop, attempt + 1, inf)
        for loop in loops
        if (attempt := _passed_at(loop)) is not None and _last(loop) > attempt
    ]


def _count(stretches: Sequence[Stretch]) -> int:
    return how_many(loop for loop, _, _ in stretches)
