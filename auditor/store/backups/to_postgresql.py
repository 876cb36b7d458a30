"""Copies an unpacked backup into PostgreSQL: every installed model's table, in one transaction."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.db import Error, connection, models, transaction
from django.db.backends.utils import CursorWrapper

from auditor.store.backups.archive import BackupError
from auditor.store.models import Project

_OTHERS = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid() AND usename = current_user
"""
_quote = connection.ops.quote_name


def check_target(*, replace: bool) -> None:
    """Processes on other machines hold no lock in our data folder, but they do hold connections."""
    with connection.cursor() as cursor:
        cursor.execute(_OTHERS)
        if others := cursor.fetchone()[0]:
            raise BackupError(
                f"The database is in use, by {others} other connections. Stop every web server, worker and scheduler."
            )
    tables = connection.introspection.table_names()
    if not replace and any(
        model._meta.db_table in tables and model._default_manager.exists() for model in (Project, User)
    ):
        raise BackupError(
            "The PostgreSQL database holds data. With --replace, all of it is deleted for good."
        )


def restore(unpacked: Path) -> None:
    """Both databases must be fully migrated."""
    found = apps.get_models(include_auto_created=True)
    stored = [model for model in found if model._meta.managed and not model._meta.proxy]
    tables = ", ".join(_quote(model._meta.db_table) for model in stored)
    with closing(sqlite3.connect(unpacked)) as source, transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"TRUNCATE {tables}")
        # Foreign keys are checked at the end, so the order does not matter.
        for model in stored:
            _copy(source, cursor, model)
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        for model in stored:
            _continue_ids(source, cursor, model)
        # Without statistics, the first queries would scan whole tables.
        cursor.execute(f"ANALYZE {tables}")


def _copy(source: sqlite3.Connection, cursor: CursorWrapper, model: type[models.Model]) -> None:
    """Row by row from one cursor into COPY, which sends them on in buffers, so memory stays flat."""
    fields = [field for field in model._meta.local_concrete_fields if not field.generated]
    table, columns = _quote(model._meta.db_table), ", ".join(_quote(str(field.column)) for field in fields)
    try:
        with connection.wrap_database_errors, cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
            for row in _converted(source.execute(f"SELECT {columns} FROM {table}"), fields):
                copy.write_row(row)
    except Error as error:
        raise BackupError(
            f"PostgreSQL did not take the table {table}, so nothing was changed: {error}"
        ) from None


def _converted(rows: sqlite3.Cursor, fields: "Sequence[models.Field[Any, Any]]") -> Iterator[Sequence[Any]]:
    """PostgreSQL reads every type as SQLite stores it, except durations, which are microseconds there."""
    durations = {place for place, field in enumerate(fields) if isinstance(field, models.DurationField)}
    if not durations:
        return rows
    return (
        [
            timedelta(microseconds=one) if place in durations and one is not None else one
            for place, one in enumerate(row)
        ]
        for row in rows
    )


def _continue_ids(source: sqlite3.Connection, cursor: CursorWrapper, model: type[models.Model]) -> None:
    """After the last id that was ever given, since rows such as events' origins may still name a deleted one."""
    table, key = model._meta.db_table, model._meta.auto_field
    if key is None:
        return
    (last,) = source.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = ?", [table]).fetchone()
    # Unlike setval, this is undone with the transaction.
    cursor.execute(
        f"ALTER TABLE {_quote(table)} ALTER {_quote(str(key.column))} RESTART WITH {(last or 0) + 1:d}"
    )
