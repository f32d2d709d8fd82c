import zlib

from django.db import connection

from evalhub.db import bulk


def lock_until_commit(name: str) -> None:
    """Take an exclusive lock until commit. SQLite already serializes write transactions."""
    if connection.vendor == "postgresql":
        bulk.execute_sql("SELECT pg_advisory_xact_lock(%s)", [zlib.crc32(name.encode())])


def get_lock_clause(*, skip_locked: bool = False) -> str:
    """The row-locking clause of a SELECT."""
    if connection.vendor != "postgresql":
        return ""
    return "FOR UPDATE SKIP LOCKED" if skip_locked else "FOR UPDATE"
