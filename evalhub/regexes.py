"""Users' regular expressions. RE2 takes linear time, so no pattern can stall a worker."""

from typing import Any

import re2

MAX_REGEX_LENGTH = 2000  # of an output regex


def compile_regex(pattern: str) -> Any:
    """A dot matches a newline. Raises ValueError, with the cause."""
    options = re2.Options()
    options.dot_nl, options.log_errors = True, False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")) from None
