"""`panel.advice` and `panel.keep`: whether fewer judges would decide better."""

from typing import Literal, NotRequired, TypedDict

from auditor.core.results.cost import Spend
from auditor.core.results.values import Estimate

# Only `better` and `idle` drop a judge.
Conclusion = Literal["better", "idle", "no-gain", "unsettled", "depends", "catches", "trivial", "unknown"]


class Option(TypedDict):
    """Fewer judges. `error` is measured on items that had no say in choosing them, and `gain` is its fall."""

    judges: list[str]
    error: float
    gain: Estimate
    # The gain is above zero however often it is looked at.
    settled: bool


class Comparison(TypedDict, total=False):
    """Errors are shares of the labelled items, each of which counts as much as `basis` says."""

    basis: Literal["accuracy", "balanced", "cost"]
    false_accept_cost: float
    # Of today's judges together.
    error: float
    passing_everything: float
    # The option that the conclusion is about, and the best single judge.
    fewer: Option
    alone: Option
    # The best panel of the size that was asked for, if that is fewer than today.
    of_size: Option
    drop: list[str]
    # Of the judges that are kept.
    false_accepts: Estimate
    false_rejects: Estimate


class Advice(Comparison):
    conclusion: Conclusion
    # How the judges were taken to combine.
    combine: str
    # Why it is `unknown`.
    reason: NotRequired[str]
    # What the judges in `drop` have cost, where the advice is to drop them.
    saves: NotRequired[Spend]


class ErrorsRemoved(TypedDict, total=False):
    """The share of the best judge's errors that the judges avoid together. It is negative when they add some."""

    overall: Estimate
    bad_items: Estimate


class Advised(TypedDict, total=False):
    advice: Advice
    # Absent unless the advice is to drop a judge.
    keep: list[str]
    errors_removed: ErrorsRemoved
