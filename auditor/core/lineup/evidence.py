"""Writes the routes behind a finding as its evidence."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from auditor.core.config import Location
from auditor.core.lineup.seats import CONFIGURATION, EVENTS, SOURCES, Seat
from auditor.core.resolution import Route
from auditor.core.results.findings import Evidence
from auditor.core.results.models import ModelRoute
from auditor.core.rules.base import EXAMPLES, Hit, located

AWAITING_TRAFFIC = "mended in configuration, awaiting traffic"


class Sighting(NamedTuple):
    """A seat on a route, as the configuration or the events show it."""

    source: str
    seat: Seat
    route: Route

    @property
    def calls_seen(self) -> bool:
        return self.source == EVENTS and self.route in self.seat.observed


def describe_route(route: Route) -> ModelRoute:
    return {
        "name": route.model.name,
        "key": route.model.key,
        "model": route.model.model,
        "family": route.model.family,
        "fallback": route.is_fallback,
        "steps": [{"kind": step.kind, "name": step.name, **located(step.at)} for step in route.steps],
    }


def lineup_hit(
    cause: str, sightings: Iterable[Sighting], summary: str, remedy: str, at: Location | None = None
) -> Hit:
    """`at` is the line to change; by default the first declared component."""
    found = list(dict.fromkeys(sightings))
    seats = list(dict.fromkeys(sighting.seat for sighting in found))
    calls = [call for s in found if s.calls_seen for call in s.seat.observed[s.route]]
    calls.sort(key=lambda call: call.moment, reverse=True)
    # The best examples are the traces in which both sides appear.
    sides = Counter(trace for trace, _ in {(call.trace, call.role) for call in calls})
    examples = sorted(calls, key=lambda call: -sides[call.trace])
    paths = dict.fromkeys((EVENTS if s.calls_seen else CONFIGURATION, s.seat, s.route) for s in found)
    evidence: Evidence = {
        "sources": [source for source in SOURCES if any(s.source == source for s in found)],
        "paths": [
            {"source": source, "component": seat.name, "role": seat.role, **describe_route(route)}
            for source, seat, route in paths
        ],
        "events": list(dict.fromkeys(call.event for call in examples))[:EXAMPLES],
        "traces": list(dict.fromkeys(call.trace for call in examples))[:EXAMPLES],
    }
    if evidence["sources"] == [EVENTS] and all(seat.is_pinned for seat in seats):
        evidence["status"] = AWAITING_TRAFFIC
    if guessed := [seat.name for seat in seats if seat.component and seat.component.role_guessed]:
        evidence["guessed_roles"] = guessed
    return Hit(
        cause=cause,
        components=[seat.name for seat in seats],
        models=[sighting.route.model.key for sighting in found],
        summary=summary,
        remedy=remedy,
        evidence=evidence,
        at=at or next((seat.component.at for seat in seats if seat.component), None),
        latest=calls[0].at if calls and CONFIGURATION not in evidence["sources"] else None,
    )


def declared_hit(cause: str, components: list[str], summary: str, remedy: str, at: Location | None) -> Hit:
    """A cause that a line of the configuration shows by itself."""
    return Hit(cause, components, summary, remedy, {"sources": [CONFIGURATION]}, at=at)
