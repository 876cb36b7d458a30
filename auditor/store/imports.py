"""Imports: a file's records are staged or stored under one origin, by which they can be removed again."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice

import msgspec
from django.db import transaction

from auditor import limits
from auditor.core.events import AnyEvent, content_digest
from auditor.core.prose import counted
from auditor.core.spans import Span
from auditor.readers.records import Accepted, AcceptedSpan, ColumnsNote, Note, Rejected
from auditor.readers.text import storable
from auditor.store.again.choices import Choices, headers_digest
from auditor.store.again.comparison import Comparison
from auditor.store.again.held import Record
from auditor.store.bulk import batches
from auditor.store.changes import Topic, note_change
from auditor.store.codec import decode_body
from auditor.store.ingest import Receipt, ingest
from auditor.store.jobs import Job, Kind, enqueue
from auditor.store.models import Import, ImportChunk, Lease, Project, StoredEvent
from auditor.store.privacy import redacted
from auditor.store.removal import delete_events, remove_origin
from auditor.store.repeats import note_repeats

# Small enough that a running server's other writes never wait long.
BATCH = 2000
# Every rejected row is counted, but a file of a million bad rows is explained by its first few.
MOST_LISTED = 500
_QUOTED_VALUE = re.compile(r', not ".*', re.DOTALL)
_QUOTED = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|“[^”]*+”)""")


class RemovedError(Exception):
    """Someone removed the import while its records were being stored."""


class _Chunk(msgspec.Struct):
    events: list[tuple[int, AnyEvent]]
    spans: list[tuple[int, Span]]


def begin_import(project: Project, name: str, author: str, choices: Choices | None = None) -> Import:
    return project.imports.create(
        name=storable(name)[: limits.MAX_NAME_CHARS],
        author=author,
        reading=Import.READING,
        choices=msgspec.to_builtins(choices or Choices()),
    )


def stage_import(project: Project, name: str, author: str, records: Comparison, choices: Choices) -> Import:
    """Reads to the end before it writes, so a file that breaks off leaves nothing behind."""
    chunks, problems, total, rejected = [], Receipt(), 0, 0
    safe = iter(redacted(project, records))
    while batch := list(islice(safe, BATCH)):
        chunks.append(_packed(batch))
        bad = [record for record in batch if isinstance(record, Rejected)]
        notes = [record for record in batch if isinstance(record, Note)]
        problems.rejected = (problems.rejected + bad)[:MOST_LISTED]
        problems.notes = (problems.notes + notes)[:MOST_LISTED]
        total, rejected = total + len(batch) - len(notes), rejected + len(bad)
    with transaction.atomic():
        file = begin_import(project, name, author, choices)
        if records.replaces and total > rejected:
            file.replacing = {"imports": records.replaces, "labels": records.label_moves}
        _list_problems(file, problems)
        file.state, file.total, file.rejected = Import.State.IMPORTING, total, rejected
        file.save()
        ImportChunk.objects.bulk_create((ImportChunk(file=file, content=one) for one in chunks), 20)
        enqueue([_job(file)])
    return file


def store_records(project: Project, import_id: int, records: Sequence[Record]) -> Receipt:
    with transaction.atomic():
        return _store(project, _locked(project, import_id), records)


def store_next_chunk(project: Project, import_id: int) -> bool:
    """False when none is left. A chunk goes in the transaction that stores it, so it counts once."""
    with transaction.atomic():
        file = _locked(project, import_id)
        if chunk := file.chunks.order_by("id").first():
            _store(project, file, _unpacked(bytes(chunk.content)))
            chunk.delete()
    return chunk is not None


def store_in_place(project: Project, import_id: int) -> Receipt:
    """Stores what was staged and removes what it replaces in one transaction, so no audit sees both or neither."""
    whole = Receipt()
    with transaction.atomic():
        file = _locked(project, import_id)
        if not file.replacing:
            return whole
        replaced = list(project.imports.select_for_update().filter(id__in=file.replacing["imports"]))
        origins = [one.id for one in replaced]
        for chunk_id in list(file.chunks.order_by("id").values_list("id", flat=True)):
            records = _unpacked(bytes(file.chunks.get(id=chunk_id).content))
            for ids in batches(_superseded(project, origins, records)):
                delete_events(project, StoredEvent.objects.filter(id__in=ids), withdrawn=True)
            whole.rejected += _store(project, file, records).rejected
        file.chunks.all().delete()
        _move_labels(project, file.replacing["labels"])
        file.replacing = {}
        file.save()
        project.imports.filter(id__in=origins).update(state=Import.State.REMOVING)
        removed = sum(remove_origin(project, origin) for origin in origins)
        project.imports.filter(id__in=origins).delete()
        summary = f"Replaced the import of {file.name}, which removed {counted(removed, 'record')}"
        note_change(project.id, Topic.IMPORTS, file.author, summary)
        # An analysis under way reads page by page, and would see some of each. It starts again.
        Lease.objects.filter(project=project, kind=Kind.ANALYSIS).exclude(token="").delete()
    return whole


def _superseded(project: Project, origins: list[int], records: Sequence[Record]) -> Iterator[int]:
    """The rows whose ids now come with other content."""
    digests = {one.event.id: content_digest(one.event) for one in records if isinstance(one, Accepted)}
    stored = StoredEvent.objects.filter(project=project).values_list("id", "event_id", "digest", "origin")
    for batch in batches(digests):
        for row_id, event_id, digest, origin in stored.filter(event_id__in=batch):
            if origin in origins and bytes(digest) != digests[event_id]:
                yield row_id


def _move_labels(project: Project, moves: dict[str, list[str]]) -> None:
    for label_id, (point, trace, item) in moves.items():
        stored = StoredEvent.objects.filter(project=project, event_id=label_id)
        for body in stored.values_list("body", flat=True):
            # Its digest stays, so the label as it was sent is still known when it is sent again.
            label = msgspec.structs.replace(decode_body(body), point=point, trace=trace, item=item)
            stored.update(point=point, trace=trace, body=msgspec.json.encode(label).decode())


def request_removal(file: Import, author: str) -> None:
    with transaction.atomic():
        live = Import.objects.filter(id=file.id).exclude(state=Import.State.REMOVING)
        if live.update(state=Import.State.REMOVING):
            file.chunks.all().delete()
            enqueue([_job(file)])
            summary = (
                f"Removed the import of {file.name}, which had stored {counted(file.accepted, 'record')}"
            )
            note_change(file.project_id, Topic.IMPORTS, author, summary)


def _job(file: Import) -> Job:
    return Job(file.project_id, Kind.IMPORT, str(file.id))


def _locked(project: Project, import_id: int) -> Import:
    """The lock makes a removal wait for the batch under way, so that it misses nothing."""
    file = project.imports.select_for_update().filter(id=import_id).first()
    if file is None or file.state == Import.State.REMOVING:
        raise RemovedError
    return file


def _store(project: Project, file: Import, records: Sequence[Record]) -> Receipt:
    receipt = ingest(project, records, file.id)
    file.accepted += receipt.accepted
    file.duplicates += receipt.duplicates
    file.rejected += len(receipt.rejected)
    if receipt.duplicates:
        conflicts = {one.line for one in receipt.rejected if one.field == "id"}
        note_repeats(file, records, conflicts)
    _list_problems(file, receipt)
    file.save()
    return receipt


def _list_problems(file: Import, receipt: Receipt) -> None:
    added = [asdict(rejected) for rejected in receipt.rejected]
    notes = [storable(str(note)) for note in receipt.notes]
    tables = [note for note in receipt.notes if isinstance(note, ColumnsNote)]
    headers = [header for note in tables[:1] for header, _ in note.columns]
    if headers:
        file.choices = {"headers": headers_digest(headers)} | file.choices
    if file.project.text_policy != Project.TextPolicy.KEEP:
        names = {header for note in tables for header, _ in note.columns}
        added = [row | {"message": _unquoted(row["message"], names)} for row in added]
        notes = [
            text if isinstance(note, ColumnsNote) else _unquoted(text, names)
            for note, text in zip(receipt.notes, notes, strict=True)
        ]
    file.rejections = sorted(file.rejections + added, key=lambda row: (row.get("sheet", ""), row["line"]))[
        :MOST_LISTED
    ]
    file.notes = [*file.notes, *notes][:MOST_LISTED]


def _unquoted(message: str, headers: set[str]) -> str:
    """A prompt that slipped into the wrong column is quoted in the complaint about it."""
    return _QUOTED.sub(
        lambda quoted: quoted[0] if quoted[0][1:-1] in headers else "…", _QUOTED_VALUE.sub("", message)
    )


def _packed(batch: list[Record]) -> bytes:
    events = [record for record in batch if isinstance(record, Accepted)]
    spans = [record for record in batch if isinstance(record, AcceptedSpan)]
    # The request holds every chunk until the file ends, and rows of one table repeat a great deal.
    return zlib.compress(msgspec.json.encode({"events": events, "spans": spans}), 1)


def _unpacked(content: bytes) -> list[Record]:
    chunk = msgspec.json.decode(zlib.decompress(content), type=_Chunk)
    return [*(Accepted(*pair) for pair in chunk.events), *(AcceptedSpan(*pair) for pair in chunk.spans)]
