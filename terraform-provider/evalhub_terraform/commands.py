"""`evalhub terraform`. Stdout carries only HCL, so that it can be sent to a file."""

from pathlib import Path
from typing import Annotated

import typer

from evalhub.cli.groups import command, create_group
from evalhub.cli.session import create_client
from evalhub_terraform import install as installation
from evalhub_terraform.export import generate_import_blocks

app = create_group()


@app.command("install")
def install_provider(
    mirror: Annotated[
        Path, typer.Option("--dir", metavar="MIRROR", help="A filesystem mirror to install into.")
    ] = installation.DEFAULT_MIRROR,
) -> None:
    """Install the provider, and print the block that selects it."""
    directory = mirror.expanduser().absolute()
    typer.echo(f"Installed in {installation.install_launcher(directory)}", err=True)
    if mirror != installation.DEFAULT_MIRROR:
        typer.echo("Terraform finds it there with this in its CLI configuration:\n", err=True)
        typer.echo(installation.render_cli_configuration(directory), err=True)
    typer.echo(installation.REQUIRED_PROVIDERS, nl=False)


@command(app, "export")
def export_instance(
    items: Annotated[bool, typer.Option(help="Include each dataset item.")] = True,
) -> None:
    """Print an import block for everything in the instance."""
    with create_client("cli") as client:
        # Collected first: a failure must not leave a truncated file that looks complete.
        blocks = list(generate_import_blocks(client, items=items))
    typer.echo("\n".join(blocks), nl=False)
