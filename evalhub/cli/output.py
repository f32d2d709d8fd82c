"""Prints responses as tables, JSON, YAML or CSV. Data goes to stdout, messages to stderr."""

import codecs
import csv
import io
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

import msgspec
lazy from rich.console import Console
lazy from rich.table import Column, Table
lazy from rich.text import Text

from evalhub import jsontext
from evalhub.cli.escaping import escape_for_log, escape_unsafe, truncate_to_line
from evalhub.cli.session import OutputFormat, common_options
from evalhub.client import Json
from evalhub.spreadsheet import escape_cell
lazy from evalhub.cli.yamltext import dump_yaml

EXIT_FAILED = 1  # the command worked, and what it checked did not pass
EXIT_ERROR = 2
MAX_CELL_LENGTH = 120
UNBOUNDED_WIDTH = 10_000

# Maps a heading to a field's name, or to a function of the row.
Columns = Mapping[str, str | Callable[[Json], object]]


def build_columns(names: str) -> dict[str, str]:
    return {name: name for name in names.split()}


def get_output_format() -> OutputFormat:
    return common_options.output or (
        OutputFormat.TABLE if sys.stdout.isatty() else OutputFormat.JSON
    )


def print_message(text: str) -> None:
    print(escape_for_log(text), file=sys.stderr)


def print_object(
    document: Json, rows: Sequence[Json] | None = None, columns: Columns | None = None
) -> None:
    """Show one object. If it wraps a list, tables and CSV show those `rows` instead."""
    if get_output_format() in (OutputFormat.JSON, OutputFormat.YAML):
        _write_document(document)
    elif rows is not None:
        print_list(rows, columns or {})
    elif get_output_format() is OutputFormat.CSV:
        _write_csv([document])
    else:
        print_table((), [(name, _format_full_value(value)) for name, value in document.items()])


def print_list(rows: Sequence[Json], columns: Columns) -> None:
    if get_output_format() is OutputFormat.CSV:
        _write_csv(rows)
    elif get_output_format() is not OutputFormat.TABLE:
        _write_document(rows)
    elif rows:
        print_table(list(columns), [format_row(row, columns) for row in rows])
    else:
        print_message("Nothing to show.")


def format_row(row: Json, columns: Columns, limit: int = MAX_CELL_LENGTH) -> list[str]:
    values = (
        row.get(getter) if isinstance(getter, str) else getter(row) for getter in columns.values()
    )
    return [truncate_to_line(format_cell(value), limit) for value in values]


def format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 10_000 else f"{value:.4g}"
    return "" if value is None else jsontext.to_text(value)


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], stream: TextIO | None = None
) -> None:
    stream = stream or sys.stdout
    # Ids must stay copyable, so the other columns wrap first.
    columns = [Column(name, no_wrap=name == "id", overflow="fold") for name in headings]
    columns = columns or [Column(style="bold", no_wrap=True), Column(overflow="fold")]
    table = Table(*columns, box=None, pad_edge=False, show_header=bool(headings))
    for row in rows:
        table.add_row(*(Text(escape_for_log(value)) for value in row))
    console = Console(file=stream, width=None if stream.isatty() else UNBOUNDED_WIDTH)
    with console.capture() as capture:
        console.print(table)
    stream.writelines(f"{line.rstrip()}\n" for line in capture.get().splitlines())


def write_download(chunks: Iterable[bytes], target: Path | None) -> None:
    """Write a download to stdout, or to a file that appears only once it is complete."""
    if target:
        partial = target.with_name(f"{target.name}.part")
        try:
            with partial.open("wb") as file:
                file.writelines(chunks)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
        print_message(f"Wrote {target}.")
    elif sys.stdout.isatty():
        for text in codecs.iterdecode(chunks, "utf-8-sig", "replace"):
            sys.stdout.write(escape_unsafe(text.replace("\r", "")))
    else:
        sys.stdout.buffer.writelines(chunks)


def _format_full_value(value: object) -> str:
    if isinstance(value, dict | list):
        return _format_json(value)
    return "" if value is None else jsontext.to_text(value)


def _format_json(value: object) -> str:
    return msgspec.json.format(jsontext.dumps(value))


def _write_document(value: Any) -> None:
    if get_output_format() is OutputFormat.YAML:
        text = dump_yaml(value)
    else:
        text = escape_unsafe(_format_json(value)) + "\n"
    sys.stdout.buffer.write(text.encode())  # UTF-8, whatever the locale


def _write_csv(rows: Sequence[Json]) -> None:
    names = list({name: None for row in rows for name in row})
    lines: list[Sequence[object]] = [names] if rows else []
    lines += ([row.get(name) for name in names] for row in rows)
    text = io.StringIO()
    # Quoted throughout, or a spreadsheet that splits on semicolons could find a formula in a cell.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(escape_cell, line) for line in lines)
    write_download([text.getvalue().encode()], None)
