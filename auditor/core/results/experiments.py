"""The `experiments` of a result document."""

from typing import Literal, TypedDict

from auditor.core.results.citations import TraceName
from auditor.core.results.values import Estimate

Conclusion = Literal[
    "winner", "identical", "canary-failed", "too-few", "mixed", "missing-runs", "unsettled", "noise"
]


class Difference(TypedDict):
    identical_share: Estimate
    effect: Estimate
    noise_floor: Estimate


class Tested(TypedDict):
    effect: Estimate
    p: float | None


class Bounds(TypedDict, total=False):
    """The same test with every missing result taken as the worst, and as the best."""

    if_missing_failed: Tested
    if_missing_succeeded: Tested


class MeasuredDifference(Tested, Bounds):
    """The arm minus the baseline, in success when `score` is null. `adjusted_p` has Holm's correction."""

    score: str | None
    adjusted_p: float | None


class MissingRuns(TypedDict):
    """Of the `cases` with a result in either arm, how many each lacks. The test leaves out the `awaited`."""

    cases: int
    arm: int
    baseline: int
    awaited: int
    difference: Estimate
    p: float | None
    unbalanced: bool
    traces: list[TraceName]


class Grounds(TypedDict, total=False):
    """Why there is a winner or none. Results of the first release lack these."""

    conclusion: Conclusion
    measures: list[MeasuredDifference]
    missing: MissingRuns
    unhashed: int
    shown_to_differ: bool


class ArmComparison(Difference, Grounds):
    """One arm against the baseline, case by case. `effect` and `p` are those of the first measure."""

    baseline: str
    arm: str
    pairs: int
    p: float | None
    only_arm: int
    only_baseline: int
    winner: str | None
    traces: list[TraceName]


class MeanScores(TypedDict, total=False):
    scores: dict[str, Estimate]


class ArmResult(MeanScores):
    cases: int
    success: Estimate


class Verification(TypedDict):
    canaries: int
    canaries_passed: int
    repeated_cases: int
    stable_cases: int
    verified: bool


class PointExperiment(Difference, Verification):
    """An experiment as one point sees it."""

    arms: dict[str, ArmResult]
    comparisons: list[ArmComparison]


class Invalidation(TypedDict):
    reason: str
    replaced_by: str | None
    author: str


class Marks(TypedDict, total=False):
    """What people have said of an experiment, which only a server knows."""

    invalid: Invalidation


class Experiment(PointExperiment, Marks):
    """Its `identical_share`, `effect` and `noise_floor` are those of the first comparison."""

    name: str
    point: str
