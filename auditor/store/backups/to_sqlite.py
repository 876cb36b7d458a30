"""Puts an unpacked backup in the place of the embedded store."""

import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

from auditor.store.backups.archive import BackupError, put_in_place


def check_target(database: Path, *, replace: bool) -> None:
    if not replace and _holds_data(database):
        raise BackupError(f"{database} holds data. With --replace it is set aside, under another name.")


def _holds_data(database: Path) -> bool:
    if not database.exists() or not database.stat().st_size:
        return False
    try:
        with closing(sqlite3.connect(database)) as store:
            return bool(store.execute("SELECT 1 FROM store_project UNION SELECT 1 FROM auth_user").fetchone())
    except sqlite3.Error:
        # What cannot be read may still be worth saving.
        return True


def restore(unpacked: Path, database: Path) -> Path | None:
    """Returns where the former database is now, if it held anything."""
    aside = None
    if _holds_data(database):
        names = (database.with_name(f"{database.name}.replaced-{number}") for number in count(1))
        aside = next(name for name in names if not name.exists())
    # A log that was left behind would be replayed into the new file.
    for ending in ("", "-wal", "-shm"):
        part = Path(f"{database}{ending}")
        if aside and part.exists():
            part.rename(f"{aside}{ending}")
        else:
            part.unlink(missing_ok=True)
    put_in_place(unpacked, database)
    return aside
