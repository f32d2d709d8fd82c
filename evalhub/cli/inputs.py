"""Parses option values and input files into the values that the API takes."""

import re
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import BadParameter, Option

from evalhub import jsontext
from evalhub.cli.escaping import escape_unsafe
from evalhub.cli.session import common_options
from evalhub.client import ClientError, Json
lazy from evalhub.cli.yamltext import load_yaml

TIME_FORMATS = "RFC 3339, now, or relative such as -24h"
UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}

FileOption = Annotated[
    Path | None,
    Option("--file", "-f", help="JSON or YAML with the API's field names; - reads stdin."),
]

_JSON_START = re.compile(r'\s*\{\s*["}]')
_DURATION = re.compile(r"([0-9]{1,9})([smhdw])")


def read_document(file: Path | None) -> Json:
    if file is None:
        return {}
    text = read_text(file)
    try:
        document = jsontext.loads(text) if _JSON_START.match(text) else load_yaml(text)
    except ValueError as error:
        raise ClientError(f"Cannot read {file}: {error}") from None
    if not isinstance(document, dict):
        raise ClientError(f"{file} must contain one object, with the API's field names.")
    return document


def read_text(file: Path) -> str:
    content = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
    try:
        return content.decode("utf-8-sig")
    except UnicodeError:
        raise ClientError(f"Cannot read {file}: it is not UTF-8 text.") from None


def parse_json_or_text(text: str | None) -> Any:
    return None if text is None else jsontext.parse_json_or_text(text)


def parse_json_option(text: str | None, flag: str) -> Any:
    try:
        return None if text is None else jsontext.loads(text)
    except jsontext.JsonError as error:
        raise BadParameter(f"it is not JSON: {error}", param_hint=flag) from None


def parse_headers(pairs: list[str] | None) -> dict[str, str] | None:
    if not pairs:
        return None
    split = [pair.partition("=") for pair in pairs]
    # The message omits the value, which is likely to be a secret.
    if not all(equals and name.strip() and ":" not in name for name, equals, _ in split):
        raise BadParameter("write it as Name=value.", param_hint="--header")
    return {name.strip(): value for name, _, value in split}


def parse_duration(text: str) -> timedelta:
    if not (match := _DURATION.fullmatch(text)):
        raise BadParameter(f"{text!r} is not a duration such as 90s, 30m, 6h or 1d.")
    try:
        return timedelta(**{UNITS[match[2]]: int(match[1])})
    except OverflowError:
        raise BadParameter(f"{text!r} is too long.") from None


def parse_datetime(text: str) -> datetime:
    try:
        if text == "now":
            return datetime.now(UTC)
        if text.startswith("-"):
            return datetime.now(UTC) - parse_duration(text[1:])
        parsed = datetime.fromisoformat(text)
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except ValueError, OverflowError:
        raise BadParameter(f"{text!r} is not a time: use {TIME_FORMATS}.") from None


def to_timestamp(text: str | None) -> str | None:
    return None if text is None else parse_datetime(text).isoformat().replace("+00:00", "Z")


def to_epoch_microseconds(text: str | None) -> int | None:
    epoch = datetime.fromtimestamp(0, UTC)
    return None if text is None else (parse_datetime(text) - epoch) // timedelta(microseconds=1)


def confirm_action(question: str) -> None:
    if common_options.force:
        return
    if not sys.stdin.isatty():
        raise ClientError(f"{question} There is no terminal to ask on: add --force.")
    if not typer.confirm(escape_unsafe(question), err=True):
        raise ClientError("Nothing was changed.")
