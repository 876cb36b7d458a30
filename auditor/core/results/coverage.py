"""The blocks that say what was read: `activity`, `window` and `coverage`."""

from typing import Literal, NotRequired, TypedDict

from auditor.core.results.values import Time

VerdictCount = Literal["passed", "failed", "other", "unread", "errors", "unrecorded"]


class Activity(TypedDict):
    events: int
    traces: int
    envs: list[str]


# The stretch that the statistics rest on, and how many events lie outside it.
Window = TypedDict("Window", {"from": Time, "to": Time, "left_out": int})


class Support(TypedDict):
    """The application tried again after `retried` of `fails`, and moved on after `moved_on` of `passes`."""

    fails: int
    retried: int
    passes: int
    moved_on: int


class Inference(TypedDict):
    """Where a judge's verdict was inferred to be, in words."""

    answers: list[str]
    support: Support | None


class VerdictCounts(TypedDict, total=False):
    """Each of `verdicts` is counted as one of the rest. `other` is a class or a bare score."""

    verdicts: int
    passed: int
    failed: int
    other: int
    unread: int
    errors: int
    unrecorded: int


class StepCoverage(VerdictCounts):
    """One component. Only a judge has counts of verdicts."""

    roles: list[str]
    calls: int
    # A judge that only watches. Its verdicts are not in the point's counts.
    advisory: NotRequired[bool]
    read_as: NotRequired[dict[str, int]]
    unread_because: NotRequired[dict[str, int]]
    inferred: NotRequired[Inference]


class Coverage(VerdictCounts):
    """A point's model calls, and what became of each verdict. `question` is asked when no judge was found."""

    calls: int
    steps: int
    components: dict[str, StepCoverage]
    cautions: NotRequired[list[str]]
    question: NotRequired[str]
