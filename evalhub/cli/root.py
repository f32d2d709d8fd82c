"""The root command, and the exit status for unhandled errors."""

import sys
import traceback
from functools import partial
from typing import Annotated
lazy from importlib.metadata import entry_points

import typer

from evalhub import __version__
from evalhub.cli import SERVER_COMMANDS
from evalhub.cli.groups import Subcommand, command, create_group, register_options
from evalhub.cli.output import EXIT_ERROR, print_message, print_object
from evalhub.cli.session import create_client, get_client
from evalhub.client import ClientError
lazy from evalhub.cli.commands import (
    backfills,
    connections,
    datasets,
    evaluators,
    executions,
    experiments,
    scores,
    templates,
    traces,
    webhooks,
)
lazy from evalhub.mcp.stdio import serve_stdio

# Listed here so that other commands neither scan the entry points nor import a plugin.
PLUGIN_SUMMARIES = {
    "demo": "Run a demo on a temporary data directory.",
    "terraform": "Install the Terraform provider, or export an instance to it.",
}

genai = create_group(
    [
        Subcommand(
            "webhooks",
            "Endpoints that you host: agents and scorers.",
            lambda: webhooks.app,
            ["webhook"],
        ),
        Subcommand(
            "templates",
            "Scorers: webhooks, judges, comparers and code.",
            lambda: templates.app,
            ["template"],
        ),
        Subcommand(
            "evaluators",
            "Rules that score live spans.",
            lambda: evaluators.app,
            ["evaluator", "eval-rules", "rules"],
        ),
        Subcommand(
            "connections", "LLM connections.", lambda: connections.app, ["connection", "conn"]
        ),
        Subcommand(
            "datasets",
            "Datasets, their items and their schedules.",
            lambda: datasets.app,
            ["dataset", "ds"],
        ),
        Subcommand(
            "experiments",
            "Run a dataset, compare runs and gate on them.",
            lambda: experiments.app,
            ["experiment", "runs", "exp"],
        ),
        Subcommand("scores", "Scores.", lambda: scores.app, ["score"]),
        Subcommand(
            "executions",
            "What each live evaluation did, and retries.",
            lambda: executions.app,
            ["execution-logs", "logs"],
        ),
        Subcommand("backfills", "Score stored spans.", lambda: backfills.app, ["backfill"]),
        Subcommand("traces", "Stored traces.", lambda: traces.app, ["trace"]),
    ]
)


def load_plugin(name: str) -> typer.Typer:
    plugin: typer.Typer = entry_points(group="evalhub.commands")[name].load()
    return plugin


app = create_group(
    [
        Subcommand("genai", "Work with a server's API.", lambda: genai, ("llmops", "ai")),
        *(
            Subcommand(name, summary, partial(load_plugin, name))
            for name, summary in PLUGIN_SUMMARIES.items()
        ),
        *(Subcommand(name, summary) for name, summary in SERVER_COMMANDS.items()),
    ],
    completion=True,
)


def exit_with_version(requested: bool) -> None:
    if requested:
        print(__version__)
        raise typer.Exit


@register_options(app)
def accept_root_options(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            callback=exit_with_version,
            is_eager=True,
            help="Show the version and exit.",
        ),
    ] = False,
) -> None:
    pass


@command(app, "mcp")
def serve_mcp() -> None:
    """Serve MCP on standard input and output."""
    client = create_client("mcp")  # first, so that bad settings fail before the slow import
    serve_stdio(client)


@command(app, "whoami")
def show_identity() -> None:
    """Show the API key's instance, role and name."""
    print_object(get_client().get_identity())


@command(app, "version")
def print_version() -> None:
    """Show this program's version."""
    print(__version__)


def run_cli() -> None:
    try:
        typer.main.get_command(app).main()
    except (ClientError, OSError) as error:
        print_message(f"Error: {error}")
        sys.exit(EXIT_ERROR)
    except Exception:
        # Python's own status for a crash is 1, which CI would read as a failed gate.
        print_message(traceback.format_exc())
        sys.exit(EXIT_ERROR)
