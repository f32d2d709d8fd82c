"""Separates a model's answer from the reasoning that its server left in the same text."""

import re

from evalhub import jsontext

# A block that is never closed runs to the end: the model stopped before it answered.
_LEADING_BLOCKS = re.compile(r"(?:\s*+<(think|thinking|thought)>.*?(?:</\1>|\Z))+", re.DOTALL)
# Some chat templates put the opening tag in the prompt. A tag in quotes, or between two words, is
# part of an answer that discusses it.
_CLOSING_TAG = re.compile(r"""(?<![ `'"])</think>|</think>(?=[ \t\r]*+(?:\n|\Z))""")


def strip_reasoning(text: str) -> str:
    """Return the text after the reasoning, or `text` unchanged if it has none."""
    if blocks := _LEADING_BLOCKS.match(text):
        return text[blocks.end() :].lstrip()
    tag = _CLOSING_TAG.search(text)
    if not tag or "<think>" in text[: tag.start()]:
        return text
    is_json = not isinstance(jsontext.parse_embedded_json(text), str)
    return text if is_json else text[tag.end() :].lstrip()
