"""Finds where a checker and what it checks meet: on a key, a model, a fallback or a family."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import product

from auditor.core.events import JUDGE, REPAIRER
from auditor.core.identity import may_be_same
from auditor.core.lineup.evidence import Sighting
from auditor.core.lineup.seats import Lineup, Seat
from auditor.core.prose import listed
from auditor.core.resolution import Route
from auditor.core.rules.base import CannotTell

Overlaps = dict[str, list[Sighting]]


class Closeness(IntEnum):
    FAMILY = 1
    FALLBACK = 2
    MODEL = 3
    KEY = 4


def _overlap(one: Route, other: Route) -> Iterator[tuple[Closeness, str]]:
    in_service = not (one.is_fallback or other.is_fallback)
    if in_service and (key := next((key for key in one.keys if key in other.keys), None)):
        yield Closeness.KEY, key
    if one.model.key == other.model.key:
        yield Closeness.MODEL if in_service else Closeness.FALLBACK, one.model.key
    elif in_service and one.model.family and one.model.family == other.model.family:
        yield Closeness.FAMILY, one.model.family


def pairs(checkers: list[Seat], checked: list[Seat]) -> Iterator[tuple[Seat, Seat]]:
    """Each checker with all that it may be given. Once it is seen at work, it may be given anything."""
    for checker, other in product(checkers, checked):
        if checker.calls or not (checker.component and other.name in checker.component.skips):
            yield checker, other


def lookalikes(one: Seat, other: Seat) -> list[tuple[str, str]]:
    """Their names that may be one model, the less specific first."""
    routes = ([route for route in seat.all_routes if not route.is_vouched_for] for seat in (one, other))
    found = (
        sorted((first.model, second.model), key=lambda model: (len(model.key), model.key))
        for first, second in product(*routes)
        if may_be_same(first.model, second.model)
    )
    return [(vague.name, exact.name) for vague, exact in found]


def doubtful_models(seats: Iterable[tuple[Seat, Seat]]) -> Iterator[CannotTell]:
    users: dict[tuple[str, str], list[str]] = defaultdict(list)
    for one, other in seats:
        for spellings in lookalikes(one, other):
            users[spellings] += [one.name, other.name]
    for (vague, exact), components in sorted(users.items()):
        yield CannotTell(
            f"{vague} and {exact} may be the same model; if so, add the alias `{vague}: {exact}`, "
            f"and if not, `{vague}: {vague}`",
            list(dict.fromkeys(components)),
        )


def pair_overlaps(checker: Seat, checked: Seat) -> dict[Closeness, Overlaps]:
    found: dict[Closeness, Overlaps] = defaultdict(lambda: defaultdict(list))
    for source in Lineup.sources([checker, checked]):
        for one, other in product(checker.routes(source), checked.routes(source)):
            for closeness, cause in _overlap(one, other):
                found[closeness][cause] += [Sighting(source, checker, one), Sighting(source, checked, other)]
    return found


def _gather(all_overlaps: Iterable[Overlaps]) -> Overlaps:
    gathered: Overlaps = defaultdict(list)
    for overlaps in all_overlaps:
        for cause, sightings in overlaps.items():
            gathered[cause] += sightings
    return dict(sorted(gathered.items()))


def judge_repairer_overlaps(lineup: Lineup, closeness: Closeness) -> Overlaps:
    """Each pair counts once, at its closest."""
    met = (pair_overlaps(*pair) for pair in pairs(lineup.of(JUDGE), lineup.of(REPAIRER)))
    return _gather(pair[closeness] for pair in met if pair and max(pair) == closeness)


def shared_models(checkers: list[Seat], checked: list[Seat]) -> Overlaps:
    """The models that serve both sides in normal service."""
    return _gather(pair_overlaps(*pair).get(Closeness.MODEL, {}) for pair in pairs(checkers, checked))


def unknown_models(checkers: list[Seat], checked: list[Seat]) -> Iterator[CannotTell]:
    """An unknown name is distinct from nothing, so a pair that holds one is neither cleared nor accused."""
    apart = [
        pair
        for pair in pairs(checkers, checked)
        if not any(seat.is_code for seat in pair) and max(pair_overlaps(*pair), default=0) < Closeness.MODEL
    ]
    if unknown := [seat.name for pair in apart for seat in pair if seat.is_unresolved]:
        yield CannotTell(f"the model of {listed(unknown)} is unknown; name it with an alias", unknown)
    yield from doubtful_models(apart)


def names(sightings: Iterable[Sighting], *roles: str) -> list[str]:
    return list(dict.fromkeys(s.seat.name for s in sightings if s.seat.role in roles))


def who(sightings: Iterable[Sighting], role: str, *also: str) -> str:
    """`judge examiner`, or `judges a and b`."""
    found = names(sightings, role, *also)
    return f"{role}{'s' if len(found) > 1 else ''} {listed(found)}"
