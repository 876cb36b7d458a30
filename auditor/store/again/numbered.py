"""A sheet without ids numbers its rows. When it comes again, each row keeps the name that it first had."""

import hashlib
import itertools
import re
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from auditor.core.events import Event, Verdict, content_digest
from auditor.readers.records import Accepted
from auditor.store.again.held import Held, Record, by_row

NUMBERED = re.compile(r"row \d+(?: \(\d+\))?")
# Identical rows are told apart by the rows that follow them, longest runs first.
_RUNS = (12, 4)
# Among fewer rows than this, too few runs survive an edit to tell it from another file.
_ENOUGH_ROWS = 30

Row = list[Event]
# A point and an item.
Name = tuple[str, str]


def renamed_rows(
    records: Held,
    stored: Iterable[Event],
    redact: Callable[[Event], Event],
    reserved: Collection[Name] | None,
) -> Iterator[Record]:
    """A new row takes no name in `reserved`, which by default is every stored one."""
    before: dict[Name, Row] = defaultdict(list)
    for event in stored:
        before[event.point, event.item].append(event)
    rows = [[redact(event) for _, event in row] for row, _ in by_row(records) if _is_numbered(row)]
    shared = {_voter(one) for row in rows for one in row} & {
        _voter(one) for row in before.values() for one in row
    }
    if not shared:
        # Other judges' answers to the same rows, which only their numbers can join.
        yield from records
        return
    names = list(before)
    known = {new: names[old] for new, old in _pair(list(before.values()), rows, shared).items()}
    taken = {*(names if reserved is None else reserved), *known.values()}
    number = 0
    for row, others in by_row(records):
        if not _is_numbered(row):
            yield from (*row, *others)
            continue
        name = known.get(number) or _free_name(row[0].event, taken)
        taken.add(name)
        ids = {_content(event): event.id for event in before.get(name, ())}
        for (line, event), safe in zip(row, rows[number], strict=True):
            yield Accepted(line, _named(event, name[1], ids.get(_content(safe))))
        number += 1


def _is_numbered(row: list[Accepted]) -> bool:
    return bool(row) and all(one.trace == one.item and NUMBERED.fullmatch(one.item) for _, one in row)


def _voter(event: Event) -> Hashable:
    return event.point, event.kind, event.component, getattr(event, "criterion", None)


def _content(event: Event) -> bytes:
    return content_digest(replace(event, id="", trace="", item=""))


def _vote(event: Event) -> Hashable:
    return (event.verdict, event.score) if isinstance(event, Verdict) else None


def _free_name(event: Event, taken: Collection[Name]) -> Name:
    items = itertools.chain([event.item], (f"{event.item} ({copy})" for copy in itertools.count(2)))
    return next((event.point, item) for item in items if (event.point, item) not in taken)


def _named(event: Event, item: str, stored_id: str | None) -> Event:
    own_id = (
        event.id if item == event.item else hashlib.sha256(f"{event.id} {item}".encode()).hexdigest()[:32]
    )
    return replace(event, id=stored_id or own_id, trace=item, item=item)


def _keys(rows: Sequence[Row], shared: Collection[Hashable], say: Callable[[Event], Hashable]) -> list[int]:
    """Of a changed row that left its old version behind, the later version counts."""
    return [
        hash(frozenset({_voter(one): say(one) for one in row if _voter(one) in shared}.items()))
        for row in rows
    ]


def _pair(old: Sequence[Row], new: Sequence[Row], shared: Collection[Hashable]) -> dict[int, int]:
    """The place among the old rows of each new row that has one."""
    whole = _keys(old, shared, _content), _keys(new, shared, _content)
    pairs: dict[int, int] = {}
    for length in _RUNS:
        _pair_runs(*whole, length, pairs)
    if not pairs:
        # A column was added to every row.
        _pair_runs(_keys(old, shared, _vote), _keys(new, shared, _vote), min(_RUNS[0], len(old)), pairs)
    in_order, fewer = len(pairs), min(len(old), len(new))
    _pair_runs(*whole, 1, pairs)
    if fewer >= _ENOUGH_ROWS and in_order < 0.8 * fewer and len(pairs) < 0.97 * fewer:
        # Neither edited nor sorted, so it is another sheet, whose rows agree with these by chance.
        return {}
    used = set(pairs.values())
    for place in range(len(new)):
        edited = pairs.get(place - 1, -2) + 1 if place else 0
        follows = pairs.get(place + 1) if place + 1 < len(new) else len(old)
        is_gap = place not in pairs and edited >= 0 and edited not in used and follows == edited + 1
        if is_gap and _is_mostly_alike(old[edited], new[place]):
            pairs[place] = edited
    return pairs


def _pair_runs(old: list[int], new: list[int], length: int, pairs: dict[int, int]) -> None:
    used = set(pairs.values())
    starts: dict[int, deque[int]] = defaultdict(deque)
    for start in range(len(old) - length + 1):
        starts[hash(tuple(old[start : start + length]))].append(start)
    for place in range(len(new) - length + 1):
        waiting = starts.get(hash(tuple(new[place : place + length])))
        if not waiting or any(place + step in pairs for step in range(length)):
            continue
        while waiting and not used.isdisjoint(range(waiting[0], waiting[0] + length)):
            waiting.popleft()
        if not waiting:
            continue
        here, there = place, waiting.popleft()
        while here < len(new) and there < len(old) and new[here] == old[there]:
            if here in pairs or there in used:
                break
            pairs[here] = there
            used.add(there)
            here, there = here + 1, there + 1


def _is_mostly_alike(old: Row, new: Row) -> bool:
    votes = {(_voter(event), _vote(event)) for event in old}
    return 2 * sum((_voter(event), _vote(event)) in votes for event in new) >= len(new)
