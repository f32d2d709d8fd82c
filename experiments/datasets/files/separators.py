"""Chooses the separator under which a text is the most regular table."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from experiments.datasets.files import tables
from experiments.datasets.files.base import FileError

NO_SEPARATOR = "\uffff"  # a noncharacter, so that each row is one cell
SEPARATORS = "\t,;|"
SEPARATOR_NAMES = {"none": NO_SEPARATOR, "tab": "\t", "\\t": "\t"}
SAMPLE_ROWS = 2_000
SAMPLE_LENGTH = 1_000_000


class Rank(NamedTuple):
    """The evidence for a separator, strongest first."""

    names_several_parts: bool
    is_table: bool  # the header names the input, or most rows have the same several cells
    negated_misaligned_count: int
    is_unspaced: bool  # a space follows the commas and semicolons of prose
    match_count: int
    has_several_columns: bool
    negated_header_number: int
    is_tab: bool


class Candidate(NamedTuple):
    rank: Rank
    separator: str
    header: tables.Header


def list_separators(delimiter: str, sample: str) -> list[str]:
    """The one that `delimiter` names, or else those that the text may use."""
    if not delimiter:
        return [NO_SEPARATOR, *(each for each in SEPARATORS if each in sample)]
    separator = SEPARATOR_NAMES.get(delimiter.lower(), delimiter)
    if len(separator) != 1 or separator in '"\r\n':
        message = 'A delimiter is one character other than a quote, or "tab", or "none".'
        raise FileError(message, "delimiter")
    return [separator]


def describe_separator(separator: str) -> str:
    return {"\t": "a tab", NO_SEPARATOR: "none"}.get(separator, f'"{separator}"')


def build_candidate(
    separator: str, header: tables.Header, rows: Iterable[tables.Row], sample: str
) -> Candidate:
    """`rows` are split at `separator`, and `sample` is the start of their text."""
    width = len(header.names)
    row_counts = _count_rows_by_width(rows, header)
    # Without a header, the commonest width stands for the table's.
    aligned_count = row_counts[width] if header.number else max(row_counts.values(), default=0)
    if not header.number and aligned_count > row_counts[width]:
        width = row_counts.most_common(1)[0][0]
    rank = Rank(
        header.match_count > 1,
        header.match_count > 0 or (width > 1 and 2 * aligned_count > row_counts.total()),
        aligned_count - row_counts.total(),
        separator in (NO_SEPARATOR, "\t")
        or sample.count(separator) > sample.count(f"{separator} "),
        header.match_count,
        width > 1,
        -header.number,
        separator == "\t" and width > 1,
    )
    return Candidate(rank, separator, header)


def choose_candidate(candidates: Sequence[Candidate]) -> Candidate:
    best = max(candidates, key=lambda candidate: candidate.rank)
    tied = [each.separator for each in candidates if each.rank == best.rank]
    if len(tied) > 1 and best.rank.has_several_columns:
        raise FileError(
            f"The file is a table with {' or '.join(map(describe_separator, tied))} between its "
            "cells. Choose the delimiter.",
            "delimiter",
        )
    is_prose = not best.header.number and not best.rank.is_unspaced
    if is_prose and best.rank.has_several_columns and len(candidates) > 1:
        raise FileError(
            f"{describe_separator(best.separator)} may separate cells or be part of the text. "
            'Choose the delimiter, or "none" for one column.',
            "delimiter",
        )
    return best


def is_aligned(row: Sequence[tables.Cell], width: int) -> bool:
    return len(row) >= width and tables.is_blank(row[width:])


def _count_rows_by_width(rows: Iterable[tables.Row], header: tables.Header) -> Counter[int]:
    row_counts: Counter[int] = Counter()
    width, length = len(header.names), 0
    for number, row in rows:
        if number > header.number and not tables.is_blank(row):
            row_counts[width if is_aligned(row, width) else len(row)] += 1
            length += sum(len(str(cell)) for cell in row)
        if number >= SAMPLE_ROWS or length >= SAMPLE_LENGTH:
            break
    return row_counts
