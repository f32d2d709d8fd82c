"""Makes the database ready: migrations, and on the first run an instance, a user and a key."""

import fcntl
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader

from evalhub import environment
from evalhub.accounts.instances import DEFAULT_INSTANCE, create_instance
from evalhub.accounts.keys import create_key
from evalhub.accounts.models import SERVER, Instance, User
from evalhub.accounts.roles import Role
from evalhub.db import bulk
from evalhub.db.locks import lock_until_commit
from evalhub.outbound.keys import verify_keys

OLDEST_SQLITE = (3, 35)  # for RETURNING
MIN_API_KEY_LENGTH = 8
_MIGRATION_LOCK = 0x6576616C


def prepare_database() -> None:
    if connection.vendor == "sqlite" and sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise ImproperlyConfigured(
            f"evalhub needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}."
        )
    with _hold_migration_lock():
        _check_no_unknown_migrations()
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        verify_keys()
        if not Instance.objects.exists():
            create_instance(DEFAULT_INSTANCE)


def create_first_admin() -> list[str]:
    """On the first run only. Returns the lines that show what was generated."""
    configured_password = environment.read_text("EVALHUB_ADMIN_PASSWORD")
    configured_key = environment.read_text("EVALHUB_ADMIN_API_KEY")
    with transaction.atomic():
        lock_until_commit("first run")
        if User.objects.exists():
            return []
        if configured_key and not (
            len(configured_key) >= MIN_API_KEY_LENGTH and configured_key.isascii()
        ):
            raise ImproperlyConfigured(
                f"EVALHUB_ADMIN_API_KEY must be at least {MIN_API_KEY_LENGTH} ASCII characters."
            )
        password = configured_password or secrets.token_urlsafe(15)
        User.objects.create_superuser("admin", password=password)
        _, key = create_key(
            instance=Instance.objects.earliest("id"),
            role=Role.ADMIN,
            name="first admin key",
            actor=SERVER,
            secret=configured_key,
        )
    return [
        "First run. Keep these: they are shown only once.",
        "  User:      admin",
        f"  Password:  {'as in EVALHUB_ADMIN_PASSWORD' if configured_password else password}",
        f"  API key:   {'as in EVALHUB_ADMIN_API_KEY' if configured_key else key}",
    ]


def _check_no_unknown_migrations() -> None:
    loader = MigrationLoader(connection)
    squashed = {key for each in loader.disk_migrations.values() for key in each.replaces}
    unknown = sorted(
        f"{app}.{name}"
        for app, name in loader.applied_migrations.keys() - loader.disk_migrations.keys() - squashed
        if app in loader.migrated_apps
    )
    if unknown:
        raise ImproperlyConfigured(
            f"A newer evalhub has migrated this database ({unknown[0]}). Upgrade this one too."
        )


@contextmanager
def _hold_migration_lock() -> Iterator[None]:
    if connection.vendor == "postgresql":
        bulk.execute_sql("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            bulk.execute_sql("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
    else:
        with (settings.DATA_DIR / "setup.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
