"""Inserts many rows without an ORM object for each, and leaves alone those that are there."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar

from django.db import connection

T = TypeVar("T")
# Older SQLite builds take 999 parameters in a statement.
PARAMETERS = 900


def batches(items: Iterable[T], size: int = PARAMETERS) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def insert_new(
    table: str, project_id: int, origin: int | None, types: Mapping[str, str], rows: Sequence[Sequence[Any]]
) -> list[str]:
    """Returns the first column of each new row. `types` are PostgreSQL's. Call it in a transaction."""
    insert = f"INSERT INTO {table} (project_id, origin, {', '.join(types)})"
    shared = f"{project_id:d}, {'NULL' if origin is None else format(origin, 'd')}"
    first = next(iter(types))
    if not rows:
        return []
    if connection.vendor == "postgresql":
        # Django's own cursor would quote every value into the statement's text.
        from psycopg import Cursor

        arrays = ", ".join(f"%b::{kind}[]" for kind in types.values())
        statement = (
            f"{insert} SELECT {shared}, * FROM unnest({arrays}) ON CONFLICT DO NOTHING RETURNING {first}"
        )
        with connection.wrap_database_errors, Cursor(connection.connection) as binding:
            return [row[0] for row in binding.execute(statement, list(map(list, zip(*rows, strict=True))))]
    with connection.cursor() as cursor:
        cursor.executemany(f"{insert} VALUES ({shared}{', %s' * len(types)}) ON CONFLICT DO NOTHING", rows)
        if cursor.rowcount == len(rows):
            return [row[0] for row in rows]
        # This transaction is the only writer, so the newest rows are its own.
        cursor.execute(f"SELECT {first} FROM {table} ORDER BY id DESC LIMIT %s", [cursor.rowcount])
        return [row[0] for row in cursor.fetchall()]
