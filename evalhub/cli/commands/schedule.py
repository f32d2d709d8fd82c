from datetime import timedelta
from typing import Annotated

from typer import Argument, BadParameter, Option

from evalhub.cli.groups import command, create_group
from evalhub.cli.inputs import FileOption, confirm_action, parse_duration, read_document
from evalhub.cli.output import print_message, print_object
from evalhub.cli.run_flags import RunFlags
from evalhub.cli.session import get_client
from evalhub.client import Json
from evalhub.client.catalog import DATASET, omit_none, resolve_route

Dataset = Annotated[str, Argument()]

app = create_group()


@command(app, "get")
def show_schedule(dataset: Dataset) -> None:
    """Show a dataset's schedule."""
    print_object(get_client().get(resolve_route(get_client(), DATASET, dataset, "schedule")))


@command(app, "set")
def set_schedule(
    dataset: Dataset,
    run: RunFlags,
    enabled: Annotated[
        bool | None, Option("--enabled/--disabled", help="Default: enabled.")
    ] = None,
    mode: Annotated[str | None, Option(help="calendar, or interval if --every is given.")] = None,
    every: Annotated[str | None, Option(help="An interval such as 30m, 6h or 1d.")] = None,
    time: Annotated[list[str] | None, Option(metavar="HH:MM", help="Repeatable.")] = None,
    timezone: Annotated[str | None, Option(help="An IANA name. Default: UTC.")] = None,
    weekday: Annotated[list[str] | None, Option(help="Such as monday. Repeatable.")] = None,
    day_of_month: Annotated[list[str] | None, Option(help="1 to 31. Repeatable.")] = None,
    file: FileOption = None,
) -> None:
    """Create a schedule or replace it entirely. --enabled or --disabled alone only switches it."""
    if every and (time or weekday or day_of_month):
        raise BadParameter(
            "it excludes --time, --weekday and --day-of-month.", param_hint="--every"
        )
    route = resolve_route(get_client(), DATASET, dataset, "schedule")
    schedule = read_document(file) | _parse_interval(every)
    schedule |= omit_none(
        mode=mode,
        times=time,
        timezone=timezone,
        weekdays=weekday,
        daysOfMonth=day_of_month,
        experimentConfig=run.build_config(schedule.get("experimentConfig", {})) or None,
    )
    if not schedule and enabled is not None:
        schedule = get_client().get(route)
    print_object(get_client().put(route, {"enabled": True} | schedule | omit_none(enabled=enabled)))


@command(app, "delete")
def delete_schedule(dataset: Dataset) -> None:
    """Delete a dataset's schedule. Its runs stay."""
    route = resolve_route(get_client(), DATASET, dataset, "schedule")
    confirm_action(f"Delete the schedule of {dataset!r}?")
    get_client().delete(route)
    print_message(f"Deleted the schedule of {dataset!r}.")


def _parse_interval(every: str | None) -> Json:
    if every is None:
        return {}
    for unit in ("days", "hours", "minutes"):
        value, remainder = divmod(parse_duration(every), timedelta(**{unit: 1}))
        if not remainder:
            return {"mode": "interval", "intervalValue": value, "intervalUnit": unit}
    raise BadParameter("it must be a whole number of minutes.", param_hint="--every")
