import logging

from django.db import InterfaceError, OperationalError

log = logging.getLogger(__name__)

# PostgreSQL's class for a data exception, and SQLite's name for a faulty statement.
_PERMANENT = ("54", "SQLITE_ERROR")


def is_outage(error: BaseException) -> bool:
    """Whether the database, and not the data, is at fault, so that trying again can succeed."""
    cause = error.__cause__
    code = getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", "")
    return isinstance(error, OperationalError | InterfaceError) and not code.startswith(_PERMANENT)


def log_outage(error: BaseException) -> None:
    """Names the driver's error, such as DeadlockDetected or SQLITE_FULL, without its text."""
    driver_error = error.__cause__ or error
    cause = getattr(driver_error, "sqlite_errorname", type(driver_error).__name__)
    log.warning("The database is unavailable", extra={"cause": cause})
