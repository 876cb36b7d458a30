"""Works out the changes that would move each checker to another model."""

from auditor.core.config import Component, Location
from auditor.core.events import JUDGE
from auditor.core.lineup.evidence import Sighting
from auditor.core.lineup.seats import CONFIGURATION, Seat
from auditor.core.prose import listed
from auditor.core.resolution import Route

Advice = tuple[str, Location | None]
MOST_SPELLED_OUT = 3
TRY_FIRST = "Try the new model as an advisory judge first, to see that it is no worse."


def move_advice(sightings: list[Sighting], *roles: str, whole_family: bool = False) -> Advice:
    """Advice for every checker in `roles`, since one left behind keeps the finding open, and the first line."""
    # Advice depends on what is declared of the other side, so one undeclared seat a route speaks for the rest.
    distinct = {
        (s.source, s.seat.component and s.seat, s.route.steps[1:], s.route.model): s
        for s in sightings
        if s.seat.role not in roles
    }
    others = list(distinct.values())
    checkers: dict[Seat, Sighting] = {}
    for sighting in sightings:
        if sighting.seat.role in roles:
            checkers.setdefault(sighting.seat, sighting)
    advice = {seat.name: _advice(own, others, whole_family) for seat, own in checkers.items()}
    sentences = list(dict.fromkeys(sentence for sentence, _ in advice.values()))[:MOST_SPELLED_OUT]
    if rest := [name for name, (sentence, _) in advice.items() if sentence not in sentences]:
        sentences.append(f"Do likewise for {listed(rest)}.")
    # A configuration that only waits to be deployed has chosen its model already.
    if any(seat.role == JUDGE and not advice[seat.name][0].startswith("Deploy") for seat in checkers):
        sentences.append(TRY_FIRST)
    return " ".join(sentences), next(iter(advice.values()))[1]


def _advice(own: Sighting, others: list[Sighting], whole_family: bool) -> Advice:
    family = own.route.model.family
    target = f"a model outside the {family} family" if family else "a model of another family"
    component = own.seat.component
    if component is None:
        return f"Run {own.seat.name} on {target}.", None
    if own.source == CONFIGURATION:
        return _change(component, own, others, target, whole_family)
    for one in (own, *others):
        declared = [route.model.key for route in one.seat.declared]
        if one.seat.is_pinned and one.route.model.key not in declared:
            return (
                f"Deploy the configuration: {one.seat.name} still runs on {one.route.model.key}.",
                component.at,
            )
    if own.seat.is_pinned and all(other.seat.is_pinned for other in others):
        return f"Deploy the configuration, or run {own.seat.name} on {target}.", component.at
    return f"Run {own.seat.name} on {target}.", component.at


def _change(
    component: Component, own: Sighting, others: list[Sighting], target: str, whole_family: bool
) -> Advice:
    chain = [key.text for key in component.keys]
    taken = {key.text for s in others if s.seat.component for key in s.seat.component.keys}
    taken |= {key for s in others for key in s.route.keys}
    bound = own.route.steps[1]
    earlier = chain[: chain.index(bound.name)] if bound.name in chain else []
    if free := [key for key in earlier if key not in taken]:
        return f"Bind {free[0]} to {target}: {component.name} looks it up before {bound.name}.", component.at
    if bound.kind == "key" and bound.name not in taken:
        return _out_of_pool(own, others, whole_family) or (
            f"Bind {bound.name} ({bound.at}) to {target}.",
            bound.at,
        )
    # An alias states a fact, so the line to change is the one that uses it.
    if component.model:
        at = component.model.at
        return f"Change the model of {component.name} ({at}) to {target}.", at
    own_key = f"a key of its own, first in its chain ({component.at})"
    return f"Give {component.name} {own_key}, and bind it to {target}.", component.at


def _out_of_pool(own: Sighting, others: list[Sighting], whole_family: bool) -> Advice | None:
    """None unless the pool has a member that could stay."""
    model, key = own.route.model, own.route.steps[1]
    used = {route.model.key for other in others for route in other.seat.routes(CONFIGURATION)}

    def may_stay(route: Route) -> bool:
        goes = route.model.family == model.family if whole_family else route.model.key == model.key
        return not (goes or route.is_fallback or route.model.key in used)

    if not any(map(may_stay, own.seat.declared)):
        return None
    what = f"a model of the {model.family} family" if whole_family else model.key
    return f"Take every entry that leads to {what} out of the pool {key.name} ({key.at}).", key.at
