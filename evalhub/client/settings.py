"""The server's URL and the caller's credentials."""

import os
import re
from dataclasses import dataclass, field
from typing import Self

from evalhub.client.errors import SettingsError

_URL_PATTERN = re.compile(r"https?://[^\s/@?#]+(/[^\s?#]*)?", re.IGNORECASE)
_API_KEY_PATTERN = re.compile(r"[!-~]+")


@dataclass(frozen=True)
class Settings:
    url: str
    api_key: str = field(repr=False)
    instance: str | None = None  # None: the key's own, which the client asks the server for

    def __post_init__(self) -> None:
        # Neither message repeats the value, which may contain a secret.
        if not _URL_PATTERN.fullmatch(self.url):
            raise SettingsError(
                "url",
                "The server's URL must look like https://evalhub.example.com, "
                "with no user name, password or query.",
            )
        if not _API_KEY_PATTERN.fullmatch(self.api_key):
            raise SettingsError("api_key", "The API key contains a space or a non-ASCII character.")

    @classmethod
    def resolve(
        cls, *, url: str | None = None, instance: str | None = None, api_key: str | None = None
    ) -> Self:
        """Build settings from the arguments, with the OODLE_* variables as defaults."""
        url = _resolve_value(url, "OODLE_DEPLOYMENT", "OODLE_API_URL")
        api_key = _resolve_value(api_key, "OODLE_API_KEY")
        if not url:
            raise SettingsError("url", "No server URL is given: set OODLE_DEPLOYMENT.")
        if not api_key:
            raise SettingsError("api_key", "No API key is given: set OODLE_API_KEY.")
        return cls(url.rstrip("/"), api_key, _resolve_value(instance, "OODLE_INSTANCE"))


def _resolve_value(value: str | None, *variables: str) -> str | None:
    candidates = (value, *map(os.environ.get, variables))
    return next((text.strip() for text in candidates if text), None)
