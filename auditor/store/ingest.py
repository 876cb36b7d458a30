"""The one way in. When it returns, events and spans are committed, along with the work that they cause."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec
from django.db import OperationalError, connection, transaction

from auditor.core.config import Config
from auditor.core.events import EVERY_POINT, Canary, Event, Label, as_in_format_1, content_digest
from auditor.core.lineup.calls import recent_calls
from auditor.core.privacy import DROP, HASH, redact_event
from auditor.readers.records import Accepted, AcceptedSpan, Note, Rejected
from auditor.store.bulk import batches, insert_new
from auditor.store.codec import COLUMNS, encode_calls, from_columns, to_columns
from auditor.store.configs import current_config
from auditor.store.events import existing_ids
from auditor.store.jobs import Job, Kind, enqueue
from auditor.store.models import Project, Refusal, StoredEvent
from auditor.store.names import Room, names_in, note_names, note_refusal
from auditor.store.privacy import redacted
from auditor.store.search.upkeep import indexing_later
from auditor.store.spans import SpanBatch

_DEADLOCK = "40P01"
_PROJECT_LOCKS = 0x4241 << 48


@dataclass
class Receipt:
    accepted: int = 0
    duplicates: int = 0
    rejected: list[Rejected] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


class Mentions(msgspec.Struct):
    """What canaries, and labels without a point, say of the points that they concern."""

    # Of traces and items.
    names: set[str]
    envs: set[str]
    has_criteria: bool
    experiments: set[str]


decode_mentions = msgspec.json.Decoder(Mentions).decode


def ingest(
    project: Project, records: Iterable[Accepted | AcceptedSpan | Rejected | Note], origin: int | None = None
) -> Receipt:
    """Stores the good records in one transaction, so that a failed call can simply be repeated."""
    receipt = Receipt()
    accepted, spans = [], []
    for record in redacted(project, records):
        if isinstance(record, Accepted):
            accepted.append(record)
        elif isinstance(record, AcceptedSpan):
            spans.append(record.span)
        elif isinstance(record, Rejected):
            receipt.rejected.append(record)
        else:
            receipt.notes.append(record)
    config = current_config(project.id) if accepted else Config()
    accepted, refused = _within_limits(project, config, accepted)
    receipt.rejected += refused
    firsts: dict[str, Event] = {}
    for _, event in accepted:
        firsts.setdefault(event.id, event)
    encoded = EventBatch(project, list(firsts.values()), config), SpanBatch(project, spans)
    new_ids, new_spans = _commit(project, *encoded, origin) if firsts or spans else (set(), 0)

    repeats = [
        one for one in accepted if one.event.id not in new_ids or firsts[one.event.id] is not one.event
    ]
    conflicts = _conflicts(project, repeats)
    receipt.accepted = len(new_ids) + new_spans
    receipt.duplicates = len(accepted) + len(spans) - receipt.accepted - len(conflicts)
    receipt.rejected = sorted(receipt.rejected + conflicts, key=lambda rejected: rejected.line)
    return receipt


def _within_limits(
    project: Project, config: Config, records: list[Accepted]
) -> tuple[list[Accepted], list[Rejected]]:
    events = [config.folded(record.event) for record in records]
    names = names_in(events)
    room = Room(project.id, config, names)
    if not room.refusal(names):
        return records, []
    # A repeat adds no name, though it may have been stored under a rule that has gone since.
    stored = existing_ids(project.id, {event.id for event in events})
    kept, refused = [], []
    for record, event in zip(records, events, strict=True):
        if event.id not in stored and (refusal := room.refusal(names_in([event]))):
            field, reason = refusal
            refused.append(
                Rejected(record.line, field, f"{reason}; if names hold ids, join them with `fold`")
            )
            latest = reason
        else:
            kept.append(record)
    if refused:
        note_refusal(project.id, Refusal.Sort.EVENTS, latest)
    return kept, refused


class EventBatch:
    """Events with distinct ids, encoded beforehand, so that their transaction is short."""

    def __init__(self, project: Project, events: list[Event], config: Config) -> None:
        self._project, self._events = project, list(map(config.folded, events))
        self._rows = list(map(to_columns, self._events, events))
        self._jobs, self._names = _jobs(project, self._events), names_in(self._events)

    def insert(self, origin: int | None) -> set[str]:
        """Returns the ids that were new. Call it in a transaction."""
        if not self._rows:
            return set()
        shared = {"project_id": self._project.id, "origin": origin}
        with indexing_later(self._project.id):
            new_ids = set(insert_new("store_event", shared, COLUMNS, self._rows))
        jobs, names = self._jobs, self._names
        if len(new_ids) < len(self._events):
            new = [event for event in self._events if event.id in new_ids]
            jobs, names = _jobs(self._project, new), names_in(new)
        note_names(self._project.id, names)
        enqueue(jobs, jobs)
        return new_ids


def _commit(
    project: Project, events: EventBatch, spans: SpanBatch, origin: int | None, *, alone: bool = False
) -> tuple[set[str], int]:
    try:
        with transaction.atomic():
            if connection.vendor == "postgresql":
                lock = "pg_advisory_xact_lock" if alone else "pg_advisory_xact_lock_shared"
                connection.cursor().execute(f"SELECT {lock}(%s)", [_PROJECT_LOCKS + project.id])
            return events.insert(origin), spans.insert(origin)
    except OperationalError as error:
        # Two senders gave the same ids in different orders. With the project to itself, that cannot recur.
        if not alone and getattr(error.__cause__, "sqlstate", None) == _DEADLOCK:
            return _commit(project, events, spans, origin, alone=True)
        raise


def _jobs(project: Project, events: list[Event]) -> dict[Job, str]:
    by_point = defaultdict(list)
    for event in events:
        by_point[event.point].append(event)
    jobs = {}
    labels, canaries = by_point.pop(EVERY_POINT, []), [one for one in events if isinstance(one, Canary)]
    if labels or canaries:
        mentions = Mentions(
            names={name for label in labels for name in (label.trace, label.item)},
            envs={label.env for label in labels if label.env},
            has_criteria=any(isinstance(label, Label) and label.criterion for label in labels),
            experiments={canary.experiment for canary in canaries if canary.experiment},
        )
        jobs[Job(project.id, Kind.MENTIONS)] = msgspec.json.encode(mentions).decode()
    for point, own in by_point.items():
        if calls := recent_calls(own):
            jobs[Job(project.id, Kind.LINEUP, point)] = encode_calls(calls)
        jobs[Job(project.id, Kind.ANALYSIS, point)] = ""
    return jobs


def _conflicts(project: Project, repeats: list[Accepted]) -> list[Rejected]:
    """Of events whose id is stored, those that say something else."""
    digests: dict[str, bytes] = {}
    for ids in batches({record.event.id for record in repeats}):
        stored = StoredEvent.objects.filter(project=project, event_id__in=ids)
        digests |= {event_id: bytes(digest) for event_id, digest in stored.values_list("event_id", "digest")}
    return [
        Rejected.conflict(record)
        for record in repeats
        if digests.get(record.event.id) not in (None, content_digest(record.event))
        and not _differs_only_by_policy(project, record.event)
    ]


def _differs_only_by_policy(project: Project, event: Event) -> bool:
    """An event that is sent again after the project changed what it keeps of text is no conflict."""
    rows = StoredEvent.objects.filter(project=project, event_id=event.id).values_list("body", "text", "attrs")
    return any(
        content_digest(redact_event(form, policy)) == content_digest(other)
        for stored in (from_columns(*row) for row in rows)
        for one, other in ((stored, event), (event, stored))
        for form in (one, as_in_format_1(one))
        for policy in (HASH, DROP)
    )
