"""Imports: a file's records are staged or stored under one origin, by which they can be removed again."""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import islice

import msgspec
from django.db import transaction

from auditor import limits
from auditor.core.events import AnyEvent
from auditor.core.spans import Span
from auditor.readers.records import Accepted, AcceptedSpan, Note, Rejected
from auditor.readers.text import storable
from auditor.store.ingest import Receipt, ingest
from auditor.store.jobs import Job, Kind, enqueue
from auditor.store.models import Import, ImportChunk, Project
from auditor.store.privacy import redacted

Record = Accepted | AcceptedSpan | Rejected | Note

# Small enough that a running server's other writes never wait long.
BATCH = 2000
# Every rejected row is counted, but a file of a million bad rows is explained by its first few.
MOST_LISTED = 500
_QUOTED_VALUE = re.compile(r', not ".*', re.DOTALL)


class RemovedError(Exception):
    """Someone removed the import while its records were being stored."""


class _Chunk(msgspec.Struct):
    events: list[tuple[int, AnyEvent]]
    spans: list[tuple[int, Span]]


def begin_import(project: Project, name: str, author: str) -> Import:
    return project.imports.create(name=storable(name)[: limits.MAX_NAME_CHARS], author=author)


def stage_import(project: Project, name: str, author: str, records: Iterable[Record]) -> Import:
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
        file = begin_import(project, name, author)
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


def request_removal(file: Import) -> None:
    with transaction.atomic():
        if Import.objects.filter(id=file.id).update(state=Import.State.REMOVING):
            file.chunks.all().delete()
            enqueue([_job(file)])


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
    _list_problems(file, receipt)
    file.save()
    return receipt


def _list_problems(file: Import, receipt: Receipt) -> None:
    added = [asdict(rejected) for rejected in receipt.rejected]
    if file.project.text_policy != Project.TextPolicy.KEEP:
        # A prompt that slipped into the wrong column is quoted in the complaint about it.
        added = [row | {"message": _QUOTED_VALUE.sub("", row["message"])} for row in added]
    file.rejections = sorted(file.rejections + added, key=lambda row: row["line"])[:MOST_LISTED]
    file.notes = [*file.notes, *(storable(str(note)) for note in receipt.notes)][:MOST_LISTED]


def _packed(batch: list[Record]) -> bytes:
    events = [record for record in batch if isinstance(record, Accepted)]
    spans = [record for record in batch if isinstance(record, AcceptedSpan)]
    # The request holds every chunk until the file ends, and rows of one table repeat a great deal.
    return zlib.compress(msgspec.json.encode({"events": events, "spans": spans}), 1)


def _unpacked(content: bytes) -> list[Record]:
    chunk = msgspec.json.decode(zlib.decompress(content), type=_Chunk)
    return [*(Accepted(*pair) for pair in chunk.events), *(AcceptedSpan(*pair) for pair in chunk.spans)]
