"""The keys of a judge that gives grades or scores, and of one that picks one answer of two."""

from typing import TypedDict

from auditor.core.results.citations import TraceName
from auditor.core.results.values import Estimate


class Grading(TypedDict, total=False):
    rank_correlation: Estimate
    # The rank correlation of a judge that orders the items perfectly. It is far below 1 when bad work is rare.
    rank_ceiling: float
    # These two only against graded labels. The offset is the judge's grade minus the label's.
    weighted_kappa: Estimate
    mean_offset: Estimate


class SlotWins(TypedDict):
    """Of the pairs that were judged in both orders, those that one slot won both times."""

    pairs: int
    first: int
    second: int
    traces: list[TraceName]


class Pairing(TypedDict, total=False):
    # Above 0, the judge prefers the answer that it sees first.
    position_bias: Estimate
    slot_wins: SlotWins


class GradesAndPairs(Grading, Pairing):
    pass
