"""The `models` block: who runs on which model."""

from typing import NotRequired, TypedDict

from auditor.core.results.panel import Tolerance


class Place(TypedDict, total=False):
    """A line of a file. Both keys are absent where no file is behind it."""

    file: str
    line: int


class RouteStep(Place):
    kind: str
    name: str


class ModelRoute(TypedDict):
    """How a component comes to run on a model. `model` and `family` are null when the name does not tell."""

    name: str
    key: str
    model: str | None
    family: str | None
    fallback: bool
    steps: list[RouteStep]


class ObservedRoute(ModelRoute):
    calls: int


class SeatModels(TypedDict):
    """A component in one role, with the models that the configuration declares and that the events show."""

    component: str
    role: str
    is_declared: bool
    role_guessed: bool
    keys: list[str]
    declared: list[ModelRoute]
    observed: list[ObservedRoute]


class SeatCheck(TypedDict):
    """What a checker shares with what it checks. Both are positions in `seats`."""

    checker: int
    checked: int
    shares: str


class Earlier(TypedDict):
    """What held earlier in a report's time and not at its end: findings' summaries, and reasons for doubt."""

    found: list[str]
    unknown: list[str]


class Models(TypedDict):
    """A point's seats, and how close each checker is to what it checks."""

    seats: list[SeatModels]
    checks: list[SeatCheck]
    guards: list[str] | None
    tolerance: NotRequired[Tolerance]
    earlier: NotRequired[Earlier]
