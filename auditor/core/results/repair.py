"""The `repair` block."""

from typing import Literal, NotRequired, TypedDict

from auditor.core.results.citations import TraceName
from auditor.core.results.cost import Spend
from auditor.core.results.drift import Switch
from auditor.core.results.values import Estimate, Time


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


class Saving(TypedDict):
    """What an earlier stop would have done to the ended loops: the repairs `saved`, and the converged loops `lost`."""

    saved: int
    lost: int
    # Of the saved repairs and their checks. Absent where no call records tokens or a cost.
    spend: NotRequired[Spend]


class Limit(Saving):
    repairs: int


class FirstRepeat(Saving):
    """Of the ended loops that `repeated`, some `went_on` to another check. `share` of those passed in the end."""

    repeated: int
    went_on: int
    share: Estimate
    advice: Literal["stop", "go-on", "cannot-tell"]


class Budgets(TypedDict):
    """The ended loops, replayed under each limit and under a stop at the first repeat."""

    loops: int
    converged: int
    repairs: int
    limits: list[Limit]
    first_repeat: FirstRepeat


class Luck(TypedDict):
    """A repairer that mends nothing passes as many of its tries as the judge's false accepts."""

    try_passes: Estimate
    false_accepts: Estimate
    # Only work that passed has labels, so the false accepts may be higher.
    at_least: bool


class Stretch(TypedDict):
    """The loops that began in some stretch of time. `share` of the ended ones converged."""

    ended: int
    converged: int
    open: int
    share: Estimate


class CalendarStretch(Stretch):
    since: Time


class LoopChange(TypedDict):
    """Changes of model or prompt that came together, with the loops since the change before and until the next."""

    switches: list[Switch]
    of_judge: bool
    before: Stretch
    after: Stretch
    result: Literal["more", "fewer", "cannot-tell"]


class OverTime(TypedDict):
    unit: Literal["day", "week"]
    periods: list[CalendarStretch]
    changes: list[LoopChange]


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


class Dated(TypedDict, total=False):
    over_time: OverTime


class RepairLoops(Curve, Labelled, Dated):
    """How a point's repair loops ended. `classes` counts them by outcome."""

    loops: int
    classes: dict[str, int]
    ended: int
    not_converged: Estimate
    ended_unread: NotRequired[int]
    reworded: NotRequired[bool]
    payoff: Payoff
    last_try_passes: NotRequired[Estimate]
    budgets: NotRequired[Budgets]
    luck: NotRequired[Luck]
    stuck: StuckLoops
    survivors: Survivors
    by_repairer: ByRepairer
    by_sharing: dict[str, Convergence]
    unreadable_verdicts: int
