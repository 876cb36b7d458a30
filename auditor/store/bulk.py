"""Writes and walks many rows without an ORM object for each."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

import msgspec
from django.db import connection
from django.db.models import BigIntegerField, Case, F, Func, Lookup, Model, QuerySet, When

T = TypeVar("T")
Rows = Sequence[Sequence[Any]]
# Older SQLite builds take 999 parameters in a statement.
PARAMETERS = 900
# Few sizes, so that SQLite's prepared statements are used again. Few statements, since its search index writes
# a new part after each.
_STATEMENT_ROWS = (256, 128, 64, 32, 16, 8, 4, 2, 1)


def batches(items: Iterable[T], size: int = PARAMETERS) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


class Among(Lookup):
    """As `column__in`, with the values as one parameter. Django takes longer over each than the database does."""

    prepare_rhs = False

    def __init__(self, column: str, values: Iterable[str] | Iterable[int]) -> None:
        super().__init__(F(column), list(values))

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        column, _ = self.process_lhs(compiler, connection)
        return f"{column} IN (SELECT value FROM json_each(%s))", (msgspec.json.encode(self.rhs).decode(),)

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        column, _ = self.process_lhs(compiler, connection)
        return f"{column} = ANY(%s)", (self.rhs,)


class Bytes(Func):
    """A text's size. Its length in characters would have the database unpack and read all of it."""

    function, output_field = "octet_length", BigIntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        return self.as_sql(compiler, connection, template="length(CAST(%(expressions)s AS BLOB))")


def by_id(table: type[Model], project_id: int) -> QuerySet[Any]:
    """A project's rows in order of id. SQLite would use an index on the project, and sort all of them."""
    # PostgreSQL expects half of all rows to meet this. Of `project_id + 0` it expects so few that it sorts too.
    is_own = Case(When(project_id=project_id, then=True), default=False)
    return table._default_manager.filter(is_own).order_by("id")


def pages_by_id(
    rows: QuerySet[Any], *columns: str, size: int = PARAMETERS, after: int = 0
) -> Iterator[list[Any]]:
    """Each row starts with its id. Paged by it, so that no cursor stays open while the caller works."""
    while page := list(rows.filter(id__gt=after).order_by("id").values_list("id", *columns)[:size]):
        yield page
        after = page[-1][0]


def insert_new(
    table: str, shared: Mapping[str, int | None], types: Mapping[str, str], rows: Rows
) -> list[str]:
    """Leaves alone rows that are there, and returns the first column of each new one.

    Call it in a transaction. `shared` holds the columns that are alike in every row, and
    `types` gives PostgreSQL's for the others.
    """
    if not rows:
        return []
    insert = f"INSERT INTO {table} ({', '.join([*shared, *types])})"
    alike = "".join("NULL, " if value is None else f"{value:d}, " for value in shared.values())
    first = next(iter(types))
    connection.ensure_connection()
    # The driver's own cursors, since Django's would quote every value into PostgreSQL's statement.
    with connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            from psycopg import Cursor

            arrays = ", ".join(f"%b::{kind}[]" for kind in types.values())
            statement = (
                f"{insert} SELECT {alike}* FROM unnest({arrays}) ON CONFLICT DO NOTHING RETURNING {first}"
            )
            with Cursor(connection.connection) as cursor:
                cursor.execute(statement, list(map(list, zip(*rows, strict=True))))
                return [row[0] for row in (rows if cursor.rowcount == len(rows) else cursor.fetchall())]
        count = _insert_sqlite(insert, f"({alike}{', '.join('?' * len(types))})", rows)
        if count < len(rows):
            # This transaction is the only writer, so the newest rows are its own.
            newest = f"SELECT {first} FROM {table} ORDER BY id DESC LIMIT ?"
            rows = connection.connection.execute(newest, [count]).fetchall()
        return [row[0] for row in rows]


def _insert_sqlite(insert: str, row: str, rows: Rows) -> int:
    """Many rows a statement. `executemany` would wait for the interpreter's lock again after each row."""
    database: sqlite3.Connection = connection.connection
    most = database.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER) // row.count("?")
    done = count = 0
    for size in (min(size, most) for size in _STATEMENT_ROWS):
        while len(rows) - done >= size:
            statement = f"{insert} VALUES {', '.join([row] * size)} ON CONFLICT DO NOTHING"
            count += database.execute(statement, [*chain.from_iterable(rows[done : done + size])]).rowcount
            done += size
    return count
