from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from evalhub import jsontext


class JsonTextField(models.Field[Any, Any]):
    """Any JSON value, kept as text: jsonb would reorder keys and refuse \\u0000."""

    empty_values = [None]
    empty_strings_allowed = False

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return None if value is None else jsontext.load_stored(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else jsontext.dumps(value)

    def to_python(self, value: Any) -> Any:
        try:
            jsontext.check_depth(value)
        except jsontext.JsonError as error:
            raise ValidationError(f"This JSON is refused: {error}.") from None
        return value

    def value_to_string(self, obj: models.Model) -> Any:
        return self.value_from_object(obj)
