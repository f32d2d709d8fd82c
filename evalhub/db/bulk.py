"""Set-at-a-time SQL for the hot paths, where model instances would cost more than the work.

Each helper is one statement on either database. Values are plain: int, float, bool, None and
str (JSON already encoded, other text passed through `jsontext.sanitize_text`), and
`format_timestamp()`.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from typing import Any

from django.db import connection, models
from django.utils import timezone

from evalhub import jsontext

type Row = Sequence[Any]


def format_timestamp(moment: datetime | None = None) -> str:
    """A DateTimeField value; now by default."""
    return str(connection.ops.adapt_datetimefield_value(moment or timezone.now()))


def format_id_list(ids: Iterable[int]) -> str:
    """Integers as an SQL list, free of the limit on parameters."""
    return "(" + (",".join(map(int.__repr__, ids)) or "NULL") + ")"


def execute_sql(sql: str, params: Sequence[Any] = ()) -> int:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return int(cursor.rowcount)


def fetch_rows(sql: str, params: Sequence[Any] = ()) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return list(cursor.fetchall())


def insert_rows(
    model: type[models.Model],
    columns: Sequence[str],
    rows: Sequence[Row],
    *,
    on_conflict: str = "",
    returning: Sequence[str] = (),
) -> list[Any]:
    """Insert rows. `on_conflict` is the SQL after ON CONFLICT. Returned rows have no set order."""
    names = ", ".join(f'"{column}"' for column in columns)
    tail = f" ON CONFLICT {on_conflict}" if on_conflict else ""
    if returning:
        tail += f" RETURNING {', '.join(returning)}"
    head = f"INSERT INTO {model._meta.db_table} ({names}) "
    return _execute_with_rows(model, columns, rows, head, tail, fetch=bool(returning))


def update_rows(
    model: type[models.Model], columns: Sequence[str], rows: Sequence[Row], *, where: str = ""
) -> list[int]:
    """Set `columns` on each row, given as (id, *values). Returns the ids that were changed."""
    table = model._meta.db_table
    settings = ", ".join(f'"{name}" = given.column{n}' for n, name in enumerate(columns, start=2))
    head = f"UPDATE {table} SET {settings} FROM ("
    condition = f" AND {where}" if where else ""
    tail = f") AS given WHERE {table}.id = given.column1{condition} RETURNING id"
    return [
        row[0] for row in _execute_with_rows(model, ("id", *columns), rows, head, tail, fetch=True)
    ]


def _execute_with_rows(
    model: type[models.Model],
    columns: Sequence[str],
    rows: Sequence[Row],
    head: str,
    tail: str,
    *,
    fetch: bool,
) -> list[Any]:
    if not rows:
        return []
    connection.ensure_connection()
    native = connection.connection
    with connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            # One JSON parameter costs far less in Python than adapting each value.
            source = _build_json_select(model, tuple(columns))
            cursor = native.execute(head + source + tail, [jsontext.dumps(rows)], prepare=False)
            return list(cursor.fetchall()) if fetch else []
        returned: list[Any] = []
        placeholders = "(" + ",".join("?" * len(columns)) + ")"
        size = native.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER) // len(columns)
        for chunk in _split_rows(rows, min(size, 256)):
            source = "VALUES " + ",".join([placeholders] * len(chunk))
            values = [value for row in chunk for value in row]
            returned += native.execute(head + source + tail, values).fetchall()
        return returned


def _split_rows(rows: Sequence[Row], max_size: int) -> Iterable[Sequence[Row]]:
    """Slices sized in powers of two, so that SQLite's statement cache can hold them all."""
    start = 0
    while remaining := min(len(rows) - start, max_size):
        size = 1 << (remaining.bit_length() - 1)
        yield rows[start : start + size]
        start += size


@cache
def _build_json_select(model: type[models.Model], columns: tuple[str, ...]) -> str:
    types = {field.column: field.rel_db_type(connection) for field in model._meta.fields}
    values = ", ".join(
        # A cast to varchar(n) would cut a long value silently.
        f"(r->>{n})::{str(types[name]).partition('(')[0]} AS column{n + 1}"
        for n, name in enumerate(columns)
    )
    return f"SELECT {values} FROM jsonb_array_elements(%s::jsonb) AS r"
