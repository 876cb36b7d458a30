"""The `panel` block: what the judges of a point are worth together.

A type that is not total is a group of keys that the block has only when there is data for them.
"""

from typing import Literal, NotRequired, TypedDict

from auditor.core.results.advice import Advised
from auditor.core.results.annotators import Annotated
from auditor.core.results.citations import TraceName
from auditor.core.results.decision import Decided, LabelsNeeded
from auditor.core.results.drift import Drifting
from auditor.core.results.grades import GradesAndPairs
from auditor.core.results.judges import JudgeBehaviour
from auditor.core.results.trials import Trials
from auditor.core.results.values import Estimate


class JudgeModels(TypedDict):
    """The models that served a judge, the most used first. `model` and `family` are those of the first."""

    model: str | None
    family: str | None
    models: list[str]


class ErrorKinds(TypedDict, total=False):
    false_accepts: Estimate
    false_rejects: Estimate


class Catches(TypedDict, total=False):
    """The labelled bad items that this judge failed while another judge passed them, and none failed them too."""

    caught_alone: int


class JudgeRates(ErrorKinds):
    accuracy: Estimate


class JudgeFigures(JudgeModels, JudgeRates, Catches, GradesAndPairs):
    """One judge of the current panel. It is measurable once it has both erred and been right often enough."""

    verdicts: int
    missing: int
    measurable: bool


class Correlation(TypedDict):
    """Matrices of judges by judges. φ is null where a pair has too few shared items or errors."""

    judges: list[str]
    phi: list[list[float | None]]
    joint_errors: list[list[int]]
    shared: list[list[int]]


class Correlated(TypedDict, total=False):
    correlation: Correlation


class Cofailure(TypedDict):
    """How often two judges failed on one item, against shuffles of their errors; or nulls and a reason."""

    observed: int | None
    expected: float | None
    p: float | None
    n: NotRequired[int]
    judges: NotRequired[int]
    method: NotRequired[Literal["shuffle", "moments"]]
    reason: NotRequired[str]


class ClassTest(TypedDict, total=False):
    """Given for the bad items alone."""

    measured_judges: int
    cofailure: Cofailure


class TruthClass(Correlated, ClassTest):
    """The panel's worth among the items with one truth."""

    truth: str
    labelled: int
    mean_phi: Estimate
    effective_votes: Estimate


class ByClass(TypedDict, total=False):
    truth_classes: int
    by_class: list[TruthClass]


class Coincident(TypedDict):
    """The items on which two judges or more failed, against independence; or nulls and a reason."""

    observed: int | None
    expected: float | None
    z: float | None
    p: float | None
    n: NotRequired[int]
    reason: NotRequired[str]


class JointFailures(TypedDict):
    cofailure: Cofailure
    coincident: Coincident


class WrongPair(TypedDict):
    """How often two judges that both err give one answer. It is marked when that is clearly above habit."""

    judges: list[str]
    rate: Estimate
    habit: float
    marked: bool


class SameWrongAnswer(TypedDict):
    """What chance and habit would give, and the pairs that are furthest above habit."""

    uniform: float
    habit: float
    measured_pairs: int
    marked_pairs: int
    pairs: list[WrongPair]


class WrongAnswers(TypedDict):
    agreement_when_both_wrong: Estimate
    same_wrong_answer: NotRequired[SameWrongAnswer]


class SizeAccuracy(TypedDict):
    """The mean accuracy of the panels of one size that the judges can form."""

    size: int
    accuracy: float


class Voting(TypedDict):
    """The vote on the labelled items that every judge answered."""

    judges: int
    ties: Estimate
    best_judge: str
    best_accuracy: Estimate
    faults_tolerated: int
    breach_rate: Estimate
    by_size: list[SizeAccuracy]


class AgainstIndependence(TypedDict):
    independent_accuracy: Estimate
    condorcet_gap: Estimate


class VoteFigures(AgainstIndependence):
    voting: NotRequired[Voting]


class AgainstBestJudge(TypedDict):
    """The whole panel's held-out gain over its best judge."""

    gain: Estimate
    judge: NotRequired[str]
    # That judge's held-out accuracy. With the gain, it adds up to the vote's.
    baseline: NotRequired[float]


class Recommendation(TypedDict):
    """The best panel of a size, which is recommended only if it clearly beats the best judge."""

    size: int
    recommended: bool
    gain: Estimate
    judges: NotRequired[list[str]]
    best_judge: NotRequired[str]


class AgreeingPair(TypedDict):
    """How often two judges give the same answer, right or wrong."""

    judges: list[str]
    agreement: Estimate
    kappa: float | None


class SecondOpinion(TypedDict):
    """The share of a judge's passes that another judge fails."""

    judge: str
    shadow: str
    same_family: bool | None
    overturned: Estimate


class AgreementFigures(TypedDict):
    agreement: Estimate
    alpha: Estimate
    fleiss_kappa: float | None
    closest_pairs: NotRequired[list[AgreeingPair]]
    second_opinions: NotRequired[list[SecondOpinion]]


class Worth(TypedDict):
    items: int
    labelled: int
    measured_judges: int
    mean_phi: Estimate
    effective_votes: Estimate
    eigenvalue_votes: float | None
    majority_accuracy: Estimate


class Headline(Worth):
    judges: dict[str, JudgeModels]


class Dates(TypedDict):
    since: str | None
    until: str | None


class EarlierPanel(Headline, Dates):
    """The panel as it was until a judge changed model."""


class PanelReport(
    Worth, Decided, Advised, Correlated, ByClass, JointFailures, WrongAnswers, VoteFigures, AgreementFigures
):
    """What follows from a table of verdicts and labels alone."""

    judges: dict[str, JudgeFigures]
    complete: int
    notes: list[str]
    recommendation: Recommendation
    against_best_judge: AgainstBestJudge
    labels_needed: LabelsNeeded
    shared_miss_traces: list[TraceName]
    periods: list[EarlierPanel]


class ChangedJudge(TypedDict):
    """A judge's models before and after a change, and its prompt versions if those changed."""

    judge: str
    before: list[str]
    after: list[str]
    prompts_before: NotRequired[list[str]]
    prompts_after: NotRequired[list[str]]


class PanelChange(TypedDict):
    """When a panel began, and the judges whose models set it apart from the one before."""

    time: str | None
    judges: list[ChangedJudge]


class Stretch(TypedDict):
    """One point of the trend. `period` numbers the panels from the earliest that is listed."""

    period: int
    since: str
    until: str
    measured_judges: int
    effective_votes: Estimate


class FaultsTolerated(TypedDict):
    """The sizes of the groups that fail together, and how many may fail within each bound."""

    groups: list[int]
    byzantine: int
    majority: int


class Tolerance(TypedDict):
    """The faults that a panel survives if judges fail alone, by model, or by family."""

    seats: FaultsTolerated
    models: FaultsTolerated
    families: FaultsTolerated


class Structure(TypedDict, total=False):
    # Absent when the judges answer different questions, and so are no panel.
    tolerance: Tolerance


class PanelOverTime(PanelReport, Dates, Structure):
    changes: list[PanelChange]
    trend: list[Stretch]


class CriterionFigures(TypedDict):
    """The verdicts on one criterion, or on all together, against their own labels."""

    verdicts: int
    passed: int
    accuracy: Estimate


class ByCriterion(TypedDict, total=False):
    # By criterion, then by judge.
    criteria: dict[str, dict[str, CriterionFigures]]
    all_criteria: CriterionFigures


class Panel(PanelOverTime, Annotated, ByCriterion, JudgeBehaviour, Trials, Drifting):
    """What the current panel and each of its judges are worth, with earlier panels beside it."""
