import argparse
import sqlite3
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import connection

from auditor.management.base import store_in_use
from auditor.store.backups.archive import write_backup


# Not a StoreCommand: a backup that is taken before an upgrade must not migrate the database first.
class Command(BaseCommand):
    help = "Copy the embedded store to a file. The server may go on running."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="such as auditor-backup.zip")
        parser.add_argument("--replace", action="store_true", help="overwrite the file if it exists")
        parser.add_argument(
            "--without-key",
            action="store_true",
            help="leave out the key to the channels' secrets, which then need this server's secret key",
        )

    def handle(self, *, file: Path, replace: bool, without_key: bool, **_: Any) -> None:
        database = Path(connection.settings_dict["NAME"])
        if refusal := _refusal(database, file, replace):
            raise CommandError(refusal, returncode=2)
        try:
            with store_in_use():
                lost = write_backup(database, file, with_key=not without_key)
        except (OSError, sqlite3.Error) as error:
            reason = getattr(error, "strerror", None) or error
            raise CommandError(f"Cannot back {database} up to {file}: {reason}.", returncode=2) from None
        self.stdout.write(
            f"Wrote {file} ({file.stat().st_size:,} bytes). It holds secrets, so keep it private."
        )
        if lost:
            self.stderr.write(
                f"This command's secret key does not open {lost} of the channels, so after a restore they need "
                "the key that does. Set AUDITOR_SECRET_KEY as for the server, and back up again."
            )


def _refusal(database: Path, file: Path, replace: bool) -> str | None:
    if connection.vendor != "sqlite":
        return "This backs up the embedded store, and DATABASE_URL names PostgreSQL. Use pg_dump."
    if not database.exists():
        return f"There is no database at {database}. Set AUDITOR_HOME as for the server."
    if file.resolve() in {Path(f"{database.resolve()}{ending}") for ending in ("", "-wal", "-shm")}:
        return f"{file} is the database itself."
    if file.exists() and not file.is_file():
        return f"{file} is not a plain file. Name the file to write."
    if file.exists() and not replace:
        return f"{file} exists. Choose another name, or add --replace."
    return None
