"""How the start of an upload reads, and what the user may correct."""

from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from auditor.core.events import Event, Verdict
from auditor.core.spans import Span
from auditor.readers.records import (
    Accepted,
    AcceptedSpan,
    ColumnsError,
    ColumnsNote,
    ConfigFile,
    Note,
    Rejected,
    UnreadableError,
)
from auditor.readers.table.columns import CHOICES
from auditor.readers.table.headers import CRITERIA, IGNORE, KEEP, LABELS, RATINGS, SYSTEMS, VARIANT, VOTES
from auditor.readers.text import storable
from auditor.web.uploads import Upload, without_flags

RECORDS_READ = 300
ROWS_SHOWN = 6
# Each is a field of the form, and Django takes a thousand.
MOST_COLUMNS = 500

_FIELDS_SHOWN = (
    "kind",
    "point",
    "item",
    "component",
    "model",
    "author_model",
    "criterion",
    "verdict",
    "score",
    "truth",
    "action",
    "error",
)
_SPAN_FIELDS_SHOWN = ("name", "trace", "id", "error")
_MEANINGS = {
    "component": "judge name",
    VOTES: "one judge's verdicts",
    RATINGS: "one judge's scores",
    CRITERIA: "results on one criterion",
    SYSTEMS: "results of one rival system",
    LABELS: "one person's labels",
    "author_model": "model that wrote the answer",
    VARIANT: "tells apart items with one id",
    KEEP: "extra detail",
    IGNORE: "leave out",
}
COLUMN_CHOICES = [(choice, _MEANINGS.get(choice, choice)) for choice in CHOICES]


class Column(NamedTuple):
    header: str
    meaning: str
    chosen: str | None


class Sample(NamedTuple):
    fields: list[str]
    rows: list[list[object]]


@dataclass
class Preview:
    upload: Upload
    events: list[Event] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    error: str = ""
    is_config: bool = False
    is_whole: bool = False
    takes_truth: bool = False

    @property
    def samples(self) -> list[Sample]:
        both = _sample(self.events, _FIELDS_SHOWN), _sample(self.spans, _SPAN_FIELDS_SHOWN)
        return [sample for sample in both if sample.rows]

    @property
    def scorers(self) -> list[str]:
        judges = {event.component for event in self.events if isinstance(event, Verdict)}
        return sorted((judges | {self.upload.truth}) - {""})


def preview_upload(upload: Upload) -> Preview:
    preview = Preview(upload, takes_truth=bool(upload.truth))
    records = upload.records()
    try:
        for record in islice(records, RECORDS_READ):
            match record:
                case ConfigFile():
                    preview.is_config = True
                case Accepted():
                    preview.events.append(record.event)
                case AcceptedSpan():
                    preview.spans.append(record.span)
                case Rejected():
                    preview.rejected.append(record)
                case ColumnsNote():
                    preview.columns = _columns(record.columns, upload)
                case Note():
                    preview.notes.append(storable(without_flags(str(record))))
                    preview.takes_truth |= record.message.startswith("read as an Inspect log")
        preview.is_whole = next(records, None) is None
    except UnreadableError as error:
        preview.error = explain(error)
        if isinstance(error, ColumnsError):
            preview.columns = _columns(error.columns, upload)
    return preview


def explain(error: UnreadableError) -> str:
    return storable(without_flags(str(UnreadableError(error.message, error.line))))


def _columns(read: list[tuple[str, str]], upload: Upload) -> list[Column]:
    # A browser rewrites the line breaks in a header that it posts.
    chosen = {tuple(header.split()): choice for header, choice in upload.columns.items()}
    return [
        Column(header, _MEANINGS.get(choice, choice), chosen.get(tuple(header.split())))
        for header, choice in read[:MOST_COLUMNS]
    ]


def _sample(records: list[Event] | list[Span], names: tuple[str, ...]) -> Sample:
    shown = records[:ROWS_SHOWN]
    fields = [name for name in names if any(getattr(one, name, None) not in (None, "") for one in shown)]
    return Sample(fields, [[getattr(one, name, None) for name in fields] for one in shown])
