from typing import Annotated

from typer import Option

from evalhub.cli.crud import PagingFlags
from evalhub.cli.groups import command, create_group
from evalhub.cli.inputs import TIME_FORMATS, to_timestamp
from evalhub.cli.output import build_columns, print_object
from evalhub.cli.session import get_client
from evalhub.client.catalog import EVALUATOR, omit_none, resolve_id

app = create_group()


@command(app, "list")
def list_executions(
    paging: PagingFlags,
    rule_id: Annotated[str | None, Option("--evaluator-id", "--rule-id", help="A rule.")] = None,
    trace_id: Annotated[str | None, Option(help="Of this trace.")] = None,
    status: Annotated[str | None, Option(help="Such as failed, skipped or pending.")] = None,
) -> None:
    """List live evaluations, with the reason for each failure."""
    paging.print_page(
        "execution-logs",
        build_columns("evaluatorName traceId status attempts statusCode error waitingFor"),
        ruleId=resolve_id(get_client(), EVALUATOR, rule_id),
        traceId=trace_id,
        status=status,
    )


@command(app, "retry")
def retry_executions(
    rule_id: Annotated[str, Option("--evaluator-id", "--rule-id", help="A rule.")],
    start: Annotated[str | None, Option(help=f"{TIME_FORMATS}.")] = None,
    end: Annotated[str | None, Option(help="Default: now.")] = None,
) -> None:
    """Queue an evaluator's failures again."""
    rule = resolve_id(get_client(), EVALUATOR, rule_id)
    request = omit_none(ruleId=rule, start=to_timestamp(start), end=to_timestamp(end))
    print_object(get_client().post("execution-logs/retry", request))
