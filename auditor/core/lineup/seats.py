"""A seat is one component in one role, with what it is declared to run on and what it was seen on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import msgspec

from auditor.core.advice.voting import Shown
from auditor.core.config import Component, Config, Name
from auditor.core.events import GENERATOR, JUDGE, REPAIRER, ROLES
from auditor.core.identity import Identity
from auditor.core.lineup.calls import GROUPER, SUPERVISED, Call, still_current
from auditor.core.resolution import Hop, Resolver, Route, is_code

CONFIGURATION, EVENTS = SOURCES = ("configuration", "events")
# One component often does both: it writes a draft, and writes it again after a failed check.
WRITERS = (GENERATOR, REPAIRER)
_ROLE_ORDER = (*ROLES, SUPERVISED, GROUPER)


@dataclass(eq=False)
class Seat:
    role: str
    name: str
    component: Component | None = None
    declared: list[Route] = field(default_factory=list)
    observed: dict[Route, list[Call]] = field(default_factory=dict)
    calls: list[Call] = field(default_factory=list)

    def routes(self, source: str) -> list[Route]:
        """A component that was never seen is taken to run as declared. Code and people share nothing."""
        routes = list(self.observed) if source == EVENTS and self.observed else self.declared
        return [route for route in routes if not is_code(route.model)]

    def main_route(self, source: str) -> Route | None:
        """The route of most of its calls; as declared, the first in normal service."""
        routes = (route for route in self.routes(source) if not route.is_fallback or route in self.observed)
        return max(
            routes,
            key=lambda route: len(self.observed.get(route, ())) if source == EVENTS else 0,
            default=None,
        )

    def routes_in(self, event: str | None) -> list[Route]:
        """The routes taken in one event; failing that, those declared for normal service."""
        seen = [route for route, calls in self.observed.items() if any(call.event == event for call in calls)]
        routes = seen or [route for route in self.declared if not route.is_fallback]
        return [route for route in routes if not is_code(route.model)]

    @property
    def all_routes(self) -> list[Route]:
        return [route for route in (*self.declared, *self.observed) if not is_code(route.model)]

    @property
    def is_code(self) -> bool:
        return bool(self.declared or self.observed) and not self.all_routes

    @property
    def is_pinned(self) -> bool:
        """The configuration says which models serve it. An unknown name may still be the shared model."""
        models = [route.model for route in self.declared if not route.is_fallback]
        return bool(models) and all(model.model or is_code(model) for model in models)

    @property
    def is_unresolved(self) -> bool:
        return not self.is_code and not (self.all_routes and all(r.model.model for r in self.all_routes))


class Lineup:
    def __init__(
        self,
        point: str,
        config: Config,
        calls: Iterable[Call],
        config_since: int | None = None,
        shown: Shown = "nothing",
    ):
        """`config_since` is when the configuration was stored; None counts every call against it."""
        self.point = point
        self.config = config
        self.declared = config.point(point).live
        self.is_stated = self.declared.at is not None and not self.declared.imported
        self.config_since = config_since
        # What the analysis shows of how the judges combine.
        self.shown = shown
        self.resolver = Resolver(config)
        advisory = config.point(point).advisory
        self.calls = still_current([c for c in calls if not (c.role == JUDGE and c.component in advisory)])
        seats = {
            (component.role, name): Seat(component.role, name, component, self.resolver.declared(component))
            for name, component in self.declared.components.items()
        }
        for call in _with_extractors(self.calls):
            place = call.role, call.component
            seat = seats[place] = seats.get(place) or self._undeclared_seat(*place)
            seat.calls.append(call)
            for route in self._observed(seat, call):
                seat.observed.setdefault(route, []).append(call)
        self.seats = sorted(seats.values(), key=lambda seat: (_ROLE_ORDER.index(seat.role), seat.name))
        self.roles = {seat.role for seat in self.seats}

    def _undeclared_seat(self, role: str, name: str) -> Seat:
        """What is declared of a generator holds when it repairs, and the other way round."""
        component = self.declared.components.get(name)
        if component and role in WRITERS and component.role in WRITERS:
            return Seat(role, name, component, self.resolver.declared(component))
        return Seat(role, name)

    def of(self, *roles: str) -> list[Seat]:
        return [seat for seat in self.seats if seat.role in roles]

    @property
    def panels(self) -> list[list[Seat]]:
        """The judges that vote on each question. Judges of different criteria sit on different panels."""
        criteria: dict[str, list[Seat]] = defaultdict(list)
        for seat in self.of(JUDGE):
            for criterion in {call.criterion or "" for call in seat.calls} or {""}:
                criteria[criterion].append(seat)
        return list(map(list, dict.fromkeys(tuple(criteria[name]) for name in sorted(criteria))))

    @property
    def unsure(self) -> str | None:
        return min((call.unsure for call in self.calls if call.unsure), default=None)

    @staticmethod
    def sources(seats: list[Seat]) -> tuple[str, ...]:
        """Events are a source of their own only once they show a model."""
        return SOURCES if any(seat.observed for seat in seats) else (CONFIGURATION,)

    def _observed(self, seat: Seat, call: Call) -> list[Route]:
        steps = [Hop("component", seat.name)]
        asked = call.requested_model
        key = call.model_key or (asked if asked and self.config.binding(asked) else None)
        if not call.model and (name := asked or (key if key and self.config.binds(key) else None)):
            via = [Hop("key", key)] if key and key != name else []
            return [r for r in self.resolver.routes(Name(name), (*steps, *via)) if not r.is_fallback]
        if key:
            steps.append(Hop("key", key))
        if not call.model:
            return [Route(tuple(steps), Identity(key, None, None))] if key else []
        model = self.resolver.identify(call.model)
        if any(route.is_fallback and route.model.key == model.key for route in seat.declared):
            steps.append(Hop("fallback", call.model))
        if model.name != call.model or call.model in self.config.aliases:
            alias = self.config.aliases.get(call.model)
            steps.append(Hop("alias", call.model, alias.at if alias else None))
        return [Route((*steps, Hop("model", model.name)), model)]


def _with_extractors(calls: list[Call]) -> Iterator[Call]:
    """A promotion speaks for the extractor of each agent in its evidence."""
    for call in calls:
        if not call.sources or call.model or call.requested_model or call.model_key:
            yield call
        agents = defaultdict(set)
        for source in call.sources:
            agents[source.party].add(source.model or "")
        for agent, models in agents.items():
            for model in sorted(models):
                yield msgspec.structs.replace(
                    call, component=agent, model=model or None, requested_model=None, model_key=None
                )
