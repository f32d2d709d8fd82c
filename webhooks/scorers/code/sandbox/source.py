"""Static analysis of an evaluator's source."""

import ast
import functools
import re
import symtable
import warnings

from django.core.exceptions import ValidationError

from webhooks.scorers.code.sandbox.guest.limits import FILENAME, MAX_SOURCE_KB
from webhooks.scorers.context import EVIDENCE_PARTS, Part

# The part that each attribute of `ctx`, or of its members, gives access to.
_ATTRIBUTE_PARTS: dict[str, Part] = {
    **{part: part for part in (Part.INPUT, Part.INPUT_TEXT, Part.OUTPUT, Part.OUTPUT_TEXT)},
    **{part: part for part in (Part.METADATA, Part.CONVERSATION, *EVIDENCE_PARTS)},
    "trace": Part.TRAJECTORY,
}
_ALL_PARTS = frozenset(_ATTRIBUTE_PARTS.values())
# With any of these, code can reach an attribute that it never names.
_REFLECTION = frozenset(
    {"__dict__", "__getattribute__", "__getstate__", "asdict", "astuple", "attrgetter"}
    | {"eval", "exec", "getattr", "methodcaller", "vars"}
)
_FORMAT_FIELD = re.compile(r"\.(\w+)")

# The author sees the compiler's warnings in a test run's logs. They are not the server's.
warnings.filterwarnings("ignore", module=FILENAME.removesuffix(".py") + "$")


def check_source(source: str) -> None:
    if len(source.encode()) > MAX_SOURCE_KB * 1024:
        raise ValidationError(f"The source is larger than {MAX_SOURCE_KB} KB.")
    try:
        # Compiling runs nothing, and finds what parsing does not, such as a stray `return`.
        compile(source, FILENAME, "exec", dont_inherit=True)
        names = symtable.symtable(source, FILENAME, "exec").get_identifiers()
    except SyntaxError as error:
        raise ValidationError(f"Syntax error on line {error.lineno}: {error.msg}.") from None
    except MemoryError, RecursionError:
        raise ValidationError("The source is nested too deeply to compile.") from None
    if "evaluate" not in names:
        raise ValidationError("The source must define a function evaluate(ctx).")


@functools.lru_cache(maxsize=64)
def find_parts_read(source: str) -> frozenset[Part]:
    """Return the parts that the source may read from its context; all of them if in doubt."""
    names: set[str] = set()
    try:
        tree = ast.parse(source, FILENAME)
    except SyntaxError, MemoryError, RecursionError:  # saved under a newer Python
        return _ALL_PARTS
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(attr=name):
                names.add(name)
            case ast.Name(id=name) | ast.alias(name=name) if name in _REFLECTION:
                return _ALL_PARTS
            case ast.MatchClass(patterns=[_, *_]):
                return _ALL_PARTS
            case ast.MatchClass(kwd_attrs=attributes):
                names.update(attributes)
            case ast.Constant(value=str(text)) if "{" in text:
                names.update(_FORMAT_FIELD.findall(text))
    if names & _REFLECTION:
        return _ALL_PARTS
    return frozenset(part for name, part in _ATTRIBUTE_PARTS.items() if name in names)
