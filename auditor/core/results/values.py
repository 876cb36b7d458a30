"""The estimates and times that every block is made of."""

from typing import Annotated, NotRequired, TypedDict

from msgspec import Meta


class Estimate(TypedDict):
    """A value with its 95% interval and sample size, or a null value and the reason why there is none."""

    value: float | None
    low: NotRequired[float]
    high: NotRequired[float]
    n: NotRequired[int]
    reason: NotRequired[str]
    # What the figure takes for granted.
    note: NotRequired[str]


Time = Annotated[str, Meta(extra_json_schema={"format": "date-time"})]

# Either end may be open.
TimeRange = TypedDict("TimeRange", {"from": Time | None, "to": Time | None})
