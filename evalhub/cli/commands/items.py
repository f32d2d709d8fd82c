from dataclasses import dataclass
from typing import Annotated

from typer import Argument, Option

from evalhub.cli.crud import PagingFlags, add_commands, create_object, update_object
from evalhub.cli.groups import command, create_group
from evalhub.cli.inputs import (
    TIME_FORMATS,
    FileOption,
    parse_json_option,
    parse_json_or_text,
    to_timestamp,
)
from evalhub.cli.output import build_columns
from evalhub.cli.session import get_client
from evalhub.client import Json
from evalhub.client.catalog import DATASET, ITEM, find_object, resolve_route

app = create_group()


@dataclass
class ItemFlags:
    input: Annotated[str | None, Option(help="JSON, or else text.")] = None
    expected_output: Annotated[str | None, Option(help="JSON, or else text.")] = None
    metadata: Annotated[str | None, Option(help="JSON.")] = None
    status: Annotated[str | None, Option(help="active, or archived to leave it out.")] = None

    def to_fields(self) -> Json:
        return {
            "input": parse_json_or_text(self.input),
            "expectedOutput": parse_json_or_text(self.expected_output),
            "metadata": parse_json_option(self.metadata, "--metadata"),
            "status": self.status,
        }


@command(app, "list")
def list_items(
    dataset: Annotated[str, Argument()],
    paging: PagingFlags,
    at: Annotated[str | None, Option(help=f"As they were then: {TIME_FORMATS}.")] = None,
) -> None:
    """List a dataset's items."""
    route = resolve_route(get_client(), DATASET, dataset, "items")
    paging.print_page(
        route, build_columns("id input expectedOutput status"), version=to_timestamp(at)
    )


add_commands(app, ITEM, "get delete")


@command(app, "create")
def create_item(
    flags: ItemFlags,
    dataset: Annotated[str | None, Option(help="The dataset to add it to.")] = None,
    item_id: Annotated[
        str | None, Option("--id", help="Your own id. Sent again, it updates the item.")
    ] = None,
    trace_id: Annotated[str | None, Option(help="Copy the question of this trace.")] = None,
    span_id: Annotated[str | None, Option(help="Read only this span of the trace.")] = None,
    copy_output: Annotated[
        bool, Option("--copy-output", help="Also copy the answer, as the expected output.")
    ] = False,
    file: FileOption = None,
) -> None:
    """Add one item, or update the one that has this --id."""
    create_object(
        ITEM,
        file,
        id=item_id,
        datasetName=dataset and find_object(get_client(), DATASET, dataset)["name"],
        sourceTraceId=trace_id,
        sourceObservationId=span_id,
        copyOutput=copy_output or None,
        **flags.to_fields(),
    )


@command(app, "update")
def update_item(
    item: Annotated[str, Argument(metavar="ID")], flags: ItemFlags, file: FileOption = None
) -> None:
    """Change the given fields. Past runs keep what they ran with."""
    update_object(ITEM, item, file, **flags.to_fields())
