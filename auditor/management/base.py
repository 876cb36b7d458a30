"""What the Django commands share."""

import argparse
import errno
import fcntl
import getpass
import os
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import IO, Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor

from auditor import home
from auditor.store.models import Project
from auditor.store.projects import create_project, every_project, find_project

_MIGRATION_LOCK = 0x42415544


class StoreCommand(BaseCommand):
    """A command that works on the database, which it creates or upgrades first."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            with store_in_use():
                migrate()
                return super().execute(*args, **options)
        except Error as error:
            raise CommandError(f"The database cannot be used: {error}", returncode=2) from error


class StandaloneCommand(BaseCommand):
    """Offers a standalone command to `call_command`."""

    requires_system_checks: list[str] = []
    module: ModuleType

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        self.module.add_arguments(parser)

    def handle(self, **options: Any) -> None:
        if code := self.module.run(argparse.Namespace(**options)):
            raise SystemExit(code)


def lock_file(name: str) -> IO[str]:
    with home.in_use(settings.HOME):
        if not os.access(settings.HOME, os.W_OK):
            raise PermissionError(errno.EACCES, "It cannot be written")
        return (settings.HOME / f"{name}.lock").open("w")


@contextmanager
def store_in_use(*, alone: bool = False) -> Iterator[None]:
    """Any number of commands share the data folder, but a restore must have it to itself."""
    with lock_file("store") as lock:
        try:
            fcntl.flock(lock, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except BlockingIOError:
            other = "A server or another command" if alone else "A restore"
            advice = "Stop it first" if alone else "Wait for it to end"
            raise CommandError(f"{other} is using {settings.HOME}. {advice}.", returncode=2) from None
        # `web`, `worker` and `beat` become another program, which must go on holding it.
        os.set_inheritable(lock.fileno(), True)
        yield


def migrate() -> None:
    with _one_at_a_time():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
    else:
        with lock_file("migrate") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


def command_author(command: str) -> str:
    """A command has no signed-in user, so the record of changes names the system's account."""
    try:
        return f"auditor {command}, run by {getpass.getuser()}"[:200]
    except (KeyError, OSError):
        return f"auditor {command}"


def project_name(text: str) -> str:
    if not 0 < len(text.strip()) <= 100 or not text.isprintable():
        raise argparse.ArgumentTypeError("a project's name is 1 to 100 printable characters")
    return text.strip()


def add_project_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--project", required=True, type=project_name, help="the project's name")


def project_for_writing(name: str) -> Project:
    return find_project(name) or create_project(name)


def existing_project(name: str) -> Project:
    project = find_project(name)
    if project is None:
        known = ", ".join(every_project().values_list("name", flat=True)) or "none yet"
        raise CommandError(f"There is no project {name!r}. Projects: {known}.", returncode=2)
    return project
