"""Follows a name through keys, aliases, pools and fallbacks to the models behind it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from auditor.core.config import Component, Config, Location, Name
from auditor.core.events import NO_MODEL
from auditor.core.identity import Identity, identify


@dataclass(frozen=True)
class Step:
    kind: str  # component, key, alias, fallback or model
    name: str
    at: Location | None = None


@dataclass(frozen=True)
class Route:
    """One way in which a component reaches a model."""

    steps: tuple[Step, ...]
    model: Identity

    @property
    def key(self) -> str | None:
        return next((step.name for step in self.steps if step.kind == "key"), None)

    @property
    def is_fallback(self) -> bool:
        return any(step.kind == "fallback" for step in self.steps)


class Resolver:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.served = cache(self._served)
        self.identify = cache(self._identify)

    def bound_key(self, component: Component) -> Name | None:
        """The first key of the lookup chain that the configuration binds."""
        return next((key for key in component.keys if key.text in self._config.models), None)

    def declared(self, component: Component) -> list[Route]:
        start = (Step("component", component.name, component.at),)
        if component.model:
            return self.routes(component.model.text, component.model.at, start)
        key = self.bound_key(component)
        return self.routes(key.text, key.at, start) if key else []

    def routes(self, name: str, at: Location | None = None, start: tuple[Step, ...] = ()) -> list[Route]:
        """The shortest route to each model, with routes in normal service before fallbacks."""
        routes: dict[str, Route] = {}
        expanded: set[str] = set()
        normal, standby = [(name, at, start)], []
        while normal or standby:
            name, at, steps = (normal or standby).pop(0)
            own = {step.name for step in steps if step.kind in ("key", "alias")}
            # A key may be named after its model, as in `gpt-4o: gpt-4o`.
            onward = [] if name in own else list(self._onward(name))
            if not onward:
                model = identify(name)
                routes.setdefault(model.key, Route((*steps, Step("model", name, at)), model))
            elif name not in expanded:
                expanded.add(name)
                for target, added in onward:
                    is_fallback = any(step.kind == "fallback" for step in (*steps, *added))
                    (standby if is_fallback else normal).append((target.text, target.at, (*steps, *added)))
        return list(routes.values())

    def _onward(self, name: str) -> Iterator[tuple[Name, tuple[Step, ...]]]:
        if alias := self._config.aliases.get(name):
            yield alias, (Step("alias", name, alias.at),)
        elif binding := self._config.models.get(name):
            key = Step("key", name, binding.at)
            yield from ((member, (key,)) for member in binding.pool)
            yield from ((spare, (key, Step("fallback", spare.text, spare.at))) for spare in binding.fallbacks)

    def _identify(self, name: str) -> Identity:
        return _only_model(self.routes(name)) or identify(name)

    def _served(
        self, point: str, component: str, model: str | None, requested: str | None, key: str | None
    ) -> Identity | None:
        if model:
            return self.identify(model)
        if requested:
            return _only_model(self.routes(requested))
        if key in self._config.models:
            return _only_model(self.routes(key))
        declared = self._config.point(point).components.get(component)
        return _only_model(self.declared(declared)) if declared else None


def _only_model(routes: list[Route]) -> Identity | None:
    models = [route.model for route in routes if not route.is_fallback]
    return models[0] if len(models) == 1 else None


def is_code(model: Identity) -> bool:
    return model.key == NO_MODEL
