"""Labels are events like any other, so a correction supersedes and never erases."""

from collections import defaultdict
from collections.abc import Iterable

import msgspec

from auditor.core.drafts import moved_labels
from auditor.core.events import EVERY_POINT, Event, Label
from auditor.core.labels import PICKED
from auditor.core.sampling import Entry
from auditor.core.spans import Span
from auditor.readers.ids import fresh_ids
from auditor.readers.parsing import parse_rows
from auditor.readers.records import Row, UnreadableError
from auditor.store.bulk import batches
from auditor.store.codec import from_columns
from auditor.store.ingest import ingest
from auditor.store.models import Project, StoredEvent
from auditor.store.results import now
from auditor.store.search.upkeep import forget_words
from auditor.store.segments import forget_segments
from auditor.store.spans import DERIVED, derived_events, main_trace_of

_decode_label = msgspec.json.Decoder(Label).decode


def store_label(
    project: Project,
    point: str,
    entry: Entry,
    truth: str,
    by: str,
    sampling: str | None,
    *,
    withdrawn: bool = False,
) -> None:
    trace, item, attempt = entry
    fields = {
        "kind": Label.kind,
        "point": point,
        "trace": trace,
        "item": item,
        "attempt": attempt,
        "time": now(),
    }
    fields |= {"truth": truth, "by": by, "sampling": sampling, "withdrawn": withdrawn or None}
    receipt = ingest(project, parse_rows([Row(1, fields)], new_id=fresh_ids(), received=now()))
    if receipt.rejected:
        raise UnreadableError(receipt.rejected[0].message)


def _standing(project: Project, point: str, traces: set[str]) -> list[Label]:
    """Each annotator's latest label, of those that are stored under these traces."""
    stored = StoredEvent.objects.filter(project=project, trace__in=traces, kind=Label.kind).order_by("id")
    rows = stored.values_list("point", "body")
    labels = (_decode_label(body) for at_point, body in rows if at_point in (point, EVERY_POINT))
    latest: dict[tuple[Entry, str | None], dict[str | None, Label]] = defaultdict(dict)
    for label in labels:
        own = latest[(label.trace, label.item, label.attempt), label.criterion]
        if label.withdrawn and not label.by:
            own.clear()
        own[label.by] = label
    return [label for own in latest.values() for label in own.values() if not label.withdrawn]


def still_unlabelled(project: Project, point: str, entries: list[Entry], sampling: str | None) -> list[Entry]:
    """Leaves out what was labelled since the analysis drew these. A random draw keeps what was picked."""
    done = {
        (label.trace, label.item, label.attempt)
        for label in _standing(project, point, {trace for trace, _, _ in entries})
        if label.criterion is None and (label.sampling != PICKED or sampling == PICKED)
    }
    return [entry for entry in entries if entry not in done]


def has_labelled(project: Project, point: str, entry: Entry, by: str) -> bool:
    trace, item, attempt = entry
    return any(
        (label.by, label.item) == (by, item) and label.attempt in (attempt, None)
        for label in _standing(project, point, {trace, item})
    )


def follow_drafts(project: Project, traces: dict[str, list[Span]], events: Iterable[Event]) -> None:
    """Keeps labels on their drafts. Call it before `events` take the place of those derived from `traces`."""
    # A label that names no trace is stored under its item.
    names = {trace_id: trace_id for trace_id in traces}
    names |= {f"{span.trace}-{span.id}": trace_id for trace_id, spans in traces.items() for span in spans}
    stored = StoredEvent.objects.filter(project=project)
    sent = stored.filter(kind=Label.kind).exclude(origin=DERIVED).values_list("body", flat=True)
    labels = defaultdict(list)
    for batch in batches(names):
        for label in map(_decode_label, sent.filter(trace__in=batch)):
            labels[names[label.trace]].append(label)
    after: dict[str, dict[str, list[Event]]] = defaultdict(lambda: defaultdict(list))
    for event in events if labels else ():
        after[main_trace_of(event.id)][event.point].append(event)
    for trace_id, own in labels.items():
        # One that came before the trace was whole did not mean the items of what had arrived by then.
        whole_at = max(
            (one.received for one in traces[trace_id] if one.trace == trace_id and not one.is_log),
            default=0,
        )
        rows = derived_events(project.id).filter(trace=trace_id).values_list("body", "attrs")
        before = [from_columns(body, None, attrs) for body, attrs in rows]
        for point, regrouped in after[trace_id].items():
            here = {
                one.id: one for one in own if one.point in (point, EVERY_POINT) and one.received >= whole_at
            }
            moved = moved_labels([*here.values()], [one for one in before if one.point == point], regrouped)
            for label_id, (item, attempt) in moved.items():
                # Its digest stays, so the label as it was sent is still known when it is sent again.
                body = msgspec.structs.replace(here[label_id], trace=trace_id, item=item, attempt=attempt)
                forget_segments(project.id, stored.filter(event_id=label_id))
                forget_words(project.id, stored.filter(event_id=label_id))
                stored.filter(event_id=label_id).update(
                    trace=trace_id, body=msgspec.json.encode(body).decode()
                )
