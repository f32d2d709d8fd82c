"""The active encryption keys, newest first."""

import os
import tempfile
from functools import lru_cache
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from evalhub import environment

KEYS_VARIABLE = "EVALHUB_ENCRYPTION_KEYS"


class WrongKeyError(ImproperlyConfigured):
    def __init__(self) -> None:
        super().__init__(
            f"The encryption key is wrong: no key in {get_key_location()} opens the "
            "secrets in this database. Put back the key that they were saved with; several keys "
            "can be listed, comma-separated, newest first. Nothing was changed."
        )


def get_key_file() -> Path | None:
    """Where the keys are kept, unless the environment holds them."""
    if environment.read_text(KEYS_VARIABLE):
        return None
    return Path(settings.DATA_DIR, environment.ENCRYPTION_KEYS_FILE)


def get_key_location() -> str:
    return str(get_key_file() or KEYS_VARIABLE)


def get_current_keys() -> tuple[str, ...]:
    # The file is read at each use, so a running server follows a rotation.
    file = get_key_file()
    return tuple(
        environment.split_commas(file.read_text()) if file else settings.FIELD_ENCRYPTION_KEY
    )


def add_key(file: Path) -> None:
    """Put a new key first in the file, durably: secrets are about to depend on it."""
    keys = (Fernet.generate_key().decode(), *get_current_keys())
    file = file.resolve()
    with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as temporary_file:
        # When root runs this, the file must still belong to the server's user.
        os.fchown(temporary_file.fileno(), file.stat().st_uid, -1)
        temporary_file.write(",".join(keys) + "\n")
        temporary_file.flush()
        os.fsync(temporary_file.fileno())
    Path(temporary_file.name).replace(file)
    directory_fd = os.open(file.parent, os.O_RDONLY)
    try:
        os.fsync(directory_fd)
    finally:
        os.close(directory_fd)


def encrypt_text(text: str) -> str:
    return _build_cipher(get_current_keys()).encrypt(text.encode()).decode()


def decrypt_token(token: str) -> str:
    try:
        return _build_cipher(get_current_keys()).decrypt(token.encode()).decode()
    except InvalidToken:
        raise WrongKeyError from None


@lru_cache(maxsize=2)
def _build_cipher(keys: tuple[str, ...]) -> MultiFernet:
    return MultiFernet(map(Fernet, keys))
