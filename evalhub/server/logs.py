"""Log lines as text or JSON. Values passed as `extra` become fields of the line.

An exception's message can quote a payload or a secret (a database error repeats the row it
rejected), so a log holds the exception's type and stack, and its text only for types
whose messages name only code.
"""

import json
import logging
import traceback
from datetime import UTC, datetime

_STANDARD_ATTRIBUTES = {
    *vars(logging.makeLogRecord({})),
    "message",
    "asctime",
    "request",
    "color_message",
}
_SAFE_EXCEPTION_TYPES = (AttributeError, ImportError, NameError, TypeError)


def _get_extra_fields(record: logging.LogRecord) -> dict[str, object]:
    return {name: value for name, value in vars(record).items() if name not in _STANDARD_ATTRIBUTES}


def _format_time(record: logging.LogRecord) -> str:
    return datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")


def _format_stack(record: logging.LogRecord) -> str:
    if not record.exc_info or record.exc_info[0] is None:
        return ""
    kind, error, frames = record.exc_info
    text = f": {error}" if isinstance(error, _SAFE_EXCEPTION_TYPES) else ""
    return "".join(traceback.format_tb(frames)) + f"{kind.__module__}.{kind.__qualname__}{text}"


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = "".join(f" {name}={value!r}" for name, value in _get_extra_fields(record).items())
        line = f"{_format_time(record)} {record.levelname} {record.getMessage()}{fields}"
        return f"{line}\n{_format_stack(record)}".rstrip()


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": _format_time(record),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage(),
            **_get_extra_fields(record),
        }
        if stack := _format_stack(record):
            line["stack"] = stack
        return json.dumps(line, default=str)
