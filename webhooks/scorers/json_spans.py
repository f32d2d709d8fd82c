"""Finds the JSON in a model's prose or Markdown, in linear time."""

import re
from collections.abc import Iterator

# Brackets that are followed by anything else are prose, as in "{x}" or "[0, 1)".
OBJECT_START = re.compile(r"""\{(?=\s*+(?:["'}]|\w++\s*+:))""")
CONTAINER_START = re.compile(rf"""{OBJECT_START.pattern}|\[(?=[-+.,\w\s]*+[\[\]{{"'])""")
# An unclosed string runs to the end, so that no text is scanned twice.
STRING = re.compile(r'"(?:[^"\\]++|\\.?)*+"?', re.DOTALL)
_STRING_OR_BRACKET = re.compile(rf"{STRING.pattern}|[\[\]{{}}]", re.DOTALL)


def iter_json_spans(text: str, start_pattern: re.Pattern[str]) -> Iterator[slice]:
    """Yield each outermost span from an opening bracket to its match, or to the end of `text`.

    A span may be malformed. Nothing inside it is yielded, so a fragment never passes as the whole.
    """
    end = 0
    while start := start_pattern.search(text, end):
        depth, end = 0, len(text)
        for token in _STRING_OR_BRACKET.finditer(text, start.start()):
            depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
            if not depth:
                end = token.end()
                break
        yield slice(start.start(), end)
