"""The `watchdog` block."""

from typing import Literal, TypedDict

from auditor.core.results.citations import TraceName
from auditor.core.results.values import Estimate

Rate = Literal["false_renew", "false_kill"]


class LoopingRun(TypedDict):
    trace: TraceName
    tool: str | None
    step: int
    proven: bool
    renewals: int


class Aftermath(TypedDict):
    """What followed the verdicts with one action."""

    action: str | None
    fail_safe: bool
    verdicts: int
    went_on: int
    failed: int
    ended: int
    nothing: int
    succeeded: int


class RunLabelsNeeded(TypedDict):
    more: int
    reason: str


class Mistakes(TypedDict):
    count: int
    of: int


class LaterLooks(TypedDict, total=False):
    """`killed_later` counts, among each rate's mistakes, the runs that were renewed first and killed later."""

    killed_later: dict[Rate, int]


class WatchdogRates(LaterLooks):
    judged_traces: int
    labelled: int
    labels_needed: RunLabelsNeeded
    assumes_random: bool
    mistakes: dict[Rate, Mistakes]
    false_renew: Estimate
    false_kill: Estimate


class Supervision(WatchdogRates):
    """A point's tool calls and their loops, what its watchdogs did, and how often they were wrong."""

    traces: int
    tool_calls: int
    comparable_calls: int
    looping_traces: int
    renewed_loops: int
    repeating_traces: int
    loops: list[LoopingRun]
    verdicts: int
    fail_safes: int
    actions: list[Aftermath]
