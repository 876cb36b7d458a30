"""The `repair` block."""

from typing import NotRequired, TypedDict

from auditor.core.results.citations import TraceName
from auditor.core.results.values import Estimate


class ConvergenceStep(TypedDict):
    attempt: int
    at_risk: int
    converged: int
    share: Estimate


class Payoff(TypedDict):
    """The attempt after which more tries stopped paying. Where it is null, there is only a reason."""

    after: int | None
    reason: NotRequired[str]
    repairs: NotRequired[int]
    spent: NotRequired[int]
    gained: NotRequired[int]
    share: NotRequired[Estimate]


class RunningLoop(TypedDict):
    trace: TraceName
    item: str
    attempt: int
    repeats: int


class StuckLoops(TypedDict):
    loops: int
    open: int
    running: list[RunningLoop]


class Survivor(TypedDict):
    """A defect that was still there after `survived` of the `faced` repairs."""

    defect: str
    survived: int
    faced: int
    loops: int
    trace: TraceName


class Survivors(TypedDict):
    defects: list[Survivor]
    left_out: int


class Convergence(TypedDict):
    """Of one group of loops."""

    ended: int
    converged: int
    share: Estimate
    really_right: NotRequired[Estimate]


class RepairerConvergence(Convergence):
    model: str | None
    family: str | None


class ByRepairer(TypedDict):
    models: list[RepairerConvergence]
    left_out: int


class ReallyRight(TypedDict):
    """Of the converged loops, by the label on the attempt that passed."""

    right: int
    labelled: int
    share: Estimate
    assumes_random: bool


class Curve(TypedDict):
    curve: list[ConvergenceStep]
    curve_reason: NotRequired[str]


class Labelled(TypedDict, total=False):
    really_right: ReallyRight


class RepairLoops(Curve, Labelled):
    """How a point's repair loops ended. `classes` counts them by outcome."""

    loops: int
    classes: dict[str, int]
    ended: int
    not_converged: Estimate
    ended_unread: NotRequired[int]
    reworded: NotRequired[bool]
    payoff: Payoff
    stuck: StuckLoops
    survivors: Survivors
    by_repairer: ByRepairer
    by_sharing: dict[str, Convergence]
    unreadable_verdicts: int
