"""The `corroboration` block."""

from typing import TypedDict

from auditor.core.results.citations import TraceName
from auditor.core.results.values import Time


class FactSupport(TypedDict):
    """The sightings behind one promoted fact."""

    item: str
    trace: TraceName
    time: Time
    standing: str
    sightings: int
    agents: int
    sessions: int
    models: int
    agent_names: list[str]
    model_names: list[str]


class Corroboration(TypedDict):
    """The facts that a point promoted, the worst supported first. `standings` counts all of them."""

    promotions: int
    min_agents: int
    min_sessions: int
    standings: dict[str, int]
    facts: list[FactSupport]
    left_out: int
