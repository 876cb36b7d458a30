"""Finds where a checker and what it checks meet: on a key, a model, a fallback or a family."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import product

from auditor.core.events import JUDGE, REPAIRER
from auditor.core.lineup.evidence import Sighting
from auditor.core.lineup.seats import Lineup, Seat
from auditor.core.prose import listed
from auditor.core.resolution import Route
from auditor.core.rules.base import CannotTell

Meetings = dict[str, list[Sighting]]


class Closeness(IntEnum):
    FAMILY = 1
    FALLBACK = 2
    MODEL = 3
    KEY = 4


def _meet(one: Route, other: Route) -> Iterator[tuple[Closeness, str]]:
    in_service = not (one.is_fallback or other.is_fallback)
    if in_service and (key := next((key for key in one.keys if key in other.keys), None)):
        yield Closeness.KEY, key
    if one.model.key == other.model.key:
        yield Closeness.MODEL if in_service else Closeness.FALLBACK, one.model.key
    elif in_service and one.model.family and one.model.family == other.model.family:
        yield Closeness.FAMILY, one.model.family


def pair_meetings(checker: Seat, checked: Seat) -> dict[Closeness, Meetings]:
    found: dict[Closeness, Meetings] = defaultdict(lambda: defaultdict(list))
    for source in Lineup.sources([checker, checked]):
        for one, other in product(checker.routes(source), checked.routes(source)):
            for closeness, cause in _meet(one, other):
                found[closeness][cause] += [Sighting(source, checker, one), Sighting(source, checked, other)]
    return found


def _gather(all_meetings: Iterable[Meetings]) -> Meetings:
    gathered: Meetings = defaultdict(list)
    for meetings in all_meetings:
        for cause, sightings in meetings.items():
            gathered[cause] += sightings
    return dict(sorted(gathered.items()))


def judge_repairer_meetings(lineup: Lineup, closeness: Closeness) -> Meetings:
    """Each pair counts once, at its closest."""
    pairs = (pair_meetings(*pair) for pair in product(lineup.of(JUDGE), lineup.of(REPAIRER)))
    return _gather(pair[closeness] for pair in pairs if pair and max(pair) == closeness)


def shared_models(checkers: list[Seat], checked: list[Seat]) -> Meetings:
    """The models that serve both sides in normal service."""
    return _gather(pair_meetings(*pair).get(Closeness.MODEL, {}) for pair in product(checkers, checked))


def unknown_models(checkers: list[Seat], checked: list[Seat]) -> Iterator[CannotTell]:
    """An unknown name is distinct from nothing, so a pair that holds one is neither cleared nor accused."""
    unknown = [
        seat.name
        for pair in product(checkers, checked)
        if not any(seat.is_code for seat in pair) and max(pair_meetings(*pair), default=0) < Closeness.MODEL
        for seat in pair
        if seat.is_unresolved
    ]
    if unknown:
        yield CannotTell(f"the model of {listed(unknown)} is unknown; name it with an alias", unknown)


def names(sightings: Iterable[Sighting], *roles: str) -> list[str]:
    return list(dict.fromkeys(s.seat.name for s in sightings if s.seat.role in roles))


def who(sightings: Iterable[Sighting], role: str, *also: str) -> str:
    """`judge examiner`, or `judges a and b`."""
    found = names(sightings, role, *also)
    return f"{role}{'s' if len(found) > 1 else ''} {listed(found)}"
