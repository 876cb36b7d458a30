"""A backup is a zip file of a SQLite database and a manifest. The zip's checksums show any damage."""

import json
import os
import re
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from cryptography.fernet import Fernet
from django.contrib.sessions.models import Session
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from auditor import __version__
from auditor.store.backups.channel_keys import change_key
from auditor.store.encryption import server_keys
from auditor.store.models import Heartbeat, Lease, SignInLink, StoredSegment, WakeUp

FORMAT = 1
_DATABASE, _MANIFEST = "auditor.db", "manifest.json"
# A session's key would sign in whoever reads the backup, and the rest describes processes that will be gone,
# or is a cache.
_LEFT_OUT = (Session, SignInLink, Heartbeat, Lease, WakeUp, StoredSegment)


class BackupError(Exception):
    """Its message is for the operator."""


class Unpacked(NamedTuple):
    database: Path
    # It is from before this release's migrations.
    is_behind: bool
    lost_channels: int


def write_backup(database: Path, target: Path, *, with_key: bool) -> int:
    """The file appears whole or not at all, and only its owner can read it.

    Returns the number of channels that this process cannot decrypt.
    """
    with (
        tempfile.TemporaryDirectory(prefix="backup-", dir=database.parent) as folder,
        tempfile.TemporaryDirectory(prefix=".backup-", dir=target.parent) as beside,
    ):
        snapshot, draft = Path(folder, _DATABASE), Path(beside, "draft")
        manifest = {"format": FORMAT, "release": __version__, "made_at": timezone.now().isoformat()}
        _take_snapshot(database, snapshot)
        key = Fernet.generate_key() if with_key else server_keys()[0]
        lost = change_key(snapshot, server_keys(), key)
        if with_key:
            manifest["channel_key"] = key.decode()
        draft.touch(0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_MANIFEST, json.dumps(manifest))
            archive.write(snapshot, _DATABASE)
        put_in_place(draft, target)
    return lost


def put_in_place(draft: Path, target: Path) -> None:
    """So that it survives a power cut."""
    _sync(draft)
    draft.replace(target)
    _sync(target.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _take_snapshot(database: Path, snapshot: Path) -> None:
    snapshot.touch(0o600)
    with closing(sqlite3.connect(database, timeout=60)) as live:
        # One read transaction, which holds up no writer. It leaves out free pages, and so removed text.
        live.execute("VACUUM INTO ?", [str(snapshot)])
    with closing(sqlite3.connect(snapshot, isolation_level=None)) as copy:
        copy.execute("PRAGMA secure_delete = ON")
        tables = {name for (name,) in copy.execute("SELECT name FROM sqlite_master")}
        for table in tables & {model._meta.db_table for model in _LEFT_OUT}:
            copy.execute(f"DELETE FROM {table}")


def unpack(backup: Path, folder: Path) -> Unpacked:
    """Checks the database, and puts its channels under this server's key."""
    database = folder / _DATABASE
    database.touch(0o600)
    try:
        with zipfile.ZipFile(backup) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            release = str(manifest["release"])
            if manifest["format"] > FORMAT or _numbers(release) > _numbers(__version__):
                raise _too_new(backup, release)
            with archive.open(_DATABASE) as source, database.open("wb") as copy:
                shutil.copyfileobj(source, copy)
        with closing(sqlite3.connect(database)) as store:
            if (verdict := store.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
            applied = set(store.execute("SELECT app, name FROM django_migrations"))
        own = [str(manifest["channel_key"]).encode()] if "channel_key" in manifest else []
        lost = change_key(database, [*own, *server_keys()], server_keys()[0])
    except (
        zipfile.BadZipFile,
        zlib.error,
        sqlite3.Error,
        EOFError,
        KeyError,
        TypeError,
        ValueError,
        RuntimeError,
    ) as error:
        raise BackupError(
            f"{backup} is damaged, or is no backup that `auditor backup` made: {error}"
        ) from None
    loader = MigrationLoader(None)
    squashed = {tuple(key) for one in loader.disk_migrations.values() for key in one.replaces}
    if any(app in loader.migrated_apps for app, _ in applied - set(loader.disk_migrations) - squashed):
        raise _too_new(backup, release)
    return Unpacked(database, not applied >= set(loader.graph.nodes), lost)


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release)[:3]]


def _too_new(backup: Path, release: str) -> BackupError:
    return BackupError(
        f"{backup} was made by a newer release ({release}) than this one ({__version__}). Upgrade, then restore it."
    )
