"""Sets each answer of a step beside what the application did next."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple, TypeVar

from auditor.core.answers import BY_TIME, Answer
from auditor.core.vocabulary import FAIL, PASS
from auditor.readers.otlp.fitting import Observed, value_in
from auditor.readers.otlp.parts import meets
from auditor.readers.otlp.samples import Sample, Turn

# How many turns before and after an answer are looked at.
_NEAR = 12

T = TypeVar("T")


class Case(NamedTuple):
    turn: Turn
    lane: int
    # The count of checks on the item so far.
    check: int
    # The step, or the one whose work it saw, ran again. None when the trace may not be complete.
    retried: bool | None
    is_first: bool
    before: list[Turn]
    # Up to the step's next answer.
    after: list[Turn]
    # The step's own calls in a row that led up to this one.
    lead_up: list[Turn]

    @property
    def round(self) -> tuple[int, int]:
        return self.lane, self.check

    @property
    def is_readable(self) -> bool:
        return self.turn.parts is not None and not self.turn.is_broken

    def observed(self, last_retry: int) -> Observed:
        """After the last check that is ever followed by a retry, the attempts were used up."""
        return Observed(self.turn.parts or {}, self.check, self.retried if self.check <= last_retry else None)

    def passes(self, answers: Iterable[Answer]) -> bool | None:
        parts = self.turn.parts if self.is_readable else None
        for answer in answers if parts else ():
            values = [value_in(parts or {}, condition.part) for condition in answer.conditions]
            if values[0] is not None:
                results = set(map(meets, values, answer.conditions))
                return False if False in results else None if None in results else True
        return None


def cases_of(samples: list[Sample], rule: str) -> dict[str, list[Case]]:
    # Where roots never arrive, incomplete traces are all that there is.
    trust_all = 2 * sum(sample.is_whole for sample in samples) < len(samples)
    lanes = (
        ([sample.turns[place] for place in lane], sample.is_whole or trust_all)
        for sample in samples
        for lane in sample.lanes.get(rule, sample.lanes[BY_TIME])
    )
    cases = defaultdict(list)
    for number, (turns, is_whole) in enumerate(lanes):
        for case in _in_lane(number, turns, is_whole):
            cases[case.turn.component].append(case)
    return dict(cases)


def _in_lane(lane: int, turns: list[Turn], is_whole: bool) -> Iterator[Case]:
    calls = [place for place, turn in enumerate(turns) if not turn.is_code]
    # A step that is asked again, with no other model in between, has given one answer: its last.
    rows = (list(run) for _, run in groupby(calls, key=lambda place: turns[place].component))
    lead_ups = {last: [turns[place] for place in earlier] for *earlier, last in rows}
    places, seen, in_code = set(lead_ups), set[str](), []
    for place in reversed(range(len(turns))):
        if not turns[place].is_code:
            seen.clear()
        elif turns[place].component not in seen:
            seen.add(turns[place].component)
            in_code.append(place)
    runs: dict[str, list[int]] = defaultdict(list)
    for place in sorted(places.union(in_code)):
        runs[turns[place].component].append(place)
    for component, own in runs.items():
        earlier = [turns[place].component for place in calls if place < own[0]]
        author = next((name for name in reversed(earlier) if name != component), None)
        works = [place for place in calls if turns[place].component == author]
        works = works if turns[own[0]].is_code else runs.get(author or "", [])
        if works and turns[own[0]].after_tool and turns[works[0]].tool:
            # An agent that hands its draft to a tool has not tried again when it gives its final answer.
            works = [place for place in works if turns[place].tool]
        for count, (place, until) in enumerate(zip(own, [*own[1:], None], strict=True), 1):
            retried = until is not None or (bool(works) and works[-1] > place)
            yield Case(
                turns[place],
                lane,
                max(count, sum(one < place for one in runs.get(author or "", ()))),
                retried or (False if is_whole else None),
                count == 1,
                [turn for turn in turns[max(0, place - _NEAR) : place] if turn.component != component],
                [turn for turn in turns[place + 1 : until][:_NEAR] if turn.component != component],
                lead_ups.get(place, []),
            )


def retry_limits(cases: Iterable[Case]) -> list[int]:
    """The checks that may be the last with an attempt left, the likeliest first. A budget may have changed."""
    retries = Counter(case.check for case in cases if case.retried)
    return sorted(retries, reverse=True)[:3]


def share(members: Iterable[T], test: Callable[[T], object]) -> float:
    results = [bool(test(member)) for member in members]
    return sum(results) / len(results) if results else 0


def calls_among(turns: Iterable[Turn]) -> list[Turn]:
    return [turn for turn in turns if not turn.is_code]


def is_plain(case: Case) -> bool:
    return case.turn.looks in (PASS, FAIL)
