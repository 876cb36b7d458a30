"""The form of every figure that is uncertain."""

from typing import NotRequired, TypedDict


class Estimate(TypedDict):
    """A value with its 95% interval and sample size, or a null value and the reason why there is none."""

    value: float | None
    low: NotRequired[float]
    high: NotRequired[float]
    n: NotRequired[int]
    reason: NotRequired[str]
    # What the figure takes for granted.
    note: NotRequired[str]
