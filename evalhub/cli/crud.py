"""The list, get, create, update and delete commands that all resource types share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from evalhub.cli.groups import Handler, command
from evalhub.cli.inputs import FileOption, confirm_action, read_document
from evalhub.cli.output import Columns, print_list, print_message, print_object, write_download
from evalhub.cli.session import OutputFormat, common_options, get_client
from evalhub.client import ClientError, Json
from evalhub.client.catalog import (
    ResourceType,
    find_object,
    get_name,
    omit_none,
    resolve_references,
    resolve_route,
)

Reference = Annotated[str, Argument(metavar="NAME_OR_ID")]
Source = Path | Json | None  # a file, or what was read from it


@dataclass
class PagingFlags:
    limit: Annotated[int | None, Option(min=1, help="Entries on a page.")] = None
    page: Annotated[int | None, Option(min=1, help="The page, from 1.")] = None
    all_pages: Annotated[bool, Option("--all", help="Fetch every page.")] = False

    def print_page(self, route: str, columns: Columns, /, **query: object) -> Json:
        """Print a list, and return the response that contained it."""
        if self.all_pages:
            response: Json = {"data": list(get_client().iterate(route, query))}
        else:
            response = get_client().get(route, omit_none(limit=self.limit, page=self.page, **query))
        print_list(response["data"], columns)
        meta = response.get("meta", {})
        if meta.get("totalPages", 0) > meta.get("page", 0):
            print_message(f"Page {meta['page']} of {meta['totalPages']}. See --page and --all.")
        return response


@dataclass
class ExportFlags:
    file: Annotated[Path | None, Option("--file", "-f", help="Default: stdout.")] = None
    format: Annotated[
        Literal["csv", "jsonl"] | None, Option(help="Default: csv for a .csv file, else jsonl.")
    ] = None

    def write_export(self, route: str) -> None:
        is_csv = common_options.output is OutputFormat.CSV or str(self.file).lower().endswith(
            ".csv"
        )
        file_format = self.format or ("csv" if is_csv else "jsonl")
        write_download(get_client().download(route, {"format": file_format}), self.file)


def create_object(resource: ResourceType, file: Source, /, **flags: object) -> None:
    print_object(get_client().post(resource.route, build_body(resource, file, **flags)))


def update_object(resource: ResourceType, reference: str, file: Source, /, **flags: object) -> None:
    changes = build_body(resource, file, **flags)
    print_object(
        get_client().request(
            resource.update_method, resolve_route(get_client(), resource, reference), body=changes
        )
    )


def delete_object(resource: ResourceType, reference: str, /, **query: object) -> None:
    stored = find_object(get_client(), resource, reference)
    confirm_action(f"Delete the {resource.noun} {get_name(stored)!r}?")
    get_client().delete(resource.build_route(stored[resource.key]), query)
    print_message(f"Deleted the {resource.noun} {get_name(stored)!r}.")


def build_body(resource: ResourceType, file: Source, /, **flags: object) -> Json:
    """The file's fields, overridden by the flags that were given, with ids for names."""
    fields = (file if isinstance(file, dict) else read_document(file)) | omit_none(**flags)
    if not fields:
        raise ClientError("There is nothing to send: give --file or this command's flags.")
    return resolve_references(get_client(), fields, resource.references)


def add_commands(
    app: typer.Typer, resource: ResourceType, names: str, columns: Columns | None = None
) -> None:
    """Add the named commands with no resource-specific flags."""

    def run_list(paging: PagingFlags) -> None:
        paging.print_page(resource.route, columns or {})

    def run_get(reference: Reference) -> None:
        print_object(get_client().get(resolve_route(get_client(), resource, reference)))

    def run_create(file: FileOption = None) -> None:
        create_object(resource, file)

    def run_update(reference: Reference, file: FileOption = None) -> None:
        update_object(resource, reference, file)

    def run_delete(reference: Reference) -> None:
        delete_object(resource, reference)

    handlers: dict[str, tuple[Handler, str]] = {
        "list": (run_list, f"List {resource.noun}s."),
        "get": (run_get, f"Show one {resource.noun}."),
        "create": (run_create, f"Create one {resource.noun} from a file."),
        "update": (run_update, "Change the fields that a file contains, and keep the others."),
        "delete": (run_delete, f"Delete one {resource.noun}."),
    }
    for name in names.split():
        handler, summary = handlers[name]
        command(app, name, summary)(handler)
