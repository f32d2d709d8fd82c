"""Rows as a streamed download: CSV that is safe in a spreadsheet, or JSON Lines."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from evalhub import jsontext
from evalhub.spreadsheet import escape_cell
from experiments.datasets import cells

CONTENT_TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/x-ndjson"}
FORMATS = tuple(CONTENT_TYPES)
CHUNK_SIZE = 64 * 1024

Rows = Iterable[Sequence[Any]]


def build_export_response(
    file_format: str, name: str, columns: Sequence[str], rows: Rows, *, exact: Collection[str] = ()
) -> StreamingHttpResponse:
    """Stream `rows` of JSON values. An import restores the `exact` columns from CSV unchanged."""
    chunks = (
        _iter_csv(columns, rows, exact) if file_format == "csv" else _iter_json_lines(columns, rows)
    )
    filename = re.sub(r"[^\w.-]+", "-", name).strip("-.") or "export"
    disposition = content_disposition_header(True, f"{filename}.{file_format}")
    return StreamingHttpResponse(
        chunks,
        content_type=CONTENT_TYPES[file_format],
        headers={"Content-Disposition": str(disposition)},
    )


def _iter_json_lines(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    chunk = bytearray()
    for row in rows:
        chunk += jsontext.dump_bytes(dict(zip(columns, row, strict=True))) + b"\n"
        if len(chunk) >= CHUNK_SIZE:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def _iter_csv(columns: Sequence[str], rows: Rows, exact: Collection[str]) -> Iterator[bytes]:
    chunk = io.StringIO()
    chunk.write("\ufeff")  # Excel reads UTF-8 only after this mark
    # Quoted throughout, so a spreadsheet that splits on semicolons finds no formula inside a cell.
    writer = csv.writer(chunk, quoting=csv.QUOTE_ALL)
    writer.writerow(map(escape_cell, [*columns, cells.JSON_COLUMNS] if exact else columns))
    exact_indexes = [index for index, column in enumerate(columns) if column in exact]
    for row in rows:
        written = [escape_cell(value) for value in row]
        if exact:
            as_json = [index for index in exact_indexes if not cells.is_round_trip_safe(row[index])]
            for index in as_json:
                written[index] = jsontext.dumps(row[index])
            written.append(" ".join(columns[index] for index in as_json))
        writer.writerow(written)
        if chunk.tell() >= CHUNK_SIZE:
            yield chunk.getvalue().encode()
            chunk.seek(0)
            chunk.truncate()
    yield chunk.getvalue().encode()
