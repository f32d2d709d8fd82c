from dataclasses import dataclass
from typing import Annotated

from typer import Option

from evalhub.cli.crud import PagingFlags, Reference, add_commands, create_object, update_object
from evalhub.cli.groups import command, create_group
from evalhub.cli.inputs import FileOption
from evalhub.cli.output import build_columns, print_object
from evalhub.cli.session import get_client
from evalhub.client import Json
from evalhub.client.catalog import EVALUATOR, resolve_route

COLUMNS = build_columns("id name evaluatorType enabled samplingRate maxInvocationsPerHour")

app = create_group()


@dataclass
class RuleFlags:
    name: Annotated[str | None, Option(help="The rule's name.")] = None
    enabled: Annotated[bool | None, Option("--enable/--disable", help="Turn it on or off.")] = None
    sampling_rate: Annotated[float | None, Option(help="The fraction of traces, 0 to 1.")] = None
    root_spans_only: Annotated[bool | None, Option(help="Score each trace once, not spans.")] = None
    connection_id: Annotated[str | None, Option(help="A judge's LLM connection.")] = None

    def to_fields(self) -> Json:
        return {
            "name": self.name,
            "enabled": self.enabled,
            "samplingRate": self.sampling_rate,
            "rootSpansOnly": self.root_spans_only,
            "llmConnectionId": self.connection_id,
        }


@command(app, "list")
def list_evaluators(
    template_type: Annotated[str | None, Option("--type", help="Of this template type.")] = None,
) -> None:
    """List evaluators."""
    PagingFlags().print_page(EVALUATOR.route, COLUMNS, evaluatorType=template_type)


add_commands(app, EVALUATOR, "get delete")


@command(app, "create")
def create_evaluator(
    flags: RuleFlags,
    template_id: Annotated[str | None, Option(help="The template that scores.")] = None,
    file: FileOption = None,
) -> None:
    """Create an evaluator."""
    create_object(EVALUATOR, file, evaluatorId=template_id, **flags.to_fields())


@command(app, "update")
def update_evaluator(evaluator: Reference, flags: RuleFlags, file: FileOption = None) -> None:
    """Change the given fields, and keep the others."""
    update_object(EVALUATOR, evaluator, file, **flags.to_fields())


@command(app, "counts")
def show_counts(evaluator: Reference) -> None:
    """Show how many spans it has seen, matched, capped, failed and scored."""
    print_object(get_client().get(resolve_route(get_client(), EVALUATOR, evaluator, "counts")))
