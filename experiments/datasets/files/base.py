"""What the readers of all formats share."""

import codecs
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from django.core.exceptions import ValidationError

from evalhub import jsontext
from experiments.datasets.limits import MAX_ITEM_BYTES, MB

TOO_LARGE = f"is too large: an item holds at most {MAX_ITEM_BYTES // MB} MB"
# Python lists these as text encodings, but no file is saved in them.
_ESCAPE_CODECS = ("idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape", "utf-7")


class FileError(ValidationError):
    """The file cannot be imported. The message names the location and the cause."""

    sheets: Sequence[str] = ()  # to choose from instead, in a workbook

    def __init__(self, message: str, option: str = "file") -> None:
        super().__init__({option: jsontext.sanitize_text(message)})


@dataclass(frozen=True)
class UnreadableCell:
    """A cell with no trustworthy value. It fails an import only if its column is used."""

    cause: str


class Record(NamedTuple):
    location: str  # such as "Row 7"
    values: dict[str, Any]


@dataclass
class FileContents:
    """An open file. `records` reads it lazily."""

    records: Iterator[Record]
    columns: Sequence[str] = ()  # of a table; JSON records each bring their own
    header_row: int | None = None
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)
    separator: str = ""


@contextmanager
def open_text(file: IO[bytes], encoding: str) -> Iterator[IO[str]]:
    """The file from its start, with every kind of line end read as a line feed."""
    try:
        if codecs.lookup(encoding or "utf-8").name in _ESCAPE_CODECS:
            raise LookupError
        text = io.TextIOWrapper(file, encoding=encoding or "utf-8")
    except LookupError, ValueError:
        message = f"{quote_names([encoding])} is not an encoding, such as windows-1252 or utf-16."
        raise FileError(message, "encoding") from None
    try:
        rewind_text(text)
        yield text
    except UnicodeDecodeError as error:
        excerpt = error.object[max(error.start - 20, 0) : error.end + 20]
        raise FileError(
            f"The file is not {encoding or 'UTF-8'} text: see {repr(excerpt)[1:]}. Set encoding to "
            'the one that it was saved in. Excel writes "CSV" as windows-1252 in Western '
            'languages, and "Unicode Text" as utf-16.',
            "encoding",
        ) from None
    finally:
        if not file.closed:
            text.detach()


def rewind_text(text: IO[str]) -> None:
    """Seek to the start, past a byte order mark."""
    text.seek(0)
    if text.read(1) != "\ufeff":
        text.seek(0)


def quote_names(names: Iterable[str], limit: int = 12) -> str:
    """Names from a file as a short list for a message."""
    quoted = [f'"{name}"' if len(name) <= 40 else f'"{name[:40]}…"' for name in names]
    rest = f" and {len(quoted) - limit} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + rest
