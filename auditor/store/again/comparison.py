"""Compares a file with the earlier imports of its name, before any of it is stored."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from django.db.models import QuerySet

from auditor.core.events import EVERY_POINT, Event, Label, content_digest
from auditor.core.privacy import redact_event
from auditor.core.prose import counted
from auditor.readers.records import Accepted, Note
from auditor.store.again.held import Held, Place, Record, by_row, place_of
from auditor.store.again.numbered import NUMBERED, renamed_rows
from auditor.store.again.reread import Row, Search, words
from auditor.store.bulk import batches, by_id
from auditor.store.codec import decode_body, from_columns
from auditor.store.models import Import, Project, StoredEvent

# An Inspect log is the same in either of its formats, and any file is the same compressed.
_PACKING = re.compile(r"(?:\.eval|\.json)?(?:\.gz)?$", re.IGNORECASE)
_RESULTS = "read as results of"


@dataclass
class Earlier:
    """The imports that a file may repeat."""

    # Those that are its earlier versions, newest first.
    versions: list[Import] = field(default_factory=list)
    # Those of its name from any folder whose files were read by older rules.
    outdated: list[Import] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.versions or self.outdated)


@dataclass
class Comparison:
    records: Iterable[Record]
    # What replacing the earlier import would mend.
    warnings: list[str] = field(default_factory=list)
    replaces: list[int] = field(default_factory=list)
    # Where labels belong once it is replaced, by their ids.
    label_moves: dict[str, Place] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Record]:
        yield from self.records
        yield from (Note(f"{warning}; to replace that import, add --replace") for warning in self.warnings)


def find_earlier(project: Project, name: str, apart_from: Collection[int] = ()) -> Earlier:
    path = PurePath(_PACKING.sub("", name, count=1))
    files = project.imports.filter(name__contains=path.name).exclude(state=Import.State.REMOVING)
    earlier = Earlier()
    for file in files.defer("repeated"):
        other = PurePath(_PACKING.sub("", file.name, count=1))
        if other.name != path.name or file.id in apart_from:
            continue
        # An upload does not say which folder it came from.
        if other == path or 1 in (len(other.parts), len(path.parts)):
            earlier.versions.append(file)
        if file.reading < Import.READING:
            earlier.outdated.append(file)
    return earlier


def compare(
    project: Project, earlier: Earlier, records: Iterable[Record], *, point: str | None, replace: bool
) -> Comparison:
    """`point` is the one that the user chose. Reads to the end first if there is anything to compare with."""
    if not earlier:
        return Comparison(records)
    held = _with_first_names(project, earlier.versions, Held(records), replace)
    events = (record.event for record in held if isinstance(record, Accepted))
    digests = {event.id: content_digest(redact_event(event, project.text_policy)) for event in events}
    searched = earlier.versions if replace else earlier.outdated
    rows = _reread(project, searched, held, digests, point)
    if replace:
        replaced = [file.id for file in earlier.versions]
        return Comparison(held, replaces=replaced, label_moves=_label_moves(project, rows.values()))
    found = {event.id for row in rows.values() for event in row.stored}
    versions = _events_of(project, earlier.versions).values_list("event_id", flat=True)
    left = sum(event_id not in digests and event_id not in found for event_id in versions.iterator())
    warnings = []
    if rows:
        warnings.append(
            f"an earlier import already holds {counted(len(rows), 'row')} of this file, "
            "as an earlier version of the auditor read them, so they are not added again"
        )
    if left:
        warnings.append(
            f"the earlier import of this name holds {counted(left, 'event')} that this file does not. "
            "They still count, so a row that was changed now counts in both its versions"
        )
    return Comparison(_as_stored(held, rows, found), warnings)


def _events_of(project: Project, files: Sequence[Import]) -> QuerySet[StoredEvent]:
    return by_id(StoredEvent, project.id).filter(origin__in=[file.id for file in files])


def _whole(events: QuerySet[StoredEvent]) -> Iterator[Event]:
    return (from_columns(*row) for row in events.values_list("body", "text", "attrs").iterator())


def _with_first_names(project: Project, versions: Sequence[Import], held: Held, replace: bool) -> Held:
    candidates = _whole(_events_of(project, versions).filter(trace__startswith="row "))
    stored = [event for event in candidates if NUMBERED.fullmatch(event.item)]
    if not stored:
        return held
    reserved = None
    if replace:
        # The other names become free, but a new row must not inherit a label.
        labelled = {label.item for label in _labels_on(project, {event.trace for event in stored})}
        reserved = {(event.point, event.item) for event in stored if event.item in labelled}
    return Held(renamed_rows(held, stored, lambda event: redact_event(event, project.text_policy), reserved))


def _reread(
    project: Project, files: Sequence[Import], held: Held, digests: dict[str, bytes], point: str | None
) -> dict[int, Row]:
    """The rows that `files` stored under other ids, by their place in `by_row`."""
    same: set[str] = set()
    strays: list[tuple[Import, list[Event], int]] = []
    for file in reversed(files):
        events, ids, traces = _events_of(project, [file]), [], set()
        for row_id, event_id, digest, trace in events.values_list("id", "event_id", "digest", "trace"):
            traces.add(trace)
            if digests.get(event_id) == bytes(digest):
                same.add(event_id)
            else:
                ids.append(row_id)
        own = [event for batch in batches(ids) for event in _whole(events.filter(id__in=batch))]
        if own:
            strays.append((file, own, len(traces | {event.item for event in own})))
    if not strays:
        return {}
    rows, items, points = {}, set(), {EVERY_POINT}
    for place, (row, _) in enumerate(by_row(held)):
        items |= {event.item for _, event in row}
        points |= {event.point for _, event in row}
        if any(event.id not in same for _, event in row):
            rows[place] = Row([event for _, event in row])
    is_results = any(isinstance(one, Note) and one.message.startswith(_RESULTS) for one in held)
    for file, own, items_stored in strays:
        # Loading a file for another point is no repeat.
        if point is None or any(event.point in points - {EVERY_POINT} for event in own):
            notes = " ".join(file.notes)
            search = Search(
                list(rows.values()),
                items,
                "as an Inspect log" in notes,
                "Windows-1252" in notes,
                is_results and _RESULTS not in notes,
                words(notes),
            )
            search.find(own, items_stored)
    for one in rows.values():
        one.changed |= {event.id for event in one.events if event.id in same}
    return {place: row for place, row in rows.items() if row.stored}


def _as_stored(held: Held, rows: dict[int, Row], found: Collection[str]) -> Iterator[Record]:
    """A row that is stored already comes as it was stored, so it counts as a duplicate like any other."""
    for place, (row, others) in enumerate(by_row(held)):
        if known := rows.get(place):
            yield from (Accepted(row[0].line, event) for event in known.stored)
            yield from (one for one in row if one.event.id in known.changed and one.event.id not in found)
        else:
            yield from (*row, *others)


def _labels_on(project: Project, traces: Iterable[str]) -> Iterator[Event]:
    bodies = StoredEvent.objects.filter(project=project, kind=Label.kind).values_list("body", flat=True)
    return (decode_body(body) for batch in batches(traces) for body in bodies.filter(trace__in=batch))


def _label_moves(project: Project, rows: Iterable[Row]) -> dict[str, Place]:
    """A label on an item that has become several stays where it is, since it could mean any of them."""
    heirs: dict[Place, set[Place]] = defaultdict(set)
    for row in rows:
        now = {place_of(event) for event in row.events if event.kind != Label.kind}
        for event in row.stored:
            heirs[place_of(event)] |= now
            heirs[EVERY_POINT, event.trace, event.item] |= {(EVERY_POINT, *place[1:]) for place in now}
    return {
        label.id: next(iter(places))
        for label in _labels_on(project, {trace for _, trace, _ in heirs})
        if len(places := heirs.get(place_of(label), set())) == 1 and place_of(label) not in places
    }
