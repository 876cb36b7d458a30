"""Works out the one change that would move a checker to another model."""

from auditor.core.config import Location
from auditor.core.lineup.evidence import Sighting
from auditor.core.lineup.seats import CONFIGURATION


def move_advice(sightings: list[Sighting], *roles: str) -> tuple[str, Location | None]:
    """Advice for the first checker in `roles`, and the line that it concerns."""
    own = next(sighting for sighting in sightings if sighting.seat.role in roles)
    family = own.route.model.family
    target = f"a model outside the {family} family" if family else "a model of another family"
    component = own.seat.component
    if component is None:
        return f"Run {own.seat.name} on {target}.", None
    if own.source != CONFIGURATION:
        if all(route.model.key != own.route.model.key for route in own.seat.declared):
            return (
                f"Deploy the configuration: {own.seat.name} still runs on {own.route.model.key}.",
                component.at,
            )
        return f"Deploy the configuration, or run {own.seat.name} on {target}.", component.at
    chain = [key.text for key in component.keys]
    others = [s for s in sightings if s.seat.role not in roles]
    taken = {key.text for s in others if s.seat.component for key in s.seat.component.keys}
    taken |= {key for s in others for key in s.route.keys}
    bound = own.route.steps[1]
    if bound.name in chain and (
        free := [key for key in chain[: chain.index(bound.name)] if key not in taken]
    ):
        return f"Bind {free[0]} to {target}: {own.seat.name} looks it up before {bound.name}.", component.at
    if bound.kind == "key" and bound.name in taken:
        own_key = f"a key of its own, first in its chain ({component.at})"
        return f"Give {own.seat.name} {own_key}, and bind it to {target}.", component.at
    at = own.route.steps[-1].at
    if len([route for route in own.seat.declared if not route.is_fallback]) > 1:
        return f"Take {own.route.model.name} out of the pool of {own.seat.name} ({at}).", at
    if bound.kind == "key":
        return f"Bind {bound.name} ({bound.at}) to {target}.", bound.at
    return f"Change the model of {own.seat.name} ({bound.at}) to {target}.", bound.at
