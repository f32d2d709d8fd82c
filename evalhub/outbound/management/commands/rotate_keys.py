import fcntl
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from evalhub.dispatch import workers
from evalhub.outbound import keyring
from evalhub.outbound.keyring import KEYS_VARIABLE
from evalhub.outbound.keys import get_first_seen_time, reencrypt_secrets
from evalhub.server.commands import ServerCommand
from evalhub.server.setup import prepare_database


class Command(ServerCommand):
    help = "Encrypt every stored secret with a new key. It is safe to interrupt and to repeat."

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_database()  # which also verifies the keys
        file = keyring.get_key_file()
        if file:
            # Two rotations at once must not overwrite each other's new key.
            with Path(settings.DATA_DIR, "rotate-keys.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                keyring.add_key(file)
        else:
            check_new_key_is_in_use()
        self.write_lines(
            f"Secrets re-encrypted: {reencrypt_secrets()}.",
            f"Only the first key in {keyring.get_key_location()} is needed now. "
            "Remove the others once no backup depends on them.",
        )


def check_new_key_is_in_use() -> None:
    newest, *older = keyring.get_current_keys()
    if not older:
        raise CommandError(
            f"{KEYS_VARIABLE} holds one key. Put a new one before it, as in NEW,OLD, restart "
            "every server and worker with that value, then run this again. To make a key:\n"
            "  openssl rand -base64 32 | tr '+/' '-_'"
        )
    if outdated_workers := workers.list_live_workers().filter(
        started_at__lt=get_first_seen_time(newest)
    ):
        raise CommandError(
            f"These workers run without the new key and could no longer read any secret: "
            f"{', '.join(map(str, outdated_workers))}. Stop every server and worker, or restart "
            f"them with this {KEYS_VARIABLE}, then run this again. Nothing was changed."
        )
