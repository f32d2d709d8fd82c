from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError


@contextmanager
def nest_errors_under(parent: str) -> Iterator[None]:
    """Re-key a ValidationError's fields from `name` to `parent.name`."""
    try:
        yield
    except ValidationError as error:
        nested = {
            parent if field == NON_FIELD_ERRORS else f"{parent}.{field}": errors
            for field, errors in error.update_error_dict({}).items()
        }
        raise ValidationError(nested) from None
