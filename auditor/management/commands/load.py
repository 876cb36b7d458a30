import argparse
import os
from collections import Counter
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath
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
    add_input_arguments,
    display_name,
    input_paths,
    read_input,
    say,
    wall_clock,
)
from auditor.readers.otlp.derive import derive_all
from auditor.readers.records import AcceptedSpan, ConfigFile, Note, UnreadableError
from auditor.store.configs import current_config, store_config
from auditor.store.imports import BATCH, Record, RemovedError, begin_import, store_records
from auditor.store.models import Import, Project

AUTHOR = "auditor load"


def _as_stored(name: str) -> str:
    """A relative path says where the file is in its repository. An absolute one says nothing to others."""
    path = PurePath(name)
    return path.name if path.is_absolute() or ".." in path.parts else str(path)


class Command(StoreCommand):
    help = "Store files in a project. Good rows are kept, bad ones are listed, and loading again adds only what is new."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add_input_arguments(parser)
        add_project_argument(parser)

    @cached_property
    def project(self) -> Project:
        """Created only once there is something to store."""
        return project_for_writing(self.name)

    def handle(self, **options: Any) -> None:
        self.name = options["project"]
        self.totals: Counter[str] = Counter()
        self.configs: list[ConfigFile] = []
        self.spans_give_events = False
        # Events loaded together with a configuration count as its traffic.
        self.started = timezone.now()
        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as self.progress:
            arguments = argparse.Namespace(**options)
            for path in input_paths(arguments):
                try:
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

        self.file: Import | None = None
        batch: list[Record] = []
        try:
            for record in read_input(path, options, wall_clock(), watch):
                if isinstance(record, ConfigFile):
                    self.configs.append(replace(record, name=_as_stored(record.name)))
                    return
                batch.append(record)
                if len(batch) == BATCH:
                    self._store(path, batch)
        except UnreadableError as error:
            say(error)
            self.totals["unreadable"] += 1
        if batch:
            self._store(path, batch)
        if self.file:
            # A file that is loaded on a schedule would fill the list with imports that brought nothing.
            self.project.imports.filter(id=self.file.id, accepted=0, rejected=0).delete()

    def _store(self, path: str, batch: list[Record]) -> None:
        if all(isinstance(record, Note) for record in batch):
            for note in batch:
                say(note, path)
            batch.clear()
            return
        self.file = self.file or begin_import(self.project, _as_stored(display_name(path)), AUTHOR)
        spans = [record.span for record in batch if isinstance(record, AcceptedSpan)]
        self.totals["spans"] += len(spans)
        if spans and not self.spans_give_events:
            # A worker derives them later, too late to say here that they hold nothing.
            self.spans_give_events = bool(derive_all(spans, current_config(self.project.id)).events)
        receipt = store_records(self.project, self.file.id, batch)
        batch.clear()
        for problem in (*receipt.notes, *receipt.rejected):
            say(problem, path)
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
