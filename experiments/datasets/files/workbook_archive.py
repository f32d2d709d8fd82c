"""The size limits on a workbook, applied to its ZIP archive as openpyxl reads it."""

import io
import re
from typing import IO, Any
from zipfile import ZipFile

from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS

from experiments.datasets import limits
from experiments.datasets.files.base import TOO_LARGE, FileError

# The elements that are streamed, and so are released one at a time: rows and shared strings.
_RECORD_TAG = re.compile(rb"<(?:\w+:)?(?:row|si)[ />]")
# openpyxl reads only the transitional namespaces, to which these strict ones correspond.
_STRICT_NAMESPACES = {
    b'"http://purl.oclc.org/ooxml/spreadsheetml/main': f'"{SHEET_MAIN_NS}'.encode(),
    b'"http://purl.oclc.org/ooxml/officeDocument/relationships': f'"{REL_NS}'.encode(),
}


class WorkbookArchive(ZipFile):
    def check_unpacked_size(self, packed_size: int) -> None:
        """Declared sizes can be trusted: zipfile never reads past them."""
        unpacked_size = sum(member.file_size for member in self.infolist())
        allowed = max(limits.ANY_RATIO_BYTES, packed_size * limits.MAX_UNPACK_RATIO)
        if unpacked_size > (allowed := min(allowed, limits.MAX_UNPACKED_BYTES)):
            raise FileError(
                f"The workbook unpacks to {unpacked_size // limits.MB:,} MB; the limit for a file "
                f"of its size is {allowed // limits.MB:,} MB. Save the sheet as CSV."
            )

    def open(self, *args: Any, **kwargs: Any) -> Any:
        return _LimitedPart(super().open(*args, **kwargs))


class _LimitedPart(io.IOBase):
    """Limits the XML that a parser holds at once: one record, or a part that is read whole."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._byte_count = self._tag_count = self._record_count = 0

    def read(self, size: int = -1) -> bytes:
        is_start = not self._file.tell()
        data = self._file.read(size if size >= 0 else limits.MAX_ROW_LENGTH + 1)
        if size >= 0 and (records := _RECORD_TAG.findall(data)):
            self._byte_count = self._tag_count = 0
            self._record_count += len(records)
        self._byte_count += len(data)
        self._tag_count += data.count(b"<")
        if self._byte_count > limits.MAX_ROW_LENGTH or self._tag_count > limits.MAX_RECORD_TAGS:
            raise FileError(f"A row or another part of the workbook {TOO_LARGE}.")
        if self._record_count > limits.MAX_WORKBOOK_RECORDS:
            raise FileError(
                f"The workbook has more than {limits.MAX_WORKBOOK_RECORDS:,} rows or distinct "
                "texts. Save the sheet as CSV."
            )
        for strict, transitional in _STRICT_NAMESPACES.items() if is_start else ():
            data = data.replace(strict, transitional)
        return data
