"""What comes back from the sandbox. The guest is not trusted, so decoding checks every limit."""

from typing import Annotated, Any, Literal, Self

from msgspec import Meta, Struct

from webhooks.scorers.code.sandbox.guest.limits import (
    MAX_NAME_LENGTH,
    MAX_SCORES,
    MAX_TEXT_LENGTH,
    MAX_VALUE,
)

Label = Annotated[str, Meta(min_length=1, max_length=MAX_NAME_LENGTH)]
Text = Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]
ErrorCode = Literal[
    "BLOCKED_IMPORT",
    "INPUT_TOO_LARGE",
    "INVALID_RESULT",
    "MEMORY_LIMIT",
    "RUNTIME_ERROR",
    "SANDBOX_UNAVAILABLE",
    "SYNTAX_ERROR",
    "TIMEOUT",
]


class _Score(Struct, tag_field="data_type", kw_only=True):
    name: Label
    comment: Text | None = None
    higher_is_better: bool | None = None
    metadata: dict[str, Any] | None = None


class Numeric(_Score, tag="NUMERIC"):
    value: Annotated[float, Meta(ge=-MAX_VALUE, le=MAX_VALUE)]


class Boolean(_Score, tag="BOOLEAN"):
    value: float

    def __post_init__(self) -> None:
        if self.value not in (0, 1):
            raise ValueError("a boolean is 0 or 1")


class Categorical(_Score, tag="CATEGORICAL"):
    value: Label


Score = Numeric | Boolean | Categorical


class Error(Struct):
    code: ErrorCode
    message: Text
    line: int | None = None


class Outcome(Struct):
    scores: Annotated[list[Score], Meta(max_length=MAX_SCORES)] = []
    error: Error | None = None
    logs: str = ""
    duration_ms: int = 0

    @classmethod
    def from_error(cls, code: ErrorCode, message: str) -> Self:
        return cls(error=Error(code, message[:MAX_TEXT_LENGTH]))
