"""`cost`: tokens and US dollars, each call once."""

from typing import TypedDict


class Spend(TypedDict):
    """What some calls used. A figure is null when no call records it."""

    calls: int
    input_tokens: int | None
    output_tokens: int | None
    # Of the calls that record their use. It is null as well when one of them has no known price.
    usd: float | None
    # Of the calls whose cost is known, so a floor. `estimated_usd` is the part that comes from list prices.
    priced_usd: float
    estimated_usd: float
    # Calls with tokens but no known price, and calls with neither tokens nor a cost.
    unpriced_calls: int
    unrecorded_calls: int


class ComponentCost(Spend):
    roles: list[str]
    advisory: bool


class LoopCost(Spend):
    loops: int


class LateCost(LoopCost):
    """Of the attempts after so many `repairs`, which brought `passed` loops to a pass."""

    repairs: int
    passed: int


class Waste(TypedDict, total=False):
    """Absent at a point without loops."""

    # All calls on the items whose loops ended without a pass.
    never_passed: LoopCost
    # The attempts that followed a pass that held.
    after_passing: LoopCost
    # Those two together.
    wasted: Spend
    # Present where attempts are shown to stop paying. It overlaps the others.
    past_useful: LateCost


class Cost(Spend, Waste):
    wasted_usd: float | None
    traces: int
    components: dict[str, ComponentCost]
    unpriced_models: list[str]
