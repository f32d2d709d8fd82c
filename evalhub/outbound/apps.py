import os
from pathlib import Path
from typing import Any

from django.apps import AppConfig
from django.core import checks
from django.core.exceptions import ImproperlyConfigured

from evalhub.outbound.addresses import get_allow_list


class OutboundConfig(AppConfig):
    name = "evalhub.outbound"

    def ready(self) -> None:
        checks.register(check_network_settings)


def check_network_settings(**kwargs: Any) -> list[checks.CheckMessage]:
    messages: list[checks.CheckMessage] = []
    try:
        get_allow_list()
    except ImproperlyConfigured as error:
        messages.append(checks.Error(str(error), id="outbound.E001"))
    ca_file = os.environ.get("SSL_CERT_FILE")
    if ca_file and not Path(ca_file).is_file():
        message = f"SSL_CERT_FILE names {ca_file}, which is not a file."
        messages.append(checks.Warning(message, id="outbound.W001"))
    return messages
