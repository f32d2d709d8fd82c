"""The reference pages, from the schema and the examples."""

import json
from collections.abc import Iterator
from pathlib import Path

from evalhub_terraform.schema import Attribute, BlockSchema, ResourceSchema, Schema

_NOTICE = "<!-- Written by `python -m evalhub_terraform.generator`. Do not edit. -->"


def render_pages(schema: Schema, examples: Path) -> Iterator[tuple[str, str]]:
    """Each page's path under docs/, and its text."""
    links = []
    for directory, kind, blocks in (
        ("resources", "resource", schema.resources),
        ("data-sources", "data source", schema.data_sources),
    ):
        for name, block in blocks.items():
            file = f"{directory}/{name.removeprefix('oodle_')}.md"
            links.append(f"| [`{name}`]({file}) | {kind.capitalize()} | {block.description} |")
            yield (
                file,
                _render_page(
                    f"{name} ({kind})",
                    block,
                    examples / directory / name,
                    _render_import_section(name, block),
                ),
            )
    contents = ["## Types", "\n".join(["| Type | Kind | |", "|---|---|---|", *links])]
    yield (
        "index.md",
        _render_page("The oodle provider", schema.provider, examples / "provider", contents),
    )


def _render_page(title: str, block: BlockSchema, example: Path, ending: list[str]) -> str:
    source = (example / "main.tf").read_text(encoding="utf-8")
    parts = [_NOTICE, f"# {title}", block.description, f"```hcl\n{source}```"]
    variant = block.variant if isinstance(block, ResourceSchema) else None
    for heading, attributes in (
        ("Required", [each for each in block.attributes if each.required]),
        ("Optional", [each for each in block.attributes if each.optional]),
        ("Read-only", [each for each in block.attributes if not each.settable]),
    ):
        if attributes:
            rows = ["| Attribute | Type | Description |", "|---|---|---|"]
            rows += [_render_row(each, variant) for each in attributes]
            parts += [f"## {heading}", "\n".join(rows)]
    return "\n\n".join(parts + ending) + "\n"


def _render_import_section(name: str, block: BlockSchema) -> list[str]:
    if not isinstance(block, ResourceSchema):
        return []
    key = "DATASET_NAME" if block.id_is_dataset_name else "ID"
    return ["## Import", f"```sh\nterraform import {name}.example {key}\n```"]


def _render_row(attribute: Attribute, variant: str | None) -> str:
    kind = attribute.type if isinstance(attribute.type, str) else "{}({})".format(*attribute.type)
    if attribute.json:
        kind = "string of JSON"
    if attribute.sensitive:
        kind += ", write-only" if attribute.write_only else ", sensitive"
    constraints = _describe_constraints(attribute, variant) if attribute.settable else ()
    text = " ".join([attribute.description, *constraints]).replace("|", "\\|")
    return f"| `{attribute.name}` | {kind} | {text} |"


def _describe_constraints(attribute: Attribute, variant: str | None) -> Iterator[str]:
    if attribute.only_for:
        yield f"Only when `{variant}` is {_join_alternatives(attribute.only_for)}."
    if attribute.required_for:
        yield (
            "Required then."
            if attribute.required_for == attribute.only_for
            else (f"Required when `{variant}` is {_join_alternatives(attribute.required_for)}.")
        )
    if attribute.choices:
        yield f"Choices: {_join_alternatives(attribute.choices)}."
    if attribute.minimum is not None:
        yield f"At least {attribute.minimum:,.15g}."
    if attribute.maximum is not None:
        yield f"At most {attribute.maximum:,.15g}."
    if attribute.max_length is not None:
        unit = "characters" if attribute.type == "string" else "entries"
        yield f"At most {attribute.max_length:,} {unit}."
    if attribute.default not in (None, "", [], {}):
        yield f"Default: `{json.dumps(attribute.default)}`."
    if attribute.replaces:
        yield "Changing it replaces the resource."


def _join_alternatives(values: tuple[str, ...]) -> str:
    *others, last = [f"`{value}`" for value in values]
    return f"{', '.join(others)} or {last}" if others else last
