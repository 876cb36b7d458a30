"""How many faults a panel tolerates when judges on one model, or of one family, fail together."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

from auditor.core.estimates import Block
from auditor.core.lineup.seats import EVENTS, Seat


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


def tolerance(judges: Sequence[Seat]) -> Block:
    bounds = {"byzantine": (len(judges) - 1) // 3, "majority": (len(judges) - 1) // 2}
    block = {}
    for level in ("seats", "models", "families"):
        sizes = sorted(Counter(_group(seat, level) for seat in judges).values(), reverse=True)
        block[level] = {
            "groups": sizes,
            **{name: groups_within(sizes, bound) for name, bound in bounds.items()},
        }
    return block
