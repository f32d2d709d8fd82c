"""The options that every API command takes, at any position on the command line."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Annotated, Literal

from typer import Option

from evalhub.client import Client, Settings
from evalhub.client.http import DEFAULT_RETRIES


class OutputFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    YAML = "yaml"
    CSV = "csv"


@dataclass
class CommonOptions:
    output: Annotated[
        OutputFormat | None,
        Option("--output", "-o", help="Default: table on a terminal, json in a pipe."),
    ] = None
    api_url: Annotated[str | None, Option(help="The server. Default: OODLE_DEPLOYMENT.")] = None
    api_key: Annotated[str | None, Option(help="Default: OODLE_API_KEY.")] = None
    instance: Annotated[
        str | None, Option(help="Default: OODLE_INSTANCE, or else the key's own.")
    ] = None
    retries: Annotated[
        int | None, Option(min=0, help=f"For safe requests. Default: {DEFAULT_RETRIES}.")
    ] = None
    force: Annotated[bool | None, Option("--force", help="Delete or cancel without asking.")] = None


# One process runs one command, so its options and its client are the process's.
common_options = CommonOptions()


def create_client(interface: Literal["cli", "mcp"]) -> Client:
    settings = Settings.resolve(
        url=common_options.api_url, instance=common_options.instance, api_key=common_options.api_key
    )
    retries = DEFAULT_RETRIES if common_options.retries is None else common_options.retries
    return Client(settings, interface, retries=retries)


@cache
def get_client() -> Client:
    return create_client("cli")
