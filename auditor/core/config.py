"""What a team declares about its models and decision points."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import msgspec

from auditor.core.answers import Answer
from auditor.core.events import EVERY_POINT, Event
from auditor.core.folding import Fold

# How judges' verdicts become one decision.
MAJORITY, ALL, ANY, CASCADE = COMBINES = ("majority", "all", "any", "cascade")
# Which of an item's labels is its truth.
LATEST = "latest"
LABEL_RULES = (LATEST, MAJORITY)


@dataclass(frozen=True)
class Location:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Name:
    """A model or key, where the configuration spells it."""

    text: str
    at: Location | None = None
    # A router passes such a name to the provider as it is, even when a key is spelled the same.
    literal: bool = False
    # Its owner chose the name, as with an Azure deployment, so the spelling proves nothing.
    arbitrary: bool = False


@dataclass(frozen=True)
class Binding:
    """What a key stands for: one model or a pool, and what takes over when those fail."""

    at: Location
    pool: tuple[Name, ...]
    fallbacks: tuple[Name, ...] = ()


@dataclass(frozen=True)
class Component:
    name: str
    role: str
    at: Location
    model: Name | None = None
    keys: tuple[Name, ...] = ()
    sees: tuple[Name, ...] = ()
    max_attempts: int | None = None
    timeout_s: float | None = None
    under_lease: bool | None = None
    on_failure: Mapping[str, Name] = field(default_factory=dict)
    answer: Answer | None = None
    # A judge that only watches.
    advisory: bool = False
    role_guessed: bool = False
    # A clause that says why the file cannot settle the model.
    unresolved_because: str | None = None
    # The generators whose work this judge is never given.
    skips: frozenset[str] = frozenset()


@dataclass(frozen=True)
class PointConfig:
    at: Location | None = None
    components: Mapping[str, Component] = field(default_factory=dict)
    guards: tuple[str, ...] = ()
    passing: tuple[str, ...] = ()
    threshold: float | None = None
    # More words or scores that mean "no answer".
    missing: tuple[str, ...] = ()
    combine: str | None = None
    labels: str = LATEST
    # In false rejects. None weighs both classes the same in total.
    false_accept_cost: float | None = None
    min_agents: int = 2
    min_sessions: int = 2
    protected: tuple[str, ...] = ()
    polling_tools: tuple[str, ...] = ()
    volatile_fields: tuple[str, ...] = ()
    expect_every: int | None = None
    # Other tools' files cannot state guards or budgets, so their absence there says nothing.
    imported: bool = False

    @cached_property
    def advisory(self) -> frozenset[str]:
        """The judges that only watch."""
        return frozenset(name for name, one in self.components.items() if one.advisory)

    @cached_property
    def live(self) -> "PointConfig":
        """Without them. A point that declares nothing else is as good as undeclared."""
        if not self.advisory:
            return self
        live = replace(
            self, components={name: one for name, one in self.components.items() if not one.advisory}
        )
        return _UNDECLARED if replace(live, at=None) == _UNDECLARED else live


_UNDECLARED = PointConfig()


@dataclass(frozen=True)
class Waiver:
    """Covers a finding whose components and models all lie within its own; empty means any."""

    rule: str
    point: str | None
    reason: str
    until: int | None
    components: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    author: str | None = None
    at: Location | None = None


@dataclass(frozen=True)
class RuleConfig:
    severity: str | None = None
    thresholds: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Config:
    models: Mapping[str, Binding] = field(default_factory=dict)
    aliases: Mapping[str, Name] = field(default_factory=dict)
    points: Mapping[str, PointConfig] = field(default_factory=dict)
    waivers: tuple[Waiver, ...] = ()
    rules: Mapping[str, RuleConfig] = field(default_factory=dict)
    # What the files leave to the environment or to other files, which are never read.
    notes: tuple[str, ...] = ()
    fold_points: Fold = field(default_factory=Fold)
    fold_components: Fold = field(default_factory=Fold)

    def folded_point(self, name: str) -> str:
        return name if name == EVERY_POINT else self.fold_points.name(name, self.points)

    def folded_component(self, point: str, name: str) -> str:
        return self.fold_components.name(name, self.point(point).components)

    def folded(self, event: Event) -> Event:
        """The very same object when no rule concerns it."""
        if not (self.fold_points or self.fold_components):
            return event
        point = self.folded_point(event.point)
        component = event.component and self.folded_component(point, event.component)
        if (point, component) == (event.point, event.component):
            return event
        return msgspec.structs.replace(event, point=point, component=component)

    def point(self, name: str) -> PointConfig:
        return self.points.get(name, _UNDECLARED)

    def binding(self, key: str) -> Binding | None:
        """An exact key, else the most specific wildcard such as `team/*`, with its suffix filled in."""
        if key in self.models:
            return self.models[key]
        for pattern in self._wildcards:
            prefix, _, suffix = pattern.partition("*")
            if key.startswith(prefix) and key[len(prefix) :].endswith(suffix):
                rest = key[len(prefix) :].removesuffix(suffix)
                found = self.models[pattern]
                pool = tuple(replace(name, text=name.text.replace("*", rest)) for name in found.pool)
                return replace(found, pool=pool)
        return None

    def binds(self, key: str) -> bool:
        return key in self.aliases or self.binding(key) is not None

    @cached_property
    def _wildcards(self) -> list[str]:
        return sorted((key for key in self.models if "*" in key), key=len, reverse=True)
