"""Detects that Ollama dropped part of a prompt, which its response does not report.

Ollama cuts a prompt that exceeds the context window to a fixed number of tokens: the whole window
or about half of it, depending on the version. So a prompt was cut if a longer one counts the same.
"""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from evalhub import jsontext
from webhooks.endpoints.json_paths import find_at_path
from webhooks.endpoints.llm.provider_adapters import Message

_DEFAULT_PORT = 11434
# Windows are usually multiples of twice this, and a cut keeps a few leading tokens beyond half.
_WINDOW_STEP = 256
_MAX_KEPT_TOKENS = 16
_APPROXIMATE_TOKEN = re.compile(rb"[A-Za-z]{1,8}|[^\sA-Za-z]{1,2}")
_PADDING = " ." * 16


def is_ollama(provider: str, url: str, response_body: Any) -> bool:
    return (
        find_at_path(response_body, ("system_fingerprint",)) == "fp_ollama"
        or "ollama" in provider.lower()
        or urlsplit(url).port == _DEFAULT_PORT
    )


def may_be_truncated(messages: Sequence[Message], input_tokens: int) -> bool:
    """Whether `input_tokens` is suspect enough to be worth a second request."""
    if input_tokens < _WINDOW_STEP:
        return False
    text = " ".join(jsontext.to_text(message["content"]) for message in messages)
    estimate = sum(1 for _ in _APPROXIMATE_TOKEN.finditer(text.encode()))
    return input_tokens < estimate or input_tokens % _WINDOW_STEP <= _MAX_KEPT_TOKENS


def pad_messages(messages: Sequence[Message]) -> list[Message]:
    *earlier, last = messages
    return [*earlier, {**last, "content": jsontext.to_text(last["content"]) + _PADDING}]
