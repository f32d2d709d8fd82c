"""Files to import, and reading them without a database."""

import io
import zipfile

import openpyxl
import pytest
from django.core.files import File

from experiments.datasets.files.base import FileError
from experiments.datasets.files.mapping import RecordMapper
from experiments.datasets.files.reader import ImportFile


def build_import_file(name, content, *, input=None, expected_output=None, metadata=None, **options):
    data = content.encode() if isinstance(content, str) else content
    expected = None if expected_output is None else "".join(expected_output)
    return ImportFile.from_upload(
        File(io.BytesIO(data), name), input, expected, metadata, **options
    )


def read_items(name, content, **options):
    """Each item as (input, expected output, metadata)."""
    upload = build_import_file(name, content, **options)
    with upload.open() as contents:
        items = RecordMapper(upload.mapping, contents.columns).map_records(contents.records)
        return [item[1:4] for item in items]


def get_import_error(name, content, **options):
    with pytest.raises(FileError) as caught:
        read_items(name, content, **options)
    return caught.value.messages[0]


def build_workbook(*rows, edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, cells in (sheets or {"Data": rows}).items():
        sheet = book.create_sheet(title)
        for row in cells:
            sheet.append(row)
    if edit:
        edit(book.active)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def rewrite_part(book, part, change):
    """The workbook with one XML part rewritten, for what openpyxl cannot write."""
    saved = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(book)) as old,
        zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            text = old.read(name).decode()
            new.writestr(name, change(text) if name.endswith(part) else text)
    return saved.getvalue()
