from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalhub.outbound.keyring import get_key_location
from evalhub.server.backups import write_backup
from evalhub.server.commands import ServerCommand


class Command(ServerCommand):
    help = "Write a consistent copy of the database to a new file, while the server runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        write_backup(file)
        self.write_lines(
            f"Wrote {file}.",
            "The encryption key is not in it, and the backup cannot be used without that key.",
            f"Keep a copy of {get_key_location()} separate from the backup.",
        )
