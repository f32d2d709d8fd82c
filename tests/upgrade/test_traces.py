"""Traces that a release stored are listed at once, and summarized in the background."""

import pytest

from tests.upgrade.test_releases import database, endpoint, recording, server

__all__ = ["database", "endpoint", "recording", "server"]

pytestmark = pytest.mark.process

SUMMARIZE_TRACES = """
from evalhub.traces.summary_storage import summarize_stale_traces
summarize_stale_traces()
"""
COUNT_SPANS = """
SELECT trace_id, COUNT(*) FROM traces_span
WHERE instance_id = (SELECT id FROM accounts_instance WHERE name = 'default') GROUP BY trace_id
"""


def test_traces_read_the_same_before_and_after_they_are_summarized(recording, server, database):
    span_counts = dict(database.query(COUNT_SPANS))
    api = server.start().api
    traces = api.get("traces", limit=200)["data"]
    assert {trace["traceId"]: trace["spanCount"] for trace in traces} == span_counts
    assert any(trace["input"] and trace["output"] and trace["totalTokens"] for trace in traces)
    assert database.query("SELECT DISTINCT parser_version FROM traces_trace") == [(0,)]

    server.python(SUMMARIZE_TRACES)
    assert database.query("SELECT id FROM traces_trace WHERE is_stale OR parser_version = 0") == []
    assert api.get("traces", limit=200)["data"] == traces
