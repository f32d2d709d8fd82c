from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError

from evalhub.accounts.models import Actor

OPERATOR = Actor("operator", "server")


class ServerCommand(BaseCommand):
    """A command for operators, whose help leaves out Django's own options."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        except OSError as error:
            raise CommandError(error) from None

    def write_lines(self, *lines: Any) -> None:
        for line in lines:
            self.stdout.write(str(line))
        self.stdout.flush()
