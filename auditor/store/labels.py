"""Labels made in the browser. They are events like any other, so a correction supersedes and never erases."""

import msgspec

from auditor.core.events import Label
from auditor.core.sampling import Entry
from auditor.readers.ids import fresh_ids
from auditor.readers.parsing import parse_rows
from auditor.readers.records import Row, UnreadableError
from auditor.store.ingest import ingest
from auditor.store.models import Project, StoredEvent
from auditor.store.results import now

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


def still_unlabelled(project: Project, point: str, entries: list[Entry]) -> list[Entry]:
    """Leaves out what was labelled since the analysis drew these."""
    traces = {trace for trace, _, _ in entries}
    stored = StoredEvent.objects.filter(project=project, trace__in=traces, kind=Label.kind).order_by("id")
    labels = [
        _decode_label(body) for at_point, body in stored.values_list("point", "body") if at_point == point
    ]
    latest = {(label.trace, label.item, label.attempt): label for label in labels}
    done = {entry for entry, label in latest.items() if not label.withdrawn and label.sampling != "picked"}
    return [entry for entry in entries if entry not in done]
