"""Findings, their evidence, and the checks that could not be made."""

from typing import NotRequired, TypedDict

from auditor.core.results.citations import EventId, TraceName
from auditor.core.results.judges import AcceptRates
from auditor.core.results.models import ModelRoute, Place
from auditor.core.results.panel import Cofailure, Tolerance
from auditor.core.results.values import Estimate, Time

# The decisions that were made while a finding on shared models was live.
Exposure = TypedDict(
    "Exposure",
    {
        "from": Time,
        "to": Time,
        "decisions": int,
        "trace_count": int,
        "traces": list[TraceName],
        "events": list[EventId],
    },
)


class ModelPath(ModelRoute):
    """A component's route to a model, as the configuration or the events show it."""

    source: str
    component: str
    role: str


class Evidence(TypedDict, total=False):
    """What a finding rests on. Each rule gives some of these keys."""

    # Of any rule.
    sources: list[str]
    events: list[EventId]
    traces: list[TraceName]
    location: Place
    latest: Time
    status: str
    # Of shared models.
    paths: list[ModelPath]
    guessed_roles: list[str]
    exposure: Exposure
    tolerance: Tolerance
    # Of incidents.
    occurrences: int
    arrived: Time
    protected: list[str]
    open: int
    renewed: int
    min_agents: int
    min_sessions: int
    # Of a checker that fails, is silent or cannot be read.
    failed: Estimate
    last_event: Time
    unread: Estimate
    reasons: dict[str, int]
    unrecorded: int
    labels: int
    # Of a panel.
    effective_votes: Estimate
    cofailure: Cofailure
    effective_votes_on_bad_items: Estimate
    errors_removed: Estimate
    held_out_gain: Estimate
    majority_accuracy: Estimate
    best_judge: str
    # Of a decision.
    false_accepts: Estimate
    false_rejects: Estimate
    # Of one judge.
    informedness: Estimate
    rank_correlation: Estimate
    blind_share: Estimate
    p: float | None
    ceiling: float | None
    depth: int
    rate: Estimate
    ece: float | None
    brier: float
    accuracy: Estimate
    log_odds: Estimate
    own: AcceptRates
    others: AcceptRates
    distance: float
    peer_distance: float
    farthest: int
    untied_tasks: int
    changed_at: Time
    before: Estimate
    after: Estimate
    # Of repair loops and watchdogs.
    not_converged: Estimate
    really_bad: Estimate
    try_passes: Estimate
    classes: dict[str, int]
    false_renew: Estimate
    false_kill: Estimate
    # Of experiments. A judge's self-preference has an effect too, and its calibration a plain noise floor.
    identical_share: Estimate
    effect: Estimate
    noise_floor: Estimate | float


class WaiverTerms(Place):
    reason: str
    until: Time | None
    author: str | None


class Finding(TypedDict):
    """One cause for which a rule fires at a point. Only a server gives it a `state`, and only a report times."""

    id: str
    rule: str
    rule_version: int
    severity: str
    point: str
    cause: str
    components: list[str]
    models: list[str]
    summary: str
    remedy: str
    evidence: Evidence
    waived: bool
    waiver: NotRequired[WaiverTerms]
    expired_waiver: NotRequired[WaiverTerms]
    state: NotRequired[str]
    opened_at: NotRequired[Time]
    resolved_at: NotRequired[Time]
    carried_over: NotRequired[bool]


class NotAssessed(TypedDict):
    """A rule that could not tell, about `components` or else about the whole point."""

    rule: str
    point: str
    reason: str
    components: NotRequired[list[str]]
