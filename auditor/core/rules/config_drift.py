from collections import defaultdict

from auditor.core.identity import Identity, may_be_same
from auditor.core.lineup.evidence import Sighting, lineup_hit
from auditor.core.lineup.seats import EVENTS, Lineup, Seat
from auditor.core.prose import listed
from auditor.core.resolution import is_code
from auditor.core.rules.base import MEDIUM, CannotTell, Outcomes, Rule, Thresholds


def _may_be(one: Identity, other: Identity) -> bool:
    """An unknown name is distinct from nothing, except from another family."""
    if one.key == other.key or (one.model and other.model):
        return one.key == other.key or may_be_same(one, other)
    return not (is_code(one) or is_code(other)) and (
        one.family == other.family or None in (one.family, other.family)
    )


def _expected(lineup: Lineup, seat: Seat) -> list[Identity]:
    """A component that is not declared is held to what the others of its role declare."""
    of_its_role = (one for one in lineup.of(seat.role) if one.component and one.component.role == seat.role)
    peers = [seat] if seat.component else of_its_role
    return [route.model for peer in peers for route in peer.declared]


def check(lineup: Lineup, _: Thresholds) -> Outcomes:
    strays: dict[str, list[Sighting]] = defaultdict(list)
    unseen, unknown = [], []
    for seat in lineup.seats:
        expected = _expected(lineup, seat)
        for route, calls in seat.observed.items():
            if not expected or is_code(route.model) or any(route.model.key == one.key for one in expected):
                continue
            if any(_may_be(route.model, one) for one in expected):
                unknown.append(seat.name)
            elif lineup.config_since is None or calls[-1].at >= lineup.config_since:
                strays[route.model.key].append(Sighting(EVENTS, seat, route))
            elif seat.calls[-1].at < lineup.config_since:
                unseen.append(seat.name)
    for model, sightings in sorted(strays.items()):
        components = listed(sighting.seat.name for sighting in sightings)
        expected_names = listed((one.key for s in sightings for one in _expected(lineup, s.seat)), last="or")
        summary = f"{components} ran on {model}, but the configuration declares {expected_names}."
        remedy = f"Deploy the configuration that was audited, or declare {model} for {components}."
        hit = lineup_hit(model, sightings, summary, remedy)
        hit.evidence.pop("status", None)
        yield hit
    if unseen:
        yield CannotTell(f"no call by {listed(unseen)} since the configuration was stored", unseen)
    if unknown:
        yield CannotTell(f"{listed(unknown)} is declared or served under a name that tells no model", unknown)


RULE = Rule(
    id="config-drift",
    title="Traffic differs from the configuration",
    severity=MEDIUM,
    fires_when="Events since the configuration was stored were served by a model that it does not declare.",
    why="What was reviewed is not what runs, so a clean audit of the configuration says little.",
    example="The examiner is declared on gemini-2.5-pro, and its events say gpt-4o.",
    remedy="Deploy the audited configuration, or bring it up to date.",
    applies=lambda lineup: lineup.declared.components and lineup.calls,
    check=check,
)
