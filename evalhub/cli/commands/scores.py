from typing import Annotated

from typer import Option

from evalhub.cli.crud import PagingFlags, add_commands
from evalhub.cli.groups import command, create_group
from evalhub.cli.inputs import TIME_FORMATS, to_timestamp
from evalhub.cli.output import Columns, build_columns, print_message
from evalhub.client.catalog import SCORE
from evalhub.client.runs import get_score_value

COLUMNS: Columns = {
    **build_columns("id name"),
    "value": get_score_value,
    **build_columns("traceId comment"),
}

app = create_group()


@command(app, "list")
def list_scores(
    paging: PagingFlags,
    start: Annotated[str | None, Option(help=f"{TIME_FORMATS}.")] = None,
    end: Annotated[str | None, Option(help="Default: now.")] = None,
    name: Annotated[str | None, Option(help="The score's name.")] = None,
    evaluator_name: Annotated[str | None, Option(help="The evaluator that wrote it.")] = None,
    trace_id: Annotated[str | None, Option(help="Of this trace.")] = None,
    min_value: Annotated[float | None, Option("--min", help="At least this value.")] = None,
    max_value: Annotated[float | None, Option("--max", help="At most this value.")] = None,
) -> None:
    """List scores, newest first."""
    response = paging.print_page(
        "v2/scores",
        COLUMNS,
        start=to_timestamp(start),
        end=to_timestamp(end),
        name=name,
        evaluatorName=evaluator_name,
        traceId=trace_id,
        scoreValueMin=min_value,
        scoreValueMax=max_value,
    )
    for failures in response.get("summary", ()):
        print_message(
            f"{failures['evaluatorName']} failed {failures['count']} time(s): "
            "see `genai executions list --status failed`."
        )


add_commands(app, SCORE, "get create")
