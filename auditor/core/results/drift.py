"""The part of the `panel` block on how each judge's rates have moved over time."""

from typing import Literal, NotRequired, TypedDict

from auditor.core.results.citations import TraceName
from auditor.core.results.values import Estimate, Time

Rate = Literal["false_accepts", "false_rejects", "pass_rate"]


class Switch(TypedDict):
    """A component's change of model or of prompt."""

    time: Time
    component: str
    of: Literal["model", "prompt"]
    before: list[str]
    after: list[str]


class Shift(TypedDict):
    """A rate as it is now, beside its level until `time`. The data place that between `earliest` and `latest`."""

    time: Time
    earliest: Time
    latest: Time
    before: Estimate
    after: Estimate
    near: list[Switch]
    traces: list[TraceName]


class RatesBetween(TypedDict):
    since: Time
    until: Time
    pass_rate: Estimate
    false_accepts: Estimate
    false_rejects: Estimate


class JudgeDrift(TypedDict):
    """One judge over time. `shifts` holds the error rates that rose, and the pass rate if it moved."""

    stretches: list[RatesBetween]
    switches: list[Switch]
    shifts: dict[Rate, Shift]
    # Why a rise in an error rate would go unseen.
    unwatched: dict[Rate, str]


class Drifting(TypedDict):
    # By judge.
    drift: NotRequired[dict[str, JudgeDrift]]
