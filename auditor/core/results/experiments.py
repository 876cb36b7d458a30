"""The `experiments` of a result document."""

from typing import TypedDict

from auditor.core.results.citations import TraceName
from auditor.core.results.values import Estimate


class Difference(TypedDict):
    identical_share: Estimate
    effect: Estimate
    noise_floor: Estimate


class ArmComparison(Difference):
    """One arm against the baseline, case by case."""

    baseline: str
    arm: str
    pairs: int
    p: float | None
    only_arm: int
    only_baseline: int
    winner: str | None
    traces: list[TraceName]


class ArmResult(TypedDict):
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
