"""A sample trace, and the states that the background job moves stored traces through."""

from unittest.mock import patch

from evalhub.traces.models import LABELS, Trace
from evalhub.traces.summary_storage import summarize_next_batch
from tests.evalhub.traces.builders import build_usage, make_span

TOOL_CALL = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "lookup",
    "gen_ai.tool.call.arguments": '{"z": 9007199254740993, "a": "\\u0000"}',
    "gen_ai.tool.call.result": "found",
}


def build_agent_spans(trace=1):
    """In the order in which they end."""
    root = {"input.value": "Where?", "output.value": "Here.", "session.id": "s1", "user.id": "ana"}
    resource = {"service.version": "2.1", "deployment.environment.name": "prod"}
    return [
        make_span(2, build_usage("chat", 10, 1), trace=trace, parent=1, start=5, resource=resource),
        make_span(3, TOOL_CALL, trace=trace, parent=1, start=20),
        make_span(1, root, trace=trace, name="agent", end=40, service_name="shop"),
    ]


def summarize_all():
    with patch("evalhub.traces.arrival.IDLE_TIMEOUT_SECONDS", 0):
        while summarize_next_batch():
            pass


def mark_outdated():
    """As the migration leaves the traces of 0.1.0."""
    Trace.objects.update(parser_version=0, is_stale=True, content=None, **dict.fromkeys(LABELS))
