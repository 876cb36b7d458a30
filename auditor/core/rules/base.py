"""What a rule is, and what it may answer."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from auditor.core.config import Location
from auditor.core.results.findings import Evidence
from auditor.core.results.models import Place

LOW, MEDIUM, HIGH, CRITICAL = SEVERITIES = ("low", "medium", "high", "critical")

# How many event ids and traces a finding carries.
EXAMPLES = 20

Subject = TypeVar("Subject")
Thresholds = Mapping[str, float]


@dataclass(frozen=True)
class Hit:
    """One cause for which a rule fires. The cause is part of the finding's id, so it must be stable."""

    cause: str
    components: Sequence[str]
    summary: str
    remedy: str
    evidence: Evidence
    models: Sequence[str] = ()
    severity: str | None = None
    at: Location | None = None
    # The time of the newest evidence; None when the configuration itself shows the cause.
    latest: int | None = None
    # Every trace behind it, where the evidence holds only examples.
    traces: Collection[str] = ()


@dataclass(frozen=True)
class CannotTell:
    """Too little is known, about `components` or else about the whole point."""

    reason: str
    components: Sequence[str] = ()


def unsettled(sign: str, components: Sequence[str] = ()) -> CannotTell:
    """For a figure that would pass a single test, but not one that is repeated after every batch."""
    return CannotTell(f"{sign}, but chance could still explain that; more data will settle it", components)


Outcomes = Iterable[Hit | CannotTell]


@dataclass(frozen=True, kw_only=True)
class Rule(Generic[Subject]):
    id: str
    title: str
    severity: str
    fires_when: str
    why: str
    example: str
    remedy: str
    applies: Callable[[Subject], object]
    check: Callable[[Subject, Thresholds], Outcomes]
    thresholds: Thresholds = field(default_factory=dict)
    # An incident counts occurrences and is closed by a person; a state resolves with its cause.
    incident: bool = False
    # A statistic can hover at its threshold, so its resolution is announced only once it has held.
    statistical: bool = False
    # It takes the judges for a panel, so it is not assessed while that is a reader's guess.
    compares_judges: bool = False
    # Its remedy is another judge, so its page leads to a trial of one.
    leads_to_trial: bool = False
    # The block of the point whose figures are behind the finding.
    topic: str = "models"
    version: int = 1

    @property
    def example_is_code(self) -> bool:
        return not self.example.endswith(".")


def located(at: Location | None) -> Place:
    return {"file": at.file, "line": at.line} if at else {}


def rank(severity: str) -> int:
    return SEVERITIES.index(severity)
