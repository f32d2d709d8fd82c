from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from evalhub.cli.crud import Reference, add_commands, build_body, create_object, update_object
from evalhub.cli.groups import command, create_group
from evalhub.cli.inputs import FileOption, parse_json_option, parse_json_or_text, read_document
from evalhub.cli.output import EXIT_FAILED, build_columns, print_message, print_object
from evalhub.cli.session import get_client
from evalhub.cli.template_files import is_template_directory, read_template, write_template
from evalhub.client import Json
from evalhub.client.catalog import (
    CONNECTION,
    TEMPLATE,
    UnknownNameError,
    find_object,
    omit_none,
    resolve_id,
    resolve_route,
)

# Maps a template's fields to their names in a test of an unsaved template.
DRAFT_FIELDS = {
    **build_columns(
        "type scoreType webhookId requestTemplate prompt outputSchema modelParams sourceCode"
    ),
    "params": "paramSpecs",
}

Directory = Annotated[Path, Argument(metavar="DIR", file_okay=False)]

app = create_group()
add_commands(app, TEMPLATE, "list get delete", build_columns("id name type version category"))


@dataclass
class TemplateFlags:
    name: Annotated[str | None, Option(help="Also the name of its score.")] = None
    webhook_id: Annotated[str | None, Option(help="The webhook that scores.")] = None
    request_template: Annotated[str | None, Option(help="The body sent to it.")] = None

    def to_fields(self) -> Json:
        return {
            "name": self.name,
            "webhookId": self.webhook_id,
            "requestTemplate": self.request_template,
        }


@command(app, "create")
def create_template(flags: TemplateFlags, file: FileOption = None) -> None:
    """Create a webhook template from flags, or any type from a file."""
    create_object(TEMPLATE, file, type=flags.webhook_id and "webhook", **flags.to_fields())


@command(app, "update")
def update_template(template: Reference, flags: TemplateFlags, file: FileOption = None) -> None:
    """Change the given fields, and keep the others."""
    update_object(TEMPLATE, template, file, **flags.to_fields())


@command(app, "validate")
def validate_template(
    file: FileOption = None,
    directory: Annotated[Path | None, Option("--dir", "-d", help="As `pull` writes it.")] = None,
    rule_params: Annotated[str | None, Option(help="JSON: a rule's values to check.")] = None,
) -> None:
    """Say whether a template could be saved. Exits 1 if not."""
    draft = read_template(directory) if directory else build_body(TEMPLATE, file)
    draft |= omit_none(ruleParams=parse_json_option(rule_params, "--rule-params"))
    result = get_client().post(TEMPLATE.build_route("validate"), draft)
    print_object(result)
    if not result["valid"]:
        raise Exit(EXIT_FAILED)


@command(app, "pull")
def pull_template(template: Reference, directory: Directory) -> None:
    """Write a template into a directory, to edit it or keep it in version control."""
    write_template(find_object(get_client(), TEMPLATE, template), directory)
    print_message(f"Wrote {directory}.")


@command(app, "push")
def push_template(directory: Directory) -> None:
    """Save a directory's template: update the one of that name, or create it."""
    template = read_template(directory)
    try:
        route = resolve_route(get_client(), TEMPLATE, str(template.get("name")))
    except UnknownNameError:
        print_object(get_client().post(TEMPLATE.route, template))
    else:
        print_object(get_client().put(route, template))


@command(app, "test")
def test_template(
    template: Annotated[str, Argument(metavar="NAME_OR_ID|DIR")],
    trace: Annotated[str | None, Option(help="A stored trace. Default: a sample span.")] = None,
    span: Annotated[str | None, Option(help="One of its spans. Default: the root span.")] = None,
    span_file: Annotated[Path | None, Option(help="A synthetic span: {name, tags}.")] = None,
    expected_output: Annotated[str | None, Option(help="JSON, or else text.")] = None,
    item_metadata: Annotated[str | None, Option(help="JSON, such as expectedTools.")] = None,
    params: Annotated[str | None, Option(help="JSON: values for the code's settings.")] = None,
    connection_id: Annotated[str | None, Option(help="A judge's LLM connection.")] = None,
    model: Annotated[str | None, Option(help="A judge's model.")] = None,
) -> None:
    """Score one span and store nothing. Exits 1 if the scorer fails."""
    item = omit_none(
        expected_output=parse_json_or_text(expected_output) if expected_output else None,
        metadata=parse_json_option(item_metadata, "--item-metadata"),
    )
    request = omit_none(
        traceId=trace,
        spanId=span,
        spanData=span_file and read_document(span_file),
        experiment=item or None,
        params=parse_json_option(params, "--params"),
        connectionId=resolve_id(get_client(), CONNECTION, connection_id),
        model=model,
    )
    if is_template_directory(Path(template)):
        draft = read_template(Path(template))
        request |= {
            request_field: draft[name]
            for name, request_field in DRAFT_FIELDS.items()
            if draft.get(name)
        }
        route = TEMPLATE.build_route("test", "test-run")
    else:
        route = resolve_route(get_client(), TEMPLATE, template, "test-run")
    result = get_client().post(route, request)
    print_object(result)
    if not result["ok"] and not result.get("skipped"):
        raise Exit(EXIT_FAILED)
