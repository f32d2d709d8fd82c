"""A backup is the database's own format: an SQLite file, or a pg_dump archive. It holds no key."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from django.core.management import CommandError
from django.db import connection

_SIGNATURES = {"sqlite": b"SQLite format 3", "postgresql": b"PGDMP"}


def write_backup(target: Path) -> None:
    """A consistent copy, taken while the server runs. The file appears only when it is complete."""
    if target.exists():
        raise CommandError(f"{target} exists already.")
    if not connection.introspection.table_names():
        raise CommandError("The database is empty. Are the EVALHUB_ variables those of the server?")
    with tempfile.NamedTemporaryFile(
        dir=target.parent, prefix=f".{target.name}."
    ) as temporary_file:
        if connection.vendor == "postgresql":
            _run_postgres_tool("pg_dump", "--format=custom", f"--file={temporary_file.name}")
        else:
            with closing(sqlite3.connect(temporary_file.name)) as copy:
                connection.connection.backup(copy)
                copy.execute("PRAGMA journal_mode=DELETE")
        os.fsync(temporary_file.fileno())
        os.link(temporary_file.name, target)


def restore_backup(source: Path) -> None:
    with source.open("rb") as file:
        if not file.read(16).startswith(_SIGNATURES[connection.vendor]):
            raise CommandError(f"{source} is not a backup of a {connection.display_name} database.")
    if connection.introspection.table_names():
        raise CommandError(
            "The database is not empty, and a restore never overwrites. "
            "Point EVALHUB_DATA_DIR or EVALHUB_DATABASE_URL at a new one."
        )
    if connection.vendor == "postgresql":
        _run_postgres_tool(
            "pg_restore", "--single-transaction", "--no-owner", "--no-acl", str(source)
        )
        return
    try:
        with closing(sqlite3.connect(f"{source.resolve().as_uri()}?immutable=1", uri=True)) as copy:
            if copy.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("its integrity check fails")
            copy.backup(connection.connection)
    except sqlite3.DatabaseError as error:
        raise CommandError(f"{source} is damaged: {error}.") from None


def _run_postgres_tool(name: str, *options: str) -> None:
    if not shutil.which(name):
        raise CommandError(f"{name} is not on the PATH. Install PostgreSQL's client programs.")
    (_, *connection_options, database), variables = connection.client.settings_to_cmd_args_env(
        connection.settings_dict, []
    )
    process = subprocess.run(
        [name, *connection_options, f"--dbname={database}", *options],
        env={**os.environ, **(variables or {})},
        capture_output=True,
        text=True,
    )
    if process.returncode:
        raise CommandError(f"{name} failed: {process.stderr.strip()}")
