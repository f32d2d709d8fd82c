"""Tells every process, with one cheap query, that settings changed."""

import secrets

from evalhub.db import bulk
from evalhub.dispatch.models import ConfigVersion


def bump_config_version() -> None:
    """Call in the transaction of the edit. Dispatchers drop their caches and prefetched work."""
    ConfigVersion.objects.bulk_create(
        [ConfigVersion(id=1, value=secrets.randbits(62))],
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["value"],
    )


def get_config_version() -> int:
    # Raw SQL, since every span export and every dispatcher tick reads it.
    return next((row[0] for row in bulk.fetch_rows("SELECT value FROM dispatch_generation")), 0)
