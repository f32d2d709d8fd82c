from argparse import ArgumentParser
from typing import Any

from evalhub.accounts.instances import create_instance
from evalhub.accounts.models import Instance
from evalhub.server.commands import ServerCommand
from evalhub.server.setup import prepare_database


class Command(ServerCommand):
    help = "Create and list instances, the tenants of this server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("create", help="create an instance").add_argument("name")
        actions.add_parser("list", help="list the instances")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        prepare_database()
        if action == "create":
            self.write_lines(f"Created the instance {create_instance(options['name'])}.")
        else:
            self.write_lines(*Instance.objects.all())
