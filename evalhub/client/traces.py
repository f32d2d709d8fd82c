"""Lists traces, for the CLI and the MCP server."""

import math
import time

from evalhub.client import Client, Json
from evalhub.client.catalog import TRACE


def search_traces(
    client: Client, query: Json, limit: int, timeout_seconds: float = math.inf
) -> Json:
    """`{data, cursor}`, continuing the server's short pages until there are `limit` traces."""
    deadline = time.monotonic() + timeout_seconds
    traces: list[Json] = []
    while True:
        page = client.get(TRACE.route, {**query, "limit": limit - len(traces)})
        traces += page["data"]
        if not page["cursor"] or len(traces) >= limit or time.monotonic() > deadline:
            return {"data": traces, "cursor": page["cursor"]}
        query = {**query, "page": None, "cursor": page["cursor"]}
