"""The EVALHUB_* variables. A bad value ends start-up with a message that gives the remedy."""

import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import environ
import platformdirs
from cryptography.fernet import Fernet
from django.core.exceptions import ImproperlyConfigured

SQLITE_FILE = "evalhub.sqlite3"
SECRET_KEY_FILE = "secret.key"
ENCRYPTION_KEYS_FILE = "encryption.keys"
LOCK_TIMEOUT_SECONDS = 8

KEY_GENERATION_HELP = """Make them once, and give every machine the same values:
  export EVALHUB_SECRET_KEY=$(openssl rand -hex 32)
  export EVALHUB_ENCRYPTION_KEYS=$(openssl rand -base64 32 | tr '+/' '-_')"""


def read_text(name: str) -> str:
    return os.environ.get(name, "").strip()


def split_commas(value: str) -> list[str]:
    return [entry.strip() for entry in value.split(",") if entry.strip()]


def read_integer(name: str, *, minimum: int) -> int | None:
    value = read_text(name)
    if not value:
        return None
    if not value.isdecimal() or int(value) < minimum:
        raise ImproperlyConfigured(f"{name} must be a whole number from {minimum}, not {value!r}.")
    return int(value)


def read_choice(name: str, *choices: str) -> str:
    """The variable's value, or the first choice when it is unset."""
    value = read_text(name).lower() or choices[0]
    if value not in choices:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value


def prepare_data_directory() -> Path:
    path = Path(read_text("EVALHUB_DATA_DIR") or platformdirs.user_data_dir("evalhub")).expanduser()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if path.stat().st_mode & 0o077:
            path.chmod(0o700)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot use {path} as the data directory: {error.strerror}. "
            "Set EVALHUB_DATA_DIR to a directory that this user owns."
        ) from None
    return path.resolve()


def read_database_settings(directory: Path) -> dict[str, Any]:
    reuse = {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
    url = read_text("EVALHUB_DATABASE_URL")
    if not url:
        return {
            "ENGINE": "evalhub.db.sqlite",
            "NAME": str(directory / SQLITE_FILE),
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": LOCK_TIMEOUT_SECONDS,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
                "PRAGMA journal_size_limit=67108864; PRAGMA wal_autocheckpoint=4000;"
                "PRAGMA mmap_size=0; PRAGMA cache_size=-8000",
            },
            **reuse,
        }
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured(
            "EVALHUB_DATABASE_URL must start with postgres://. Leave it unset to use SQLite."
        )
    config: dict[str, Any] = environ.Env.db_url_config(url)
    # A frozen process must not keep its row locks for longer than its lease.
    limits = "-c idle_in_transaction_session_timeout=10s -c jit=off"
    options = {"connect_timeout": 5, "options": limits, **config.get("OPTIONS", {})}
    return {**config, **reuse, "OPTIONS": options}


def load_secret_key(directory: Path) -> str:
    return _load_or_generate_key(
        "EVALHUB_SECRET_KEY", directory / SECRET_KEY_FILE, lambda: secrets.token_hex(32)
    )


def load_encryption_keys(directory: Path) -> list[str]:
    name, file = "EVALHUB_ENCRYPTION_KEYS", directory / ENCRYPTION_KEYS_FILE

    def generate_key() -> str:
        if (directory / SQLITE_FILE).exists():
            raise ImproperlyConfigured(
                f"The encryption key is missing: {name} is not set and {file} does not exist. "
                "Restore either one. Nothing was changed."
            )
        return Fernet.generate_key().decode()

    keys = split_commas(_load_or_generate_key(name, file, generate_key))
    try:
        for key in keys or [""]:
            Fernet(key)
    except ValueError:
        source = name if read_text(name) else file
        raise ImproperlyConfigured(
            f"{source} must hold Fernet keys, comma-separated. {KEY_GENERATION_HELP}"
        ) from None
    return keys


def read_public_url() -> SplitResult | None:
    value = read_text("EVALHUB_PUBLIC_URL")
    if not value:
        return None
    url = urlsplit(value.rstrip("/"))
    if url.scheme not in ("http", "https") or not url.hostname or url.path or url.query:
        raise ImproperlyConfigured(
            "EVALHUB_PUBLIC_URL must be an origin with no path, "
            f"such as https://evalhub.example.com, not {value!r}."
        )
    return url


def _load_or_generate_key(name: str, file: Path, generate_key: Callable[[], str]) -> str:
    if value := read_text(name):
        return value
    if read_text("EVALHUB_DATABASE_URL"):
        raise ImproperlyConfigured(f"{name} is required with PostgreSQL. {KEY_GENERATION_HELP}")
    if not file.exists():
        # A hard link publishes the key atomically, and fails if another process was first.
        with tempfile.NamedTemporaryFile("w", dir=file.parent) as temporary_file:
            temporary_file.write(generate_key() + "\n")
            temporary_file.flush()
            os.fsync(temporary_file.fileno())
            with suppress(FileExistsError):
                os.link(temporary_file.name, file)
    return file.read_text().strip()
