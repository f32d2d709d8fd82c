from typing import Annotated, Literal

from typer import Argument, Option

from evalhub.cli.crud import PagingFlags
from evalhub.cli.groups import command, create_group
from evalhub.cli.inputs import TIME_FORMATS, to_timestamp
from evalhub.cli.output import build_columns, print_list, print_message, print_object
from evalhub.cli.session import get_client
from evalhub.client.catalog import TRACE
from evalhub.client.traces import search_traces

DEFAULT_LIMIT = 50

app = create_group()


@command(app, "list")
def list_traces(
    paging: PagingFlags,
    cursor: Annotated[str | None, Option(help="Continue an earlier list.")] = None,
    session_id: Annotated[str | None, Option(help="Of this session.")] = None,
    user_id: Annotated[str | None, Option(help="Of this user.")] = None,
    release: Annotated[str | None, Option(help="Of this release.")] = None,
    environment: Annotated[str | None, Option(help="Of this environment.")] = None,
    state: Annotated[Literal["complete", "partial"] | None, Option(help="In this state.")] = None,
    failed: Annotated[bool, Option("--failed", help="With a failed span.")] = False,
    text: Annotated[str | None, Option(help="Text in the question or the answer.")] = None,
    search: Annotated[str | None, Option(help="Text anywhere in a span.")] = None,
    where: Annotated[
        list[str] | None, Option(help="KEY=VALUE or KEY of an attribute. Repeatable.")
    ] = None,
    start: Annotated[str | None, Option(help=f"{TIME_FORMATS}.")] = None,
    end: Annotated[str | None, Option(help="Started before this time.")] = None,
) -> None:
    """List traces with their questions and answers, newest first."""
    query = {
        "cursor": cursor,
        "sessionId": session_id,
        "userId": user_id,
        "release": release,
        "environment": environment,
        "state": state,
        "failed": failed,
        "text": text,
        "q": search,
        "where": where,
        "fromTimestamp": to_timestamp(start),
        "toTimestamp": to_timestamp(end),
    }
    columns = build_columns("traceId startTime input output state")
    if paging.all_pages:
        print_list(list(get_client().iterate(TRACE.route, query)), columns)
        return
    page = search_traces(
        get_client(), {**query, "page": paging.page}, paging.limit or DEFAULT_LIMIT
    )
    print_list(page["data"], columns)
    if page["cursor"]:
        print_message(f"More traces may match. Use --all, or --cursor {page['cursor']}")


@command(app, "get")
def show_trace(
    trace_id: Annotated[str, Argument()],
    page: Annotated[int | None, Option(min=1, help="Of a very long trace, from 1.")] = None,
) -> None:
    """Show a trace's spans, in the order that they started."""
    trace = get_client().get(TRACE.build_route(trace_id), {"page": page})
    print_object(
        trace,
        trace["spans"],
        build_columns("spanId kind name durationMs input output errorMessage"),
    )
    if len(trace["spans"]) < (total := trace["summary"]["spanCount"]):
        print_message(f"These are {len(trace['spans'])} of {total} spans. See --page.")
