"""`panel.decision`: a lone judge's verdict, or several combined, against the labels."""

from typing import Literal, NotRequired, TypedDict

from auditor.core.results.citations import TraceName
from auditor.core.results.values import Estimate

Source = Literal["declared", "observed", "assumed"]
Labelling = Literal["even", "uneven", "last-attempts"]


class LabelsNeeded(TypedDict):
    """How many more labels a useful interval takes."""

    more: int
    reason: str


class Floors(TypedDict):
    """Lower limits that hold however often they are looked at. Findings open on these."""

    false_accepts: float
    false_rejects: float


class DecisionRates(TypedDict):
    """False accepts are a share of the bad work, and false rejects of the good."""

    pass_rate: Estimate
    true_pass_rate: Estimate
    false_accepts: Estimate
    false_rejects: Estimate
    # The share of accepted work that is good.
    precision: Estimate
    at_least: NotRequired[Floors]


class Stage(TypedDict):
    """One judge of a cascade, and the shares of all bad and of all good work that it is the first to fail."""

    judge: str
    saw: int
    failed: int
    bad_removed: Estimate
    good_removed: Estimate


class Informedness(TypedDict):
    """1 − false accepts − false rejects: 1 for a perfect judge, 0 for a coin, below 0 for an inverted one."""

    estimate: Estimate
    # The share of its answers that are passes.
    passes: float
    # An upper limit that holds however often it is looked at.
    at_most: NotRequired[float]


class Decision(DecisionRates):
    """How the judges combine, and what the result lets through."""

    combine: str
    source: Source
    # The items that were passed or failed, and those of them with a label.
    items: int
    labelled: int
    # `uneven` labels depend on what the judges said, and are weighted.
    labelling: Labelling
    labels_needed: LabelsNeeded
    notes: list[str]
    # By judge.
    informedness: dict[str, Informedness]
    false_accept_traces: list[TraceName]
    false_reject_traces: list[TraceName]
    # Present when nothing is declared and `all` fits the labels better than the assumed majority.
    if_all: NotRequired[DecisionRates]
    stages: NotRequired[list[Stage]]


class Decided(TypedDict, total=False):
    decision: Decision
