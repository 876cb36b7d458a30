"""Carries channels' encrypted secrets from one server's key to another's, through a key of the backup's own."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from auditor.store.encryption import Unreadable, decrypt, encrypt, is_encrypted
from auditor.store.models import Channel


def change_key(database: Path, old: Sequence[bytes], new: bytes) -> int:
    """Returns the number of channels that no old key opens, which stay as they are."""
    table, lost = Channel._meta.db_table, 0
    with closing(sqlite3.connect(database)) as store, store:
        if not store.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchone():
            return 0
        store.execute("PRAGMA secure_delete = ON")
        for row, *stored in store.execute(f"SELECT id, target, secret FROM {table}").fetchall():
            # A store that is not migrated yet must stay one that its own release can read.
            if any(map(is_encrypted, stored)):
                texts = [decrypt(one, old) for one in stored]
                lost += any(isinstance(one, Unreadable) for one in texts)
                values = [*(encrypt(one, new) for one in texts), row]
                store.execute(f"UPDATE {table} SET target = ?, secret = ? WHERE id = ?", values)
    return lost
