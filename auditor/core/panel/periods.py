"""Splits a point's verdicts into periods, in each of which no judge changed model.

Items are assigned by the models that judged them and not by time, because a table is often sorted by judge
and has no times, and because a batch job runs one judge after another.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from auditor.core.events import Verdict
from auditor.core.history import History, ItemKey
from auditor.core.panel.pivot import by_judge, item_key
from auditor.core.panel.stints import stint_numbers

# The stint of each judge that ever changed model. In a partial one, None is a judge that was not asked.
Lineup = tuple[int, ...]
Partial = tuple[int | None, ...]


@dataclass
class Period:
    verdicts: list[Verdict] = field(default_factory=list)
    # When the judges that tell this period from the others voted, as far as their events say.
    times: list[int] = field(default_factory=list)


def split_periods(history: History, verdicts: list[Verdict]) -> list[Period]:
    """Oldest first, so the last is the current panel."""
    judges = by_judge(verdicts)
    stints = {name: numbers for name, own in judges.items() if any(numbers := stint_numbers(history, own))}
    if not stints:
        return [Period(verdicts)]

    seen: dict[ItemKey, dict[str, set[int]]] = {item_key(verdict): {} for verdict in verdicts}
    for name, numbers in stints.items():
        for verdict, number in zip(judges[name], numbers, strict=True):
            seen[item_key(verdict)].setdefault(name, set()).add(number)
    partials = {key: _rounds([sorted(own.get(name, ())) for name in stints]) for key, own in seen.items()}
    lineups = dict(_complete(partials, len(stints)))

    periods: dict[Lineup, Period] = defaultdict(Period)
    seats = {name: seat for seat, name in enumerate(stints)}
    for name, own in judges.items():
        for place, verdict in enumerate(own):
            for lineup in lineups[item_key(verdict)]:
                if name not in stints:
                    periods[lineup].verdicts.append(verdict)
                elif lineup[seats[name]] == stints[name][place]:
                    periods[lineup].verdicts.append(verdict)
                    if verdict.time is not None:
                        periods[lineup].times.append(verdict.time)
    return [periods[lineup] for lineup in sorted(periods, key=_age)]


def _age(lineup: Lineup) -> tuple[int, Lineup]:
    return sum(lineup), lineup


def _rounds(stints: Sequence[Sequence[int]]) -> list[Partial]:
    """An item that was judged again after a change counts once in each period."""
    rounds = max(1, *map(len, stints))
    return [tuple(own[min(turn, len(own) - 1)] if own else None for own in stints) for turn in range(rounds)]


def _complete(partials: dict[ItemKey, list[Partial]], seats: int) -> Iterator[tuple[ItemKey, list[Lineup]]]:
    """A judge that skipped an item keeps its stint from the item before, unless that panel never sat."""
    whole = {_filled(own, (0,) * seats) for rounds in partials.values() for own in rounds if None not in own}
    current: Lineup = (0,) * seats
    for key, rounds in partials.items():
        lineups = []
        for partial in rounds:
            current = _filled(partial, current)
            if current not in whole:
                fitting = (lineup for lineup in whole if _filled(partial, lineup) == lineup)
                current = max(fitting, key=_age, default=current)
            lineups.append(current)
        yield key, lineups


def _filled(partial: Partial, others: Lineup) -> Lineup:
    return tuple(other if own is None else own for own, other in zip(partial, others, strict=True))
