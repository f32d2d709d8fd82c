"""What evaluators may import.

The list only provides a clear error message. The security boundary is WebAssembly.
"""

import builtins
import importlib
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import LazyImportType, ModuleType

from . import runtime

IMPORTABLE = """
    __future__ abc array ast base64 binascii bisect calendar collections collections.abc contextlib
    copy csv dataclasses datetime decimal difflib enum fnmatch fractions functools hashlib heapq
    hmac html html.entities html.parser io ipaddress itertools json json.decoder math numbers
    operator oodle_eval oodle_eval.runtime pprint random re statistics string struct sys textwrap
    time tomllib traceback typing unicodedata urllib urllib.parse uuid warnings
""".split()  # noqa: SIM905
# The modules above import these on first use, when there are no files left to load them from.
_IMPORTED_LATE = """
    _ast_unparse _colorize _pylong _strptime _suggestions annotationlib atexit copyreg inspect
    linecache locale tokenize encodings.ascii encodings.cp1252 encodings.idna encodings.latin_1
    encodings.punycode encodings.raw_unicode_escape encodings.unicode_escape encodings.utf_8_sig
    encodings.utf_16 encodings.utf_16_be encodings.utf_16_le encodings.utf_32
""".split()  # noqa: SIM905


class BlockedImport(ModuleNotFoundError):
    pass


def preload_modules() -> None:
    package = ModuleType("oodle_eval")
    vars(package).update(runtime.PUBLIC, runtime=runtime)
    sys.modules.update({"oodle_eval": package, "oodle_eval.runtime": runtime})
    for name in IMPORTABLE + _IMPORTED_LATE:
        importlib.import_module(name)
    _resolve_lazy_imports()


def _resolve_lazy_imports() -> None:
    """The standard library's `lazy import` statements would otherwise run without any files."""
    visited: set[str] = set()
    while unvisited := sys.modules.keys() - visited:
        visited |= unvisited
        for module in map(sys.modules.get, unvisited):
            for name, value in list(getattr(module, "__dict__", {}).items()):
                if isinstance(value, LazyImportType):
                    with suppress(ImportError):  # such as a module that WebAssembly lacks
                        getattr(module, name)


def import_if_allowed(
    name: str,
    globals: Mapping[str, object] | None = None,
    locals: Mapping[str, object] | None = None,
    fromlist: Sequence[str] | None = None,
    level: int = 0,
) -> ModuleType:
    # C code such as strptime imports through its caller's hook. It passes a list, and an import
    # statement never does.
    if name not in IMPORTABLE and not isinstance(fromlist, list):
        available = ", ".join(module for module in IMPORTABLE if module[0] != "_")
        raise BlockedImport(f"{name!r} cannot be imported. Available: {available}", name=name)
    return builtins.__import__(name, globals, locals, fromlist, level)
