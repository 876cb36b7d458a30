"""The `models` block of a point: its seats, and how close each checker is to what it checks."""

from itertools import product

from auditor.core.events import EXTRACTOR, GENERATOR, JUDGE, REPAIRER, WATCHDOG
from auditor.core.lineup.calls import GROUPER, SUPERVISED
from auditor.core.lineup.evidence import describe_route
from auditor.core.lineup.seats import Lineup, Seat
from auditor.core.lineup.sharing import group_pairs, is_in_doubt, pair_overlaps, stand_ins
from auditor.core.lineup.tolerance import tolerance
from auditor.core.results.models import Models, SeatCheck, SeatModels

# Past this many pairs, seats on the same models are listed only against the first of those that they check.
MOST_CHECKS = 2500
_JUDGED = (GENERATOR, REPAIRER, EXTRACTOR)


def supervised(lineup: Lineup) -> list[Seat]:
    """What the watchdogs say that they supervise; failing that, whatever does the point's work."""
    named = lineup.of(SUPERVISED)
    workers = lineup.of(GENERATOR, REPAIRER)
    if not named:
        return workers
    models = {route.model.key for seat in named for route in seat.all_routes}
    return named + [seat for seat in workers if any(route.model.key in models for route in seat.all_routes)]


def checked_by(judge: Seat, lineup: Lineup) -> list[Seat]:
    work = lineup.of(*_JUDGED)
    given = {seat for _, others in group_pairs([judge], work) for seat in others}
    return [seat for seat in work if seat in given]


def _checks(lineup: Lineup) -> list[SeatCheck]:
    index = {seat: number for number, seat in enumerate(lineup.seats)}
    groups = [
        *group_pairs(lineup.of(JUDGE), lineup.of(*_JUDGED)),
        *group_pairs(lineup.of(GROUPER), lineup.of(EXTRACTOR)),
        *group_pairs(lineup.of(WATCHDOG), supervised(lineup)),
    ]
    is_crowded = sum(len(ones) * len(others) for ones, others in groups) > MOST_CHECKS
    checks: list[SeatCheck] = []
    for ones, others in groups:
        shares = relation(ones[0], others[0])
        pairs = stand_ins(ones, others) if is_crowded else product(ones, others)
        checks += ({"checker": index[one], "checked": index[other], "shares": shares} for one, other in pairs)
    return sorted(checks, key=lambda check: (check["checker"], check["checked"]))


def relation(checker: Seat, checked: Seat) -> str:
    if overlaps := pair_overlaps(checker, checked):
        return max(overlaps).name.lower()
    return "unknown" if is_in_doubt(checker, checked) else "distinct"


def _describe_seat(seat: Seat) -> SeatModels:
    return {
        "component": seat.name,
        "role": seat.role,
        "is_declared": seat.component is not None,
        "role_guessed": bool(seat.component and seat.component.role_guessed),
        "keys": [key.text for key in seat.component.keys] if seat.component else [],
        "declared": [describe_route(route) for route in seat.declared],
        "observed": [
            {**describe_route(route), "calls": len(calls)} for route, calls in seat.observed.items()
        ],
    }


def models_block(lineup: Lineup) -> Models | None:
    if not lineup.seats:
        return None
    block: Models = {
        "seats": [_describe_seat(seat) for seat in lineup.seats],
        "checks": _checks(lineup),
        "guards": list(lineup.declared.guards) if lineup.is_stated else None,
    }
    if len(panels := lineup.panels) == 1:
        block["tolerance"] = tolerance(panels[0])
    return block
