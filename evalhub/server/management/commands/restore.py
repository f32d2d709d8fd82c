from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from evalhub.outbound.keyring import WrongKeyError, get_key_location
from evalhub.server.backups import restore_backup
from evalhub.server.commands import ServerCommand
from evalhub.server.setup import prepare_database


class Command(ServerCommand):
    help = "Load a backup into an empty database, and check the encryption key against it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        restore_backup(file)
        try:
            prepare_database()
        except WrongKeyError:
            raise CommandError(
                "The data is restored, but the encryption key here does not open its secrets. "
                f"Put the key of the backed-up server in {get_key_location()}, then start evalhub."
            ) from None
        self.write_lines(f"Restored {file}. The encryption key opens its secrets.")
