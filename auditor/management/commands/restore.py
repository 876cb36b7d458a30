import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import Error, connection

from auditor.management.base import migrate, store_in_use
from auditor.store.backups import to_postgresql, to_sqlite
from auditor.store.backups.archive import BackupError, unpack


class Command(BaseCommand):
    help = "Bring a backup back into the embedded store, or into PostgreSQL when DATABASE_URL names it."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `auditor backup` wrote")
        parser.add_argument(
            "--replace",
            action="store_true",
            help="though the database holds data: SQLite's is set aside, and PostgreSQL's is deleted",
        )

    def handle(self, *, file: Path, replace: bool, **_: Any) -> None:
        try:
            with store_in_use(alone=True):
                place, lost = (_into_sqlite if connection.vendor == "sqlite" else _into_postgresql)(
                    file, replace
                )
        except BackupError as error:
            raise CommandError(str(error), returncode=2) from None
        except (OSError, Error) as error:
            raise CommandError(f"Cannot restore {file}: {error}", returncode=2) from None
        self.stdout.write(
            f"Restored {file} into {place}. Keys and passwords work as before; everyone signs in again."
        )
        if lost:
            self.stderr.write(
                f"No key opens {lost} of the channels, so they get no alerts. Set AUDITOR_OLD_SECRET_KEY to the "
                "secret key of the server that was backed up and run `auditor rekey`, or add them again."
            )


def _into_sqlite(file: Path, replace: bool) -> tuple[str, int]:
    database = Path(connection.settings_dict["NAME"])
    to_sqlite.check_target(database, replace=replace)
    with tempfile.TemporaryDirectory(prefix="restore-", dir=database.parent) as folder:
        unpacked, lost = _unpacked(file, folder)
        aside = to_sqlite.restore(unpacked, database)
    return f"{database}, and kept what was there as {aside.name}" if aside else str(database), lost


def _into_postgresql(file: Path, replace: bool) -> tuple[str, int]:
    # With one connection of our own, any other is someone else's.
    connection.settings_dict["OPTIONS"].pop("pool", None)
    to_postgresql.check_target(replace=replace)
    with tempfile.TemporaryDirectory(prefix="restore-", dir=settings.HOME) as folder:
        unpacked, lost = _unpacked(file, folder)
        migrate()
        # Unpacking can take minutes, in which a server may have started.
        to_postgresql.check_target(replace=replace)
        to_postgresql.restore(unpacked)
    return f"the PostgreSQL database {connection.settings_dict['NAME']}", lost


def _unpacked(file: Path, folder: str) -> tuple[Path, int]:
    database, is_behind, lost = unpack(file, Path(folder))
    if is_behind:
        # In a process of its own, where it is the default database, as migrations assume.
        done = subprocess.run(
            [sys.executable, "-P", "-m", "auditor", "migrate", "--no-input", "--skip-checks"],
            env=os.environ | {"DATABASE_URL": f"sqlite:///{quote(str(database.resolve()))}"},
            capture_output=True,
            text=True,
        )
        # A log that is still there holds changes which the file lacks.
        if done.returncode or Path(f"{database}-wal").exists():
            raise BackupError(
                f"{file} could not be brought up to this release: {done.stderr.strip()[-2000:]}"
            )
    return database, lost
