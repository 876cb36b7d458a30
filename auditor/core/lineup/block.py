"""The `models` block of a point: its seats, and how close each checker is to what it checks."""

from collections.abc import Iterator
from itertools import product

from auditor.core.events import EXTRACTOR, GENERATOR, JUDGE, REPAIRER, WATCHDOG
from auditor.core.lineup.calls import GROUPER, SUPERVISED
from auditor.core.lineup.evidence import describe_route
from auditor.core.lineup.seats import Lineup, Seat
from auditor.core.lineup.sharing import lookalikes, pair_overlaps, pairs
from auditor.core.lineup.tolerance import tolerance
from auditor.core.results.models import Models, SeatModels


def supervised(lineup: Lineup) -> list[Seat]:
    """What the watchdogs say that they supervise; failing that, whatever does the point's work."""
    named = lineup.of(SUPERVISED)
    workers = lineup.of(GENERATOR, REPAIRER)
    if not named:
        return workers
    models = {route.model.key for seat in named for route in seat.all_routes}
    return named + [seat for seat in workers if any(route.model.key in models for route in seat.all_routes)]


def checks(lineup: Lineup) -> Iterator[tuple[Seat, Seat]]:
    yield from pairs(lineup.of(JUDGE), lineup.of(GENERATOR, REPAIRER, EXTRACTOR))
    yield from product(lineup.of(GROUPER), lineup.of(EXTRACTOR))
    yield from product(lineup.of(WATCHDOG), supervised(lineup))


def relation(checker: Seat, checked: Seat) -> str:
    if overlaps := pair_overlaps(checker, checked):
        return max(overlaps).name.lower()
    if checker.is_code or checked.is_code:
        return "distinct"
    is_open = checker.is_unresolved or checked.is_unresolved or lookalikes(checker, checked)
    return "unknown" if is_open else "distinct"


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
    index = {seat: number for number, seat in enumerate(lineup.seats)}
    block: Models = {
        "seats": [_describe_seat(seat) for seat in lineup.seats],
        "checks": [
            {"checker": index[checker], "checked": index[checked], "shares": relation(checker, checked)}
            for checker, checked in checks(lineup)
        ],
        "guards": list(lineup.declared.guards) if lineup.is_stated else None,
    }
    if len(panels := lineup.panels) == 1:
        block["tolerance"] = tolerance(panels[0])
    return block
