"""Runs a management command as `evalhub NAME`."""

import os
import sys
from collections.abc import Sequence

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import get_commands, load_command_class
from django.db import OperationalError


def run_command(name: str, argv: Sequence[str]) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "evalhub.settings"
    command = name.replace("-", "_")
    try:
        django.setup()
        load_command_class(get_commands()[command], command).run_from_argv(["evalhub", name, *argv])
    except ImproperlyConfigured as error:
        sys.exit(f"evalhub: {error}")
    except OperationalError as error:
        sys.exit(f"evalhub: cannot use the database: {error}")
