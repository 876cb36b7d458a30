"""Splits a point's verdicts into periods, in each of which no judge changed model or prompt.

Items are assigned by the models that judged them and not by time, because a table is often sorted by judge
and has no times, and because a batch job runs one judge after another.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from auditor.core.columns.rows import Rows
from auditor.core.columns.segments import ABSENT
from auditor.core.events import Verdict
from auditor.core.history import History
from auditor.core.panel.model_changes import period_numbers
from auditor.core.panel.pivot import by_judge

# The own period of each judge that ever changed model. In a partial one, None is a judge that was not asked.
Lineup = tuple[int, ...]
Partial = tuple[int | None, ...]


@dataclass
class Period:
    verdicts: Rows[Verdict]
    # When the judges that tell this period from the others voted, as far as their events say.
    times: list[int] = field(default_factory=list)


def split_periods(history: History, verdicts: Rows[Verdict]) -> list[Period]:
    """Oldest first, so the last is the current panel."""
    judges = by_judge(verdicts)
    numbered = {name: period_numbers(history, own) for name, own in judges.items()}
    changing = {name: numbers.tolist() for name, numbers in numbered.items() if numbers is not None}
    if not changing:
        return [Period(verdicts)]

    seen: dict[int, dict[str, set[int]]] = {key: {} for key in verdicts.keys.tolist()}
    for name, numbers in changing.items():
        for key, number in zip(judges[name].keys.tolist(), numbers, strict=True):
            seen[key].setdefault(name, set()).add(number)
    partials = {key: _rounds([sorted(own.get(name, ())) for name in changing]) for key, own in seen.items()}
    lineups = dict(_complete(partials, len(changing)))

    places: dict[Lineup, list[int]] = defaultdict(list)
    times: dict[Lineup, list[int]] = defaultdict(list)
    seats = {name: seat for seat, name in enumerate(changing)}
    for name, own in judges.items():
        rows = zip(own.places.tolist(), own.keys.tolist(), own.column("time").tolist(), strict=True)
        for turn, (place, key, time) in enumerate(rows):
            for lineup in lineups[key]:
                if name not in changing:
                    places[lineup].append(place)
                elif lineup[seats[name]] == changing[name][turn]:
                    places[lineup].append(place)
                    if time != ABSENT:
                        times[lineup].append(time)
    return [
        Period(Rows(verdicts.columns, np.array(places[one])), times[one]) for one in sorted(places, key=_age)
    ]


def _age(lineup: Lineup) -> tuple[int, Lineup]:
    return sum(lineup), lineup


def _rounds(changing: Sequence[Sequence[int]]) -> list[Partial]:
    """An item that was judged again after a change counts once in each period."""
    rounds = max(1, *map(len, changing))
    return [
        tuple(own[min(turn, len(own) - 1)] if own else None for own in changing) for turn in range(rounds)
    ]


def _complete(partials: dict[int, list[Partial]], seats: int) -> Iterator[tuple[int, list[Lineup]]]:
    """A judge that skipped an item keeps its period from the item before, unless that panel never sat."""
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
