"""SQLite with a fair write lock, and with no read snapshot that outlives its request.

SQLite's busy handler sleeps and retries, so a process that writes back to back starves the
others. Here threads queue on a lock, and a process holds a file lock while it waits for SQLite's
write lock. That stops the current writer from taking the write lock again first.
"""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakSet

from django.db import OperationalError
from django.db.backends.sqlite3 import base

from evalhub.environment import LOCK_TIMEOUT_SECONDS

# The file lock only adds fairness, so one held by a frozen process is ignored after this long.
FAIRNESS_LOCK_TIMEOUT_SECONDS = 0.5

_write_lock = threading.Lock()


def _reset_after_fork() -> None:
    global _write_lock
    _write_lock = threading.Lock()


os.register_at_fork(after_in_child=_reset_after_fork)


@contextmanager
def _hold_fairness_lock(database_path: str) -> Iterator[None]:
    with Path(f"{database_path}-turn").open("ab", buffering=0) as file:
        deadline = time.monotonic() + FAIRNESS_LOCK_TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                time.sleep(0.001)
        yield


class DatabaseWrapper(base.DatabaseWrapper):
    _holds_write_lock = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._cursors: WeakSet[Any] = WeakSet()

    def create_cursor(self, name: str | None = None) -> Any:
        cursor = super().create_cursor(name)
        self._cursors.add(cursor)
        return cursor

    def release_read_snapshot(self) -> None:
        """Close every cursor, such as that of a `QuerySet.iterator()` that was not exhausted.

        While one has unread rows, the connection reads the database as it was when that query
        began, and each write fails with "database is locked".
        """
        for cursor in list(self._cursors):
            cursor.close()
        self._cursors.clear()

    def close_if_unusable_or_obsolete(self) -> None:
        """Django calls this before and after each request."""
        self.release_read_snapshot()
        super().close_if_unusable_or_obsolete()

    def _start_transaction_under_autocommit(self) -> None:
        if not _write_lock.acquire(timeout=LOCK_TIMEOUT_SECONDS):
            raise OperationalError("database is locked")
        self._holds_write_lock = True
        try:
            with _hold_fairness_lock(self.settings_dict["NAME"]):
                super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._release_write_lock()
            raise

    def commit(self) -> None:
        super().commit()
        self._release_write_lock()

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            self._release_write_lock()

    def close(self) -> None:
        try:
            self.release_read_snapshot()
            super().close()
        finally:
            self._release_write_lock()

    def _release_write_lock(self) -> None:
        if self._holds_write_lock:
            self._holds_write_lock = False
            _write_lock.release()
