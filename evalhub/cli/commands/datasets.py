from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evalhub.cli.crud import (
    ExportFlags,
    Reference,
    add_commands,
    create_object,
    delete_object,
    update_object,
)
from evalhub.cli.gate.polling import JobType, wait_for_job
from evalhub.cli.groups import Subcommand, command, create_group
from evalhub.cli.inputs import FileOption
from evalhub.cli.output import build_columns, print_message, print_object
from evalhub.cli.session import get_client
from evalhub.client.catalog import (
    DATASET,
    ResourceType,
    UnknownNameError,
    find_object,
    omit_none,
    resolve_route,
)
lazy from evalhub.cli.commands import items, schedule

BACKGROUND_IMPORT_BYTES = 2 * 1024 * 1024  # a larger file is imported by a job
IMPORT_JOB = JobType(
    ResourceType("import job", "import-jobs", has_name=False),
    lambda job: (job["percent"], 100, f"{job['percent']}% of the file, {job['created']:,} rows"),
    lambda job: f"The import continues on the server, as import-jobs/{job['id']}.",
)

app = create_group(
    [
        Subcommand("items", "A dataset's items.", lambda: items.app, ["item"]),
        Subcommand("schedule", "Run a dataset on a schedule.", lambda: schedule.app, ["schedules"]),
    ]
)
add_commands(app, DATASET, "list get", build_columns("id name itemCount runCount description"))


@dataclass
class DatasetFlags:
    name: Annotated[str | None, Option(help="Unique in the instance.")] = None
    description: Annotated[str | None, Option(help="What it holds.")] = None


@command(app, "create")
def create_dataset(flags: DatasetFlags, file: FileOption = None) -> None:
    """Create an empty dataset."""
    create_object(DATASET, file, **asdict(flags))


@command(app, "update")
def update_dataset(dataset: Reference, flags: DatasetFlags, file: FileOption = None) -> None:
    """Rename or describe a dataset."""
    update_object(DATASET, dataset, file, **asdict(flags))


@command(app, "delete")
def delete_dataset(
    dataset: Reference,
    with_runs: Annotated[bool | None, Option("--with-runs", help="Delete its runs too.")] = None,
) -> None:
    """Delete a dataset and its items."""
    delete_object(DATASET, dataset, force=with_runs)


@command(app, "import")
def import_items(
    dataset: Reference,
    file: Annotated[Path, Argument(exists=True, dir_okay=False)],
    create: Annotated[bool, Option("--create", help="Create the dataset if it is new.")] = False,
    file_format: Annotated[
        str | None, Option("--format", help="Default: by the file's name.")
    ] = None,
    input_column: Annotated[
        list[str] | None, Option(help="Repeatable: several columns form an object.")
    ] = None,
    expected_output_column: Annotated[str | None, Option(help="The ground truth.")] = None,
    metadata_column: Annotated[list[str] | None, Option(help="Repeatable.")] = None,
    sheet: Annotated[str | None, Option(help="The workbook's sheet.")] = None,
    header_row: Annotated[
        int | None, Option(help="The row that names the columns. 0: none, number them from 1.")
    ] = None,
    delimiter: Annotated[
        str | None, Option(help="One character, tab or none. Default: detected.")
    ] = None,
    encoding: Annotated[
        str | None, Option(help="Such as windows-1252 or utf-16. Default: UTF-8.")
    ] = None,
) -> None:
    """Add the rows of a CSV, TSV, XLSX, JSON or JSON Lines file: all of them, or none."""
    client = get_client()
    try:
        name = find_object(client, DATASET, dataset)["name"]
    except UnknownNameError as error:
        if not create:
            raise UnknownNameError(f"{error} Add --create to make it.") from None
        name = client.post(DATASET.route, {"name": dataset})["name"]
        print_message(f"Created the dataset {dataset!r}.")
    options = omit_none(
        format=file_format,
        inputColumns=input_column,
        expectedOutputColumn=expected_output_column,
        metadataColumns=metadata_column,
        sheet=sheet,
        headerRow=header_row,
        delimiter=delimiter,
        encoding=encoding,
    )
    if file.stat().st_size <= BACKGROUND_IMPORT_BYTES:
        print_object(client.upload(DATASET.build_route(name, "imports"), file, options))
        return
    job = client.upload(DATASET.build_route(name, "import-jobs"), file, options)
    job = wait_for_job(client, job, None, IMPORT_JOB)
    print_object(omit_none(created=job["created"], ignoredColumns=job["ignoredColumns"] or None))


@command(app, "export")
def export_items(dataset: Reference, target: ExportFlags) -> None:
    """Write the dataset's items as CSV or JSON Lines."""
    target.write_export(resolve_route(get_client(), DATASET, dataset, "export"))
