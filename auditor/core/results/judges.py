"""The part of the `panel` block on how judges behave: on repeats, on their own work, with scores and confidence."""

from typing import NotRequired, TypedDict

from auditor.core.results.citations import TraceName
from auditor.core.results.values import Estimate


class CascadeStep(TypedDict):
    """The share of bad items that pass `depth` checks: fitted, if checks were independent, and counted."""

    depth: int
    passing: Estimate
    if_independent: float
    observed: float | None


class CascadeFit(TypedDict):
    depth: NotRequired[int]
    stops_early: NotRequired[bool]
    curve: list[CascadeStep]
    p: float | None
    ceiling: float | None
    mu: NotRequired[float]
    rho: NotRequired[float]
    blind_share: Estimate


class CascadeFigures(CascadeFit):
    bad_items: int
    repeated: int
    accept_rate: Estimate


class Cascade(CascadeFigures):
    """How many bad items survive repeated checks by one judge. The curve is empty until it can be fitted."""

    traces: list[TraceName]


class Equivocation(TypedDict):
    """How often a judge contradicts itself on identical input."""

    repeated: int
    rate: Estimate
    traces: list[TraceName]


class AcceptRates(TypedDict):
    """The shares of `n` bad outputs that a judge and its peers accepted."""

    n: int
    judge: NotRequired[float]
    peers: NotRequired[float]


class PreferenceFigures(TypedDict):
    own: AcceptRates
    others: AcceptRates
    effect: Estimate
    log_odds: NotRequired[Estimate]
    confirmed: NotRequired[bool]


class SelfPreference(PreferenceFigures):
    """Whether a judge is softer on its own model's bad work than neutral peers are."""

    models: list[str]
    traces: list[TraceName]


class ConfidenceBin(TypedDict):
    """The verdicts with about the same stated confidence."""

    confidence: float
    accuracy: Estimate


class Calibration(TypedDict):
    """Whether a judge is right as often as it says it is; or a null `ece` and the reason."""

    n: int
    ece: float | None
    brier: NotRequired[float]
    noise_floor: NotRequired[float]
    confidence: NotRequired[float]
    accuracy: NotRequired[Estimate]
    bins: NotRequired[list[ConfidenceBin]]
    reason: NotRequired[str]


class MajorityVote(TypedDict):
    """The plain majority of the votes that state a confidence."""

    accuracy: Estimate


class WeighedVote(TypedDict):
    """One way to weigh votes by confidence, and its gain over the majority."""

    accuracy: Estimate
    gain: Estimate
    p: float | None


class ConfidenceReplay(TypedDict):
    """What the panel would have decided, had it weighed votes by their stated confidence."""

    majority: MajorityVote
    summed: WeighedVote
    mean: WeighedVote


class FarthestTest(TypedDict):
    farthest: int
    untied_tasks: int
    p: float | None
    reason: NotRequired[str]


class Evaluator(FarthestTest):
    """How far one evaluator's scores lie from the geometric median, and how often they lie farthest."""

    distance: float
    peer_distance: float


class Scores(TypedDict):
    """The evaluators' scores, and how often their mean and their geometric median pick different winners."""

    tasks: int
    evaluators: dict[str, Evaluator]
    winner_flips: Estimate


class InputsCompared(TypedDict):
    """The items on which several judges gave an input hash, and those on which the hashes differ."""

    compared: int
    differing: int


class JudgeBehaviour(TypedDict, total=False):
    # The first four are by judge.
    cascade: dict[str, Cascade]
    equivocation: dict[str, Equivocation]
    self_preference: dict[str, SelfPreference]
    calibration: dict[str, Calibration]
    confidence_replay: ConfidenceReplay
    scores: Scores
    inputs: InputsCompared
