"""Follows a name through keys, aliases, pools and fallbacks to the models behind it."""

from collections import deque
from dataclasses import dataclass
from functools import cache

from auditor.core.config import Component, Config, Location, Name
from auditor.core.events import NO_MODEL
from auditor.core.identity import Identity, identify


@dataclass(frozen=True)
class Hop:
    kind: str  # component, key, alias, fallback or model
    name: str
    at: Location | None = None


Hops = tuple[Hop, ...]


@dataclass(frozen=True)
class Route:
    """One way in which a component reaches a model."""

    steps: Hops
    model: Identity

    @property
    def keys(self) -> list[str]:
        return [step.name for step in self.steps if step.kind == "key"]

    @property
    def is_fallback(self) -> bool:
        return _falls_back(self.steps)

    @property
    def is_vouched_for(self) -> bool:
        """An alias from the model's name to itself says that it is no other model."""
        return any(step.kind == "alias" and step.name == self.model.name for step in self.steps)


class Resolver:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.served = cache(self._served)
        self.identify = cache(self._identify)

    def bound_key(self, component: Component) -> Name | None:
        """The first key of the lookup chain that the configuration binds."""
        return next((key for key in component.keys if self._config.binds(key.text)), None)

    def declared(self, component: Component) -> list[Route]:
        name = component.model or self.bound_key(component)
        return self.routes(name, (Hop("component", component.name, component.at),)) if name else []

    def routes(self, name: Name, start: Hops = ()) -> list[Route]:
        """The shortest route to each model, with routes in normal service before fallbacks."""
        routes: dict[str, Route] = {}
        expanded: set[str] = set()
        normal: deque[tuple[Name, Hops]] = deque([(name, start)])
        standby: deque[tuple[Name, Hops]] = deque()
        while normal or standby:
            name, steps = (normal or standby).popleft()
            onward = self._onward(name, steps)
            if not onward:
                model = Identity(name.text, None, None) if name.arbitrary else identify(name.text)
                routes.setdefault(model.key, Route((*steps, Hop("model", name.text, name.at)), model))
            elif (marker := f"{onward[0][1][len(steps)].kind} {name.text}") not in expanded:
                expanded.add(marker)
                for target, further in onward:
                    (standby if _falls_back(further) else normal).append((target, further))
        return list(routes.values())

    def _onward(self, name: Name, steps: Hops) -> list[tuple[Name, Hops]]:
        if name.text.casefold() == NO_MODEL:
            return []
        # A key or alias may be named after its model, as in `gpt-4o: gpt-4o`.
        came_from = steps[-1].kind if steps and steps[-1].name == name.text else None
        binding = None if name.literal or came_from == "key" else self._config.binding(name.text)
        alias = None if came_from == "alias" else self._config.aliases.get(name.text)
        if binding and (name.text in self._config.models or not alias):
            via = (*steps, Hop("key", name.text, binding.at))
            spares = [(spare, (*via, Hop("fallback", spare.text, spare.at))) for spare in binding.fallbacks]
            return [(member, via) for member in binding.pool] + spares
        return [(alias, (*steps, Hop("alias", name.text, alias.at)))] if alias else []

    def _identify(self, name: str) -> Identity:
        """A served name that is a known model is taken at its word, unless an alias says otherwise."""
        plain = identify(name)
        return _only_model(self.routes(Name(name, literal=plain.model is not None))) or plain

    def _served(
        self, point: str, component: str, model: str | None, requested: str | None, key: str | None
    ) -> Identity | None:
        if model:
            return self.identify(model)
        if requested:
            return _only_model(self.routes(Name(requested)))
        if key and self._config.binds(key):
            return _only_model(self.routes(Name(key)))
        declared = self._config.point(point).components.get(component)
        return _only_model(self.declared(declared)) if declared else None


def _falls_back(steps: Hops) -> bool:
    return any(step.kind == "fallback" for step in steps)


def _only_model(routes: list[Route]) -> Identity | None:
    models = [route.model for route in routes if not route.is_fallback]
    return models[0] if len(models) == 1 else None


def is_code(model: Identity) -> bool:
    return model.key == NO_MODEL
