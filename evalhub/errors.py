"""Errors that any interface can show. Invalid input is Django's own ValidationError."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.core.exceptions import ValidationError

from evalhub.invalid_values import InvalidValueError


class Conflict(Exception):
    """The request is valid, but the stored state does not allow it."""

    def __init__(self, message: str, dependents: Sequence[tuple[str, str]] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.dependents = dependents  # (public id, name) of each resource that causes the conflict


class Busy(Exception):
    """A rate or concurrency limit was reached; the same request can succeed later."""


@contextmanager
def attribute_errors_to(field: str) -> Iterator[None]:
    """Attribute any ValidationError or InvalidValueError raised inside to `field`."""
    try:
        yield
    except ValidationError as error:
        raise ValidationError({field: error.messages}) from None
    except InvalidValueError as error:
        raise ValidationError({field: str(error)}) from None
