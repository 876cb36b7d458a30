"""A file's records, held for more than one pass."""

import pickle
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby

from auditor.core.events import Event
from auditor.readers.records import Accepted, AcceptedSpan, Note, Rejected
from auditor.store.bulk import batches

Record = Accepted | AcceptedSpan | Rejected | Note
# A point, a trace and an item.
Place = tuple[str, str, str]


class Held:
    """Compressed, and in memory only, since the project's text policy is not yet applied."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._chunks = [zlib.compress(pickle.dumps(batch), 1) for batch in batches(records)]

    def __iter__(self) -> Iterator[Record]:
        for chunk in self._chunks:
            yield from pickle.loads(zlib.decompress(chunk))


def place_of(event: Event) -> Place:
    return event.point, event.trace, event.item


def by_row(records: Iterable[Record]) -> Iterator[tuple[list[Accepted], list[Record]]]:
    """Each row's events, with whatever else came along. Only one of the two lists is filled."""
    for line, run in groupby(records, lambda record: record.line if isinstance(record, Accepted) else None):
        own = list(run)
        yield ([], own) if line is None else ([one for one in own if isinstance(one, Accepted)], [])
