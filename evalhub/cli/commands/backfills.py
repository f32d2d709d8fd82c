from typing import Annotated

from typer import Option

from evalhub.cli.crud import Reference, add_commands, build_body
from evalhub.cli.groups import command, create_group
from evalhub.cli.inputs import (
    TIME_FORMATS,
    FileOption,
    confirm_action,
    parse_duration,
    to_epoch_microseconds,
)
from evalhub.cli.output import Columns, build_columns, print_object
from evalhub.cli.session import get_client
from evalhub.client.catalog import BACKFILL, get_name, resolve_route

COLUMNS: Columns = {"id": "id", "name": get_name, **build_columns("status createdAt error")}

app = create_group()


@command(app, "list")
def list_backfills() -> None:
    """List backfills."""
    response = get_client().get(BACKFILL.route)
    print_object(response, response["data"], COLUMNS)


add_commands(app, BACKFILL, "get delete")


@command(app, "create")
def create_backfill(
    name: Annotated[str | None, Option(help="The backfill's name.")] = None,
    evaluator_id: Annotated[list[str] | None, Option(help="A rule. Repeatable.")] = None,
    start: Annotated[str | None, Option(help=f"{TIME_FORMATS}.")] = None,
    end: Annotated[str | None, Option(help="Default: now.")] = None,
    sample_rate: Annotated[float | None, Option(help="The fraction of traces. Default: 1.")] = None,
    bucket: Annotated[str | None, Option(help="The step, such as 6h. Default: 1h.")] = None,
    file: FileOption = None,
) -> None:
    """Score the stored spans of a past window."""
    request = build_body(
        BACKFILL,
        file,
        name=name,
        evaluatorIds=evaluator_id,
        startTime=to_epoch_microseconds(start),
        endTime=to_epoch_microseconds(end),
        sampleRate=sample_rate,
        bucketSeconds=bucket and int(parse_duration(bucket).total_seconds()),
    )
    print_object(
        get_client().post(BACKFILL.route, {"endTime": to_epoch_microseconds("now")} | request)
    )


@command(app, "cancel")
def cancel_backfill(backfill: Reference) -> None:
    """Stop a backfill. Its scores so far stay."""
    route = resolve_route(get_client(), BACKFILL, backfill, "cancel")
    confirm_action(f"Cancel the backfill {backfill!r}?")
    print_object(get_client().post(route))
