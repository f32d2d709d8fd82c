"""The arguments and return values of functions, as tracing decorators and callbacks record them."""

import re
from typing import Any

# Such as `StopEvent(result=...)`, `<module.Class object at 0x7f>` or `id='1' text='a'`.
_OBJECT_REPR = re.compile(
    r"[A-Z]\w*\((?:\w+=|\)$)|<[\w.<>]+(?: object\b.*|\(.*)?>$|\w+='[^']*' \w+="
)


def unwrap_call(value: Any) -> Any:
    """The named arguments, the only positional one, or the return value; else `value` itself."""
    match value:
        case {"args": [], "kwargs": dict(named)}:
            return named
        case {"args": [only], "kwargs": named} if not named:
            return only
        case {"kwargs": dict(named)} | {"input_args": dict(named)} if len(value) == 1:
            return named
        case {"input_str": text, "kwargs": _}:
            return value.get("inputs") or text
        case (
            {"inputs": inner, "kwargs": _}
            | {"outputs": inner, "kwargs": _}
            | {"output": inner, "kwargs": _}
        ):
            return inner
    return value


def is_object_dump(value: Any) -> bool:
    """Whether `value` holds the repr() of a program's objects, as opposed to content."""
    if isinstance(value, dict | list):
        return any(map(is_object_dump, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and _OBJECT_REPR.match(value[:500]) is not None
