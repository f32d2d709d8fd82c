from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from evalhub.accounts.instances import DEFAULT_INSTANCE
from evalhub.accounts.keys import create_key, revoke_key
from evalhub.accounts.models import ApiKey, Instance
from evalhub.accounts.roles import Role
from evalhub.server.commands import OPERATOR, ServerCommand
from evalhub.server.setup import prepare_database


class Command(ServerCommand):
    help = "Create, list and revoke API keys."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="print a new key")
        create.add_argument("--role", required=True, type=str.lower, choices=Role.values)
        create.add_argument("--name", default="")
        listing = actions.add_parser("list", help="list keys, without their secrets")
        revoke = actions.add_parser("revoke", help="revoke a key")
        revoke.add_argument("key", help="its id, as `keys list` shows it, or its name")
        for action in (create, listing, revoke):
            action.add_argument("--instance", default=DEFAULT_INSTANCE)

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        prepare_database()
        instance = Instance.objects.filter(name=options["instance"]).first()
        if instance is None:
            raise CommandError(f"There is no instance {options['instance']!r}.")
        if action == "create":
            role, name = options["role"], options["name"]
            self.write_lines(create_key(instance=instance, role=role, name=name, actor=OPERATOR)[1])
        elif action == "list":
            self.write_lines(f"{'ID':<13}{'ROLE':<8}{'CREATED':<12}{'STATE':<9}NAME")
            self.write_lines(*map(_format_key, instance.keys.order_by("id")))
        else:
            key = _find_active_key(instance, options["key"])
            revoke_key(key, actor=OPERATOR)
            self.write_lines(f"Revoked {key}.")


def _format_key(key: ApiKey) -> str:
    state = "revoked" if key.revoked_at else "active"
    return f"{key.prefix:<13}{key.role:<8}{key.created_at:%Y-%m-%d}  {state:<9}{key.name}"


def _find_active_key(instance: Instance, id_or_name: str) -> ApiKey:
    active = instance.keys.filter(revoked_at=None)
    # Keys need no name, and an unset shell variable must not pick one of those.
    matches = [
        key
        for key in active
        if id_or_name == (key.name or None) or id_or_name.startswith(key.prefix)
    ]
    if len(matches) != 1:
        raise CommandError(
            f"{len(matches)} active keys of {instance} match. Give an id from `evalhub keys list`."
        )
    return matches[0]
