"""`panel.trials`: each advisory judge, compared with the live decision on the same items."""

from typing import Literal, NotRequired, TypedDict

from auditor.core.results.values import Estimate

TrialResult = Literal["better", "no-worse", "worse", "undecided"]
RateName = Literal["false_accepts", "false_rejects", "errors"]


class ComparedRate(TypedDict):
    """An error rate of both sides. `difference` is the candidate's minus the live one."""

    live: Estimate
    candidate: Estimate
    difference: Estimate


class TrialRates(TypedDict, total=False):
    """The first two where the answers are pass and fail, and `errors` where they are other classes."""

    false_accepts: ComparedRate
    false_rejects: ComparedRate
    errors: ComparedRate


class SharedWith(TypedDict):
    """How close the candidate would be to a component whose work it would check."""

    component: str
    role: str
    # key, model, fallback, family, distinct or unknown
    shares: str


class Trial(TrialRates):
    # The live judge's name, or `decision` for several combined.
    against: str
    live_judges: list[str]
    result: TrialResult
    reason: str
    # When undecided, about how many more labels would decide. Absent where labels would not.
    labels_needed: NotRequired[int]
    model: str | None
    family: str | None
    # The items that the live side decided and the candidate was asked about. The next four count among them.
    items: int
    labelled: int
    unanswered: int
    disagreements: int
    unlabelled_disagreements: int
    # The correlation of its errors with each live judge's.
    correlations: dict[str, Estimate]
    would_check: list[SharedWith]
    # None when there is no repairer, or a model is unknown.
    shares_repairer_model: bool | None


class Trials(TypedDict, total=False):
    trials: dict[str, Trial]
