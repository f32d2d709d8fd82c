"""The tools that only read."""

from typing import Any, Literal

from pydantic import Field

from evalhub.client import Client, Json, runs
from evalhub.client.catalog import (
    CONNECTION,
    DATASET,
    EVALUATOR,
    TEMPLATE,
    TRACE,
    find_object,
    resolve_id,
    resolve_route,
)
from evalhub.client.traces import search_traces
from evalhub.mcp.experiments import summarize_row
from evalhub.mcp.tool import DEFAULT_LIMIT, Limit, PagedTool, Tool, select_fields

TRACE_SEARCH_TIMEOUT_SECONDS = 20

_RESOURCE_TYPES = {
    "templates": (TEMPLATE, select_fields("id name type description scoreType")),
    "evaluators": (
        EVALUATOR,
        select_fields("id name evaluatorId evaluatorType enabled samplingRate"),
    ),
    "connections": (CONNECTION, select_fields("id name provider defaultModel isDefault")),
}


class ReadDatasets(PagedTool):
    """List datasets or, given datasetId, that dataset's items."""

    tool_name = "read_genai_datasets"

    dataset_id: str | None = None

    def execute(self, client: Client) -> Json:
        if self.dataset_id is None:
            summarize = select_fields("id name description itemCount runCount")
            return self.list_page(client, DATASET.route, summarize)
        route = resolve_route(client, DATASET, self.dataset_id, "items")
        return self.list_page(
            client, route, select_fields("id input expectedOutput metadata status")
        )


class ReadEvaluators(PagedTool):
    """List what scores or, given id, read one in full.

    templates: the scorers that an experiment can select, built-in ones included.
    evaluators: the rules that apply a template to live spans. Reading one also gives its counts
    of spans seen, matched, failed and scored, which say why nothing is being scored.
    connections: the LLM connections that judges use. Their keys are never returned.
    """

    tool_name = "read_genai_evaluators"

    kind: Literal["templates", "evaluators", "connections"] = "evaluators"
    id: str | None = None

    def execute(self, client: Client) -> Json:
        resource, summarize = _RESOURCE_TYPES[self.kind]
        if self.id is None:
            return self.list_page(client, resource.route, summarize)
        stored = find_object(client, resource, self.id)
        if resource is EVALUATOR:
            stored["counts"] = client.get(resource.build_route(stored["id"], "counts"))
        return stored


class ReadScores(PagedTool):
    """List scores, newest first. Failures are never scores: summary counts them."""

    tool_name = "read_genai_scores"

    name: str | None = Field(None, description="The score's name.")
    evaluator_name: str | None = None
    trace_id: str | None = None
    start: str | None = Field(None, description="An RFC 3339 time.")
    end: str | None = None
    score_value_min: float | None = None
    score_value_max: float | None = None

    def execute(self, client: Client) -> Json:
        summarize = select_fields("name value stringValue label comment traceId createdAt")
        return self.list_page(client, "v2/scores", summarize, **self.model_dump(by_alias=True))


class ReadFailures(PagedTool):
    """List failures with their reasons: a run's failed rows, or else failed evaluations."""

    tool_name = "read_genai_failures"

    run_id: str | None = Field(None, description="A run's id, or its name within datasetId.")
    dataset_id: str | None = None
    cursor: str | None = Field(None, description="With runId: from the previous reply.")
    evaluator_id: str | None = Field(None, description="Without runId: only this rule's.")

    def execute(self, client: Client) -> Json:
        if self.run_id is not None:
            self.reject_other_arguments({"run_id", "dataset_id", "limit", "cursor"})
            run = runs.find_run(client, self.run_id, self.dataset_id)
            rows = runs.list_rows(
                client, run, status="failed", limit=self.limit, cursor=self.cursor
            )
            return rows | {
                "data": [summarize_row(row) for row in rows["data"]],
                "rows": run["rows"],
            }
        self.reject_other_arguments({"evaluator_id", "limit", "page"})
        summarize = select_fields(
            "evaluatorName traceId attempts statusCode error responseBody createdAt"
        )
        rule = resolve_id(client, EVALUATOR, self.evaluator_id)
        return self.list_page(client, "execution-logs", summarize, status="failed", ruleId=rule)


class ListTraces(Tool):
    """List traces, newest first, with their questions and answers.

    A page can be short. The list has ended only when the reply has no cursor.
    """

    tool_name = "list_genai_traces"

    session_id: str | None = None
    user_id: str | None = None
    release: str | None = None
    environment: str | None = None
    state: Literal["complete", "partial"] | None = None
    failed: bool = Field(False, description="Only traces with a failed span.")
    text: str | None = Field(None, description="Text in the question or the answer.")
    q: str | None = Field(None, description="Text anywhere in a span.")
    where: list[str] | None = Field(None, description="Attributes, each as key=value or key.")
    from_timestamp: str | None = Field(None, description="An RFC 3339 time.")
    to_timestamp: str | None = None
    limit: Limit = DEFAULT_LIMIT
    cursor: str | None = Field(None, description="From the previous reply.")

    def execute(self, client: Client) -> Json:
        query = self.model_dump(by_alias=True)
        page = search_traces(client, query, self.limit, TRACE_SEARCH_TIMEOUT_SECONDS)
        summarize = select_fields(
            "traceId startTime input output sessionId userId state errorCount"
        )
        return page | {"data": [summarize(trace) for trace in page["data"]]}


class ReadTrace(Tool):
    """Read the steps of a trace in order: its agent, model and tool calls, and their errors."""

    tool_name = "read_genai_trace"

    trace_id: str
    limit: Limit = DEFAULT_LIMIT
    offset: int = Field(0, ge=0, description="How many spans to skip.")

    def execute(self, client: Client) -> Any:
        spans: list[Json] = []
        page = 0
        while len(spans) < self.offset + self.limit:
            page += 1
            trace = client.get(TRACE.build_route(self.trace_id), {"page": page})
            spans += map(_summarize_span, trace["spans"])
            if not trace["spans"] or len(spans) >= trace["summary"]["spanCount"]:
                break
        return trace | {"spans": spans[self.offset : self.offset + self.limit]}


_summarize_span = select_fields(
    "spanId parentSpanId kind name model durationMs input output errorMessage"
)
