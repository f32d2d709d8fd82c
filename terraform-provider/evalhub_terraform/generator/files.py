"""Every generated file, and where it goes."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from evalhub_terraform.generator.attributes import build_schema
from evalhub_terraform.generator.pages import render_pages
from evalhub_terraform.schema import SCHEMA_FILE

PROVIDER_DIRECTORY = SCHEMA_FILE.parent.parent
DOCS = PROVIDER_DIRECTORY / "docs"
EXAMPLES = PROVIDER_DIRECTORY / "examples"


def generate_files() -> dict[Path, str]:
    schema = build_schema()
    return {
        SCHEMA_FILE: json.dumps(_to_json(schema), indent=2, ensure_ascii=False) + "\n",
        **{DOCS / name: text for name, text in render_pages(schema, EXAMPLES)},
    }


def write_files() -> None:
    files = generate_files()
    for page in list(DOCS.rglob("*.md")):
        page.unlink()
    for file, text in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")


def _to_json(value: Any) -> Any:
    """JSON values, less the fields that are at their default, so that a diff is easy to read."""
    if is_dataclass(value):
        given = [each for each in fields(value) if getattr(value, each.name) != each.default]
        return {each.name: _to_json(getattr(value, each.name)) for each in given}
    if isinstance(value, dict):
        return {key: _to_json(element) for key, element in value.items()}
    return [_to_json(element) for element in value] if isinstance(value, tuple) else value
