"""The agent protocols: each module of this package that exports `PROTOCOL`."""

import pkgutil
from functools import cache
from importlib import import_module

from webhooks.endpoints import protocols
from webhooks.endpoints.protocols.base import AgentProtocol

HTTP = "http"  # no protocol: a request template and an output path


@cache
def get_protocols() -> dict[str, AgentProtocol]:
    found = pkgutil.iter_modules(protocols.__path__, f"{protocols.__name__}.")
    modules = (import_module(each.name) for each in found)
    return {each.PROTOCOL.name: each.PROTOCOL for each in modules if hasattr(each, "PROTOCOL")}


def list_protocol_choices() -> list[tuple[str, str]]:
    return [(HTTP, "Plain HTTP"), *((each.name, each.label) for each in get_protocols().values())]
