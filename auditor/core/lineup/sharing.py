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
Group = list[Seat]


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


def _likeness(seat: Seat, skipped: set[str]) -> object:
    """Equal for seats that share the same with any other seat."""

    def routes(own: Iterable[Route]) -> tuple[object, ...]:
        return tuple((route.steps[1:], route.model, route.is_vouched_for) for route in own)

    name = seat.name if seat.name in skipped else None
    return seat.role, name, _skips(seat), routes(seat.declared), routes(seat.observed)


def _skips(checker: Seat) -> frozenset[str]:
    """Once a checker is seen at work, it may be given anything."""
    return checker.component.skips if checker.component and not checker.calls else frozenset()


def _groups(seats: list[Seat], skipped: set[str]) -> list[Group]:
    groups: dict[object, Group] = defaultdict(list)
    for seat in seats:
        groups[_likeness(seat, skipped)].append(seat)
    return list(groups.values())


def group_pairs(checkers: list[Seat], checked: list[Seat]) -> Iterator[tuple[Group, Group]]:
    """Each group of like checkers with each that it may be given. The first seat of a group speaks for it.

    Thousands of seats, as from an id in their names, still run on only a few models.
    """
    skipped = {name for checker in checkers for name in _skips(checker)}
    for ones, others in product(_groups(checkers, set()), _groups(checked, skipped)):
        if others[0].name not in _skips(ones[0]):
            yield ones, others


def stand_ins(ones: Group, others: Group) -> Iterator[tuple[Seat, Seat]]:
    """Few pairs that hold every seat, in the order in which all of the pairs would first show each."""
    yield from ((ones[0], other) for other in others)
    yield from ((one, others[0]) for one in ones[1:])


def _pairs(groups: Iterable[tuple[Group, Group]], seats: list[Seat]) -> list[tuple[Seat, Seat]]:
    place = {seat: number for number, seat in enumerate(seats)}
    pairs = (pair for ones, others in groups for pair in stand_ins(ones, others))
    return sorted(pairs, key=lambda pair: (place[pair[0]], place[pair[1]]))


def _closeness(groups: tuple[Group, Group]) -> int:
    return max(pair_overlaps(groups[0][0], groups[1][0]), default=0)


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
    met = (one for one in group_pairs(lineup.of(JUDGE), lineup.of(REPAIRER)) if _closeness(one) == closeness)
    return _gather(pair_overlaps(*pair)[closeness] for pair in _pairs(met, lineup.seats))


def shared_models(checkers: list[Seat], checked: list[Seat]) -> Overlaps:
    """The models that serve both sides in normal service."""
    met = (one for one in group_pairs(checkers, checked) if _closeness(one) >= Closeness.MODEL)
    return _gather(pair_overlaps(*pair).get(Closeness.MODEL, {}) for pair in _pairs(met, checkers + checked))


def is_in_doubt(one: Seat, other: Seat) -> bool:
    is_open = one.is_unresolved or other.is_unresolved or bool(lookalikes(one, other))
    return is_open and not (one.is_code or other.is_code)


def unknown_models(checkers: list[Seat], checked: list[Seat]) -> Iterator[CannotTell]:
    """An unknown name is distinct from nothing, so a pair that holds one is neither cleared nor accused."""
    doubtful = (
        (ones, others)
        for ones, others in group_pairs(checkers, checked)
        if is_in_doubt(ones[0], others[0]) and _closeness((ones, others)) < Closeness.MODEL
    )
    apart = _pairs(doubtful, checkers + checked)
    if unknown := [seat.name for pair in apart for seat in pair if seat.is_unresolved]:
        yield CannotTell(f"the model of {listed(unknown)} is unknown; name it with an alias", unknown)
    yield from doubtful_models(apart)


def names(sightings: Iterable[Sighting], *roles: str) -> list[str]:
    return list(dict.fromkeys(s.seat.name for s in sightings if s.seat.role in roles))


def who(sightings: Iterable[Sighting], role: str, *also: str) -> str:
    """`judge examiner`, or `judges a and b`."""
    found = names(sightings, role, *also)
    return f"{role}{'s' if len(found) > 1 else ''} {listed(found)}"
