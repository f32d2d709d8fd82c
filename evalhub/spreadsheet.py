"""Values as cells that a spreadsheet shows and never runs."""

import re

from evalhub import jsontext

# Also matches text that already starts with apostrophes, so that removing one is never a guess.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@\uff0d\uff1d\uff0b\uff20])")


def escape_cell(value: object) -> str:
    """Text as it is, but with an apostrophe if it could be a formula; other values as JSON."""
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return "" if value is None else jsontext.dumps(value)


def unescape_cell(cell: str) -> str:
    """Undo the apostrophe that `escape_cell` adds."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
