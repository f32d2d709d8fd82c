import json
from urllib.parse import urlencode

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evalhub.client import Client, Settings
from evalhub.client.traces import search_traces
from evalhub.traces import search
from evalhub.traces.api import views
from evalhub.traces.storage import store_spans
from tests.evalhub.traces.builders import format_span_id, format_trace_id, make_span
from tests.evalhub.traces.summaries import build_agent_spans, summarize_all
from tests.support.spans import build_bare_span


@pytest.fixture
def list_traces(tenant, neighbour, tenant_api, monkeypatch):
    """Nine traces, a second apart. The even ones belong to one user."""
    monkeypatch.setattr(search, "SCAN_TIMEOUT_SECONDS", 60)
    for number in range(1, 10):
        attributes = {"input.value": f"Order {number}", "user.id": f"u{number % 2}", "n": number}
        store_spans(tenant.pk, [make_span(1, attributes, trace=number, start=number * 1000)])
    store_spans(neighbour.pk, [make_span(1, {"input.value": "Order", "user.id": "u0"}, trace=99)])

    def list_traces(**query):
        page = tenant_api.get(f"traces?{urlencode(query, doseq=True)}")
        return page | {"data": [int(row["traceId"], 16) for row in page["data"]]}

    return list_traces


def test_a_row_of_the_list_is_the_trace_s_summary(tenant, tenant_api):
    store_spans(
        tenant.pk, [*build_agent_spans(), make_span(4, parent=1, dropped_attributes_count=2)]
    )
    trace = tenant_api.get(f"traces/{format_trace_id(1)}")
    arguments = {"z": 9007199254740993, "a": "\x00"}
    assert trace["summary"] == {
        "traceId": format_trace_id(1),
        "name": "agent",
        "serviceName": "shop",
        "startTime": "2025-06-15T15:06:40Z",
        "state": "partial",
        "input": "Where?",
        "output": "Here.",
        "noAnswerReason": None,
        "systemPrompt": None,
        "toolCalls": [{"name": "lookup", "arguments": arguments, "result": "found", "error": None}],
        "documents": [],
        "sessionId": "s1",
        "userId": "ana",
        "release": "2.1",
        "environment": "prod",
        "rootSpanId": format_span_id(1),
        "spanCount": 4,
        "errorCount": 0,
        "latencyMs": 40,
        "inputTokens": 10,
        "outputTokens": 1,
        "totalTokens": 11,
        "costUsd": pytest.approx(35e-6),
    }
    assert [each["droppedAttributesCount"] for each in trace["spans"]] == [0, 2, 0, 0]
    query = "sessionId=s1&userId=ana&release=2.1&environment=prod&state=partial"
    assert tenant_api.get(f"traces?{query}")["data"] == [trace["summary"]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, [9, 8, 7, 6, 5, 4, 3, 2, 1]),
        ({"userId": "u0"}, [8, 6, 4, 2]),
        ({"sessionId": "none"}, []),
        ({"text": "order 3"}, [3]),
        ({"q": "order 4"}, [4]),
        ({"where": ["n=5", "user.id=u1"]}, [5]),
        ({"where": ["n=5", "user.id=u0"]}, []),
        ({"failed": "true"}, []),
        ({"fromTimestamp": "2025-06-15T15:06:43Z", "toTimestamp": "2025-06-15T15:06:45Z"}, [4, 3]),
        ({"before": "2025-06-15T15:06:42Z"}, [1]),
    ],
)
def test_filters(list_traces, query, expected):
    page = list_traces(**query)
    assert (page["data"], page["cursor"]) == (expected, None)
    assert page["meta"]["totalItems"] == len(expected)


@pytest.mark.parametrize("query", [{}, {"text": "order"}])
def test_page_numbers_and_cursors_give_the_same_pages(list_traces, query):
    pages = [list_traces(**query, limit=4, page=number) for number in (1, 2, 3, 4)]
    assert [page["data"] for page in pages] == [[9, 8, 7, 6], [5, 4, 3, 2], [1], []]
    assert pages[2]["meta"] == {"totalItems": 9, "page": 3, "limit": 4, "totalPages": 3}
    assert list_traces(**query, limit=4, cursor=pages[0]["cursor"])["data"] == pages[1]["data"]
    assert pages[2]["cursor"] is None


def test_a_search_that_times_out_returns_a_cursor_and_no_total(
    list_traces, tenant_api, monkeypatch
):
    monkeypatch.setattr(search, "SCAN_TIMEOUT_SECONDS", 0)
    monkeypatch.setattr(views, "PAGE_SCAN_TIMEOUT_SECONDS", 0)
    first = list_traces(text="order 1", limit=4)
    assert (first["data"], first["meta"]["totalItems"]) == ([], None)
    second = list_traces(text="order 1", limit=4, cursor=first["cursor"])
    assert (second["data"], second["cursor"]) == ([1], None)
    assert "Use cursor" in str(tenant_api.get("traces?text=order+1&limit=4&page=2", status=400))


def test_the_client_continues_short_pages_up_to_its_limit(
    live_server, list_traces, tenant_api, monkeypatch
):
    monkeypatch.setattr(search, "SCAN_TIMEOUT_SECONDS", 0)
    client = Client(Settings(live_server.url, tenant_api.key), "cli", use_proxies=False)
    assert search_traces(client, {"text": "order 1"}, 2, timeout_seconds=0)["data"] == []
    page = search_traces(client, {"text": "order 1"}, 2)
    assert ([trace["input"] for trace in page["data"]], page["cursor"]) == (["Order 1"], None)


@pytest.mark.parametrize(
    "query",
    ["cursor=x", "page=2&cursor=1-1", "state=done", "userId=a%00", "where=%00", "session_id=s1"],
)
def test_an_invalid_parameter_is_named(tenant_api, query):
    [error] = tenant_api.get(f"traces?{query}", status=400)["errors"]
    assert query.partition("=")[0] in error["message"]


@pytest.mark.parametrize("is_summarized", [False, True])
def test_the_query_count_is_independent_of_rows(tenant, tenant_api, is_summarized):
    def count_queries(numbers):
        store_spans(tenant.pk, [each for n in numbers for each in build_agent_spans(n)])
        if is_summarized:
            summarize_all()
        tenant_api.get("traces")
        with CaptureQueriesContext(connection) as queries:
            for route in ("traces", "traces?text=where"):
                assert len(tenant_api.get(route)["data"]) == max(numbers)
        return len(queries)

    assert count_queries([1]) == count_queries(range(2, 41))


FAILED_MCP_RESULT = {"content": [{"type": "text", "text": "No such order."}], "isError": True}


@pytest.mark.parametrize(
    "result",
    [
        json.dumps(json.dumps(FAILED_MCP_RESULT)),
        json.dumps({"output": FAILED_MCP_RESULT}),
        repr(FAILED_MCP_RESULT),
    ],
)
def test_failed_mcp_result_is_an_error_of_the_span_and_the_tool_call(api, result):
    span = build_bare_span(attributes={"openinference.span.kind": "TOOL", "output.value": result})
    api.send_spans([span])
    trace = api.get(f"traces/{span.trace_id.hex()}")
    assert "No such order." in trace["spans"][0]["errorMessage"]
    assert "No such order." in trace["summary"]["toolCalls"][0]["error"]
