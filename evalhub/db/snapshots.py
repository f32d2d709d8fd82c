from django.db import connection


def release_read_snapshot() -> None:
    """Call after each unit of work on a long-lived thread, other than a Django request.

    Only SQLite needs it: a cursor left open on PostgreSQL holds no snapshot.
    """
    if connection.vendor == "sqlite":
        connection.release_read_snapshot()  # type: ignore[attr-defined]
