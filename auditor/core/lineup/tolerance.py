"""How many faults a panel tolerates when judges on one model, or of one family, fail together."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

from auditor.core.lineup.seats import EVENTS, Seat
from auditor.core.results.panel import FaultsTolerated, Tolerance


def groups_within(sizes: Iterable[int], faults: int) -> int:
    """How many of the largest groups may fail together without exceeding `faults` seats."""
    return sum(total <= faults for total in accumulate(sorted(sizes, reverse=True)))


def _group(seat: Seat, level: str) -> Seat | str | None:
    """Code and people fail alone. Unknown models are taken to fail together."""
    if seat.is_code or level == "seats":
        return seat
    route = seat.main_route(EVENTS)
    if route is None:
        return None
    return route.model.model if level == "models" else route.model.family


def tolerance(judges: Sequence[Seat]) -> Tolerance:
    def tolerated(level: str) -> FaultsTolerated:
        sizes = sorted(Counter(_group(seat, level) for seat in judges).values(), reverse=True)
        return {
            "groups": sizes,
            "byzantine": groups_within(sizes, (len(judges) - 1) // 3),
            "majority": groups_within(sizes, (len(judges) - 1) // 2),
        }

    return {"seats": tolerated("seats"), "models": tolerated("models"), "families": tolerated("families")}
