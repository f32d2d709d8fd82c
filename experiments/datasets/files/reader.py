"""Opens an uploaded file with the reader of its format."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from io import SEEK_END
from pathlib import PurePath
from typing import IO, Self, cast

from django.core.files import File

from experiments.datasets.files.base import FileContents, FileError, quote_names
from experiments.datasets.files.delimited import open_delimited
from experiments.datasets.files.json_records import open_json
from experiments.datasets.files.mapping import ColumnMapping
from experiments.datasets.limits import MAX_FILE_BYTES, MB
lazy from experiments.datasets.files.workbook import open_workbook  # openpyxl loads slowly

FORMATS = ("csv", "tsv", "xlsx", "json", "jsonl")
FILE_TOO_LARGE = f"The file is larger than {MAX_FILE_BYTES // MB} MB. Split it."
_EXTENSION_ALIASES = {"txt": "tsv", "tab": "tsv", "xlsm": "xlsx", "ndjson": "jsonl"}
EXTENSIONS = (*FORMATS, *_EXTENSION_ALIASES)


def check_file_size(size: int) -> None:
    if not size:
        raise FileError("The file is empty.")
    if size > MAX_FILE_BYTES:
        raise FileError(FILE_TOO_LARGE)


@dataclass(frozen=True)
class ImportFile:
    """An uploaded file and the options for reading it."""

    file: IO[bytes]
    name: str
    format: str = ""
    sheet: str = ""
    header_row: int | None = None  # 0 if there is none
    delimiter: str = ""
    encoding: str = ""
    mapping: ColumnMapping = field(default_factory=ColumnMapping)

    @classmethod
    def from_upload(
        cls,
        file: File[bytes],
        input_columns: Sequence[str] | None = None,
        expected_output_column: str | None = None,
        metadata_columns: Sequence[str] | None = None,
        format: str = "",
        sheet: str = "",
        header_row: int | None = None,
        delimiter: str = "",
        encoding: str = "",
    ) -> Self:
        """From a form's fields. Columns not given are found by name; an empty name means none."""
        expected = None if expected_output_column is None else [expected_output_column]
        inputs, outputs, metadata = (
            None if names is None else tuple(dict.fromkeys(filter(None, names)))
            for names in (input_columns, expected, metadata_columns)
        )
        mapping = ColumnMapping(inputs or None, outputs, metadata, is_positional=header_row == 0)
        content = cast(IO[bytes], file.file)
        return cls(
            content, file.name or "", format, sheet, header_row, delimiter, encoding, mapping
        )

    @property
    def detected_format(self) -> str:
        extension = PurePath(self.name).suffix[1:].lower()
        return self.format or _EXTENSION_ALIASES.get(extension, extension)

    def open(self) -> AbstractContextManager[FileContents]:
        size = self.file.seek(0, SEEK_END)
        check_file_size(size)
        match self.detected_format:
            case "csv" | "tsv":
                return open_delimited(
                    self.file, self.encoding, self.delimiter, self.mapping, self.header_row
                )
            case "json" | "jsonl" | "xlsx" if self.delimiter:
                raise FileError("Only CSV and TSV files have a delimiter.", "delimiter")
            case "json" | "jsonl":
                return open_json(self.file, self.encoding, self.mapping)
            case "xlsx" if self.encoding:
                raise FileError("An XLSX workbook states its own encoding.", "encoding")
            case "xlsx":
                return open_workbook(self.file, size, self.mapping, self.header_row, self.sheet)
        raise FileError(
            f"{quote_names([self.name])} is not named as a file that can be imported. "
            f"Save it as one of {', '.join(FORMATS)}, or say which of them it is.",
            "format",
        )
