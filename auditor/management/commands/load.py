import argparse
import os
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any, BinaryIO

from django.utils import timezone
from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

from auditor.core.coverage import no_event_warning
from auditor.core.plain import printable
from auditor.management.base import StoreCommand, add_project_argument, command_author, project_for_writing
from auditor.management.inputs import (
    NOTHING_TO_USE,
    STDIN,
    add_input_arguments,
    display_name,
    input_paths,
    read_input,
    say,
    wall_clock,
)
from auditor.management.problems import Problems
from auditor.readers.otlp.derive import derive_all
from auditor.readers.records import AcceptedSpan, ConfigFile, Note, Rejected, UnreadableError
from auditor.store.again.choices import Choices, remembered
from auditor.store.again.comparison import Comparison, Earlier, compare, find_earlier
from auditor.store.again.held import Record
from auditor.store.bulk import batches
from auditor.store.configs import current_config, store_config
from auditor.store.imports import (
    BATCH,
    RemovedError,
    begin_import,
    stage_import,
    store_in_place,
    store_records,
)
from auditor.store.models import Import, Project
from auditor.store.projects import find_project

AUTHOR = "auditor load"


def _as_stored(name: str) -> str:
    """A relative path says where the file is in its repository. An absolute one says nothing to others."""
    path = PurePath(name)
    return path.name if path.is_absolute() or ".." in path.parts else str(path)


def _with_remembered_columns(
    project: Project, name: str, path: str, options: argparse.Namespace
) -> argparse.Namespace:
    columns = remembered(project, name, lambda: read_input(path, options, 0)).columns
    if columns:
        flags = " ".join(f"--column {shlex.quote(f'{header}={field}')}" for header, field in columns.items())
        say(f"read with {flags}, as last time; to do without, add --detect-columns", path)
    return argparse.Namespace(**vars(options) | {"column": list(columns.items())})


class Command(StoreCommand):
    help = "Store files in a project. Good rows are kept, bad ones are listed, and loading again adds only what is new."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add_input_arguments(parser)
        add_project_argument(parser)
        parser.add_argument(
            "--replace",
            action="store_true",
            help="put each file in the place of the earlier imports of its name",
        )
        parser.add_argument(
            "--detect-columns",
            action="store_true",
            help="ignore the columns that were corrected for an earlier file",
        )

    @cached_property
    def project(self) -> Project:
        """Created only once there is something to store."""
        return project_for_writing(self.name)

    def handle(self, **options: Any) -> None:
        self.name = options["project"]
        self.totals: Counter[str] = Counter()
        self.configs: list[ConfigFile] = []
        self.spans_give_events = False
        # Two files of one run are never versions of each other.
        self.brought: set[int] = set()
        # Events loaded together with a configuration count as its traffic.
        self.started = timezone.now()
        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as self.progress:
            arguments = argparse.Namespace(**options)
            for path in input_paths(arguments):
                try:
                    with Problems(path) as self.problems:
                        self._load(path, arguments)
                except RemovedError:
                    say("stopped, because someone removed this import meanwhile", path)
                    self.totals["unreadable"] += 1
        if self.configs:
            self._store_configs()
        if self.totals["files"]:
            counts = ", ".join(
                f"{self.totals[name]:,} {name}" for name in ("accepted", "duplicates", "rejected")
            )
            self.stdout.write(f"{self.project.name}: {counts}.")
        if self.totals["rejected"] or self.totals["unreadable"]:
            raise SystemExit(2)
        if self.totals["spans"] and not self.spans_give_events:
            say(no_event_warning(self.totals["spans"]))
            raise SystemExit(2)
        if not self.totals["files"] and not self.configs:
            say(NOTHING_TO_USE)
            raise SystemExit(2)

    def _load(self, path: str, options: argparse.Namespace) -> None:
        def watch(stream: BinaryIO) -> BinaryIO:
            size = os.fstat(stream.fileno()).st_size
            label = escape(printable(path))
            return self.progress.wrap_file(stream, size, description=label) if size else stream

        name = _as_stored(display_name(path))
        known = find_project(self.name)
        earlier = find_earlier(known, name, self.brought) if known else Earlier()
        if path == STDIN:
            # One pipe is no version of the last.
            earlier.versions = []
        if known and not options.column and not options.detect_columns and Path(path).is_file():
            options = _with_remembered_columns(known, name, path, options)
        self.choices = Choices(dict(options.column), options.point or "", options.truth or "")
        self.file: Import | None = None
        self.is_whole = True
        read = self._records(read_input(path, options, wall_clock(), watch))
        records = Comparison(read)
        if known:
            records = compare(known, earlier, read, point=options.point, replace=options.replace)
        if not records.replaces:
            for batch in batches(records, BATCH):
                self._store(path, batch)
        elif self.is_whole:
            self._replace(path, name, records)
        else:
            say("nothing was stored or replaced, because the file could not be read to its end", path)
        if self.file:
            # A file that is loaded on a schedule would fill the list with imports that brought nothing.
            self.project.imports.filter(id=self.file.id, accepted=0, rejected=0).delete()
            self.brought.add(self.file.id)

    def _records(self, records: Iterable[Record | ConfigFile]) -> Iterator[Record]:
        try:
            for record in records:
                if isinstance(record, ConfigFile):
                    self.configs.append(replace(record, name=_as_stored(record.name)))
                else:
                    yield record
        except UnreadableError as error:
            say(error)
            self.totals["unreadable"] += 1
            self.is_whole = False

    def _replace(self, path: str, name: str, records: Comparison) -> None:
        for problem in records:
            if isinstance(problem, Note | Rejected):
                self.problems.say(problem)
        file = stage_import(self.project, name, AUTHOR, records, self.choices)
        for conflict in store_in_place(self.project, file.id).rejected:
            self.problems.say(conflict)
        self.project.imports.filter(id=file.id, state=Import.State.IMPORTING).update(state=Import.State.DONE)
        say(
            "replaced the earlier import"
            if file.replacing
            else "the earlier import stays, as no row is usable",
            path,
        )
        file.refresh_from_db()
        self.brought.add(file.id)
        self.totals.update(
            files=1, accepted=file.accepted, duplicates=file.duplicates, rejected=file.rejected
        )

    def _store(self, path: str, batch: list[Record]) -> None:
        if all(isinstance(record, Note) for record in batch):
            for note in batch:
                say(note, path)
            return
        self.file = self.file or begin_import(
            self.project, _as_stored(display_name(path)), AUTHOR, self.choices
        )
        spans = [record.span for record in batch if isinstance(record, AcceptedSpan)]
        self.totals["spans"] += len(spans)
        if spans and not self.spans_give_events:
            # A worker derives them later, too late to say here that they hold nothing.
            self.spans_give_events = bool(derive_all(spans, current_config(self.project.id)).events)
        receipt = store_records(self.project, self.file.id, batch)
        problems: list[Note | Rejected] = [*receipt.notes, *receipt.rejected]
        for problem in problems:
            self.problems.say(problem)
        self.totals.update(
            files=1, accepted=receipt.accepted, duplicates=receipt.duplicates, rejected=len(receipt.rejected)
        )

    def _store_configs(self) -> None:
        try:
            version, changed = store_config(self.project, self.configs, command_author("load"), self.started)
        except UnreadableError as error:
            say(error)
            self.totals["unreadable"] += 1
        else:
            self.stdout.write(
                f"{self.project.name}: configuration {version} {'stored' if changed else 'unchanged'}."
            )
