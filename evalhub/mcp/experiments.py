"""The tools that run and compare experiments."""

import time
from typing import Any, Literal

from pydantic import Field

from evalhub.client import Client, Json, runs
from evalhub.client.catalog import DATASET, JOB, RUN, find_object, resolve_id, resolve_references
from evalhub.mcp.tool import PagedTool, Tool, select_fields

MAX_WAIT_SECONDS = 30
POLL_SECONDS = 0.25
MAX_WORSE_ITEMS = 3

_SCORER_FIELDS = {
    "evaluator_ids",
    "output_comparer_ids",
    "evaluator_rules",
    "output_comparer_rules",
    "eval_connection_id",
}
_RUN_FIELDS = _SCORER_FIELDS | {
    "dataset_id",
    "run_name",
    "webhook_id",
    "webhook_url",
    "llm_connection_id",
    "model",
    "prompt_template",
    "repetitions",
}
_RUN_SELECTOR_FIELDS = {"run_id", "dataset_id"}
_ARGUMENTS = {
    "run": {*_RUN_FIELDS, "wait_seconds"},
    "status": {*_RUN_SELECTOR_FIELDS, "job_id", "wait_seconds"},
    "cancel": {*_RUN_SELECTOR_FIELDS, "job_id"},
    "retry": {*_RUN_SELECTOR_FIELDS, "wait_seconds"},
    "rescore": {*_RUN_SELECTOR_FIELDS, *_SCORER_FIELDS, "wait_seconds"},
    "list": {"dataset_id", "limit", "page"},
    "get": _RUN_SELECTOR_FIELDS,
    "rows": {*_RUN_SELECTOR_FIELDS, "limit", "cursor"},
}

_summarize_job = select_fields(
    "id datasetRunId status total completed failed waitingFor error settingChanges adminUrl"
)
_summarize_score = select_fields("name average values count failed skipped higherIsBetter")


def summarize_row(row: Json) -> Json:
    summary = select_fields("datasetItemId traceId input expected output")(row)
    summary["scores"] = [
        {"name": score["name"], "value": runs.get_score_value(score), "comment": score["comment"]}
        for score in row["scores"]
    ]
    summary["error"] = runs.format_row_errors(row) or None
    if row.get("comparison"):
        summary["baselineScores"] = runs.get_baseline_scores(row)
    return summary


def _summarize_run(run: Json) -> Json:
    summary = select_fields("id name datasetName latestJobStatus gateOutcome rows createdAt")(run)
    return summary | {"scores": [_summarize_score(score) for score in run["scores"]]}


class ManageExperiments(PagedTool):
    """Run a dataset against an agent's webhook or a model, and follow the run.

    run: needs datasetId, and webhookId (or llmConnectionId and promptTemplate). It calls the agent
    once for each item, which may cost money, and returns a job at once.
    status: a job's progress, with the averages once it has completed.
    get, rows: a run's averages, or its rows. list: runs, newest first.
    retry: redo failed calls and scorers. rescore: add scorers without calling the agent.
    cancel: stop a job.
    read_genai_evaluators lists the templates and connections to choose from.
    """

    tool_name = "manage_genai_experiments"
    read_only = False

    action: Literal["run", "status", "list", "get", "rows", "retry", "rescore", "cancel"]
    run_id: str | None = Field(None, description="A run's id, or its name within datasetId.")
    job_id: str | None = Field(None, description="For status and cancel, in place of runId.")
    dataset_id: str | None = None
    run_name: str | None = None
    webhook_id: str | None = None
    webhook_url: str | None = Field(None, description="Must match its allowedUrlPatterns.")
    llm_connection_id: str | None = None
    model: str | None = None
    prompt_template: str | None = None
    evaluator_ids: list[str] | None = Field(None, description="Templates, comparers aside.")
    output_comparer_ids: list[str] | None = Field(None, description="output_comparer templates.")
    evaluator_rules: list[dict[str, Any]] | None = Field(
        None, description="Scorers with settings: {templateId, model, llmConnectionId, params}."
    )
    output_comparer_rules: list[dict[str, Any]] | None = None
    eval_connection_id: str | None = Field(None, description="For judges and comparers.")
    repetitions: int | None = Field(None, description="Runs of each item, to average out noise.")
    wait_seconds: int = Field(
        0, ge=0, le=MAX_WAIT_SECONDS, description="Wait this long for the job before replying."
    )
    cursor: str | None = Field(None, description="For rows: from the previous reply.")

    def execute(self, client: Client) -> Any:
        self.reject_other_arguments(_ARGUMENTS[self.action])
        match self.action:
            case "run":
                config = self._build_config(client, _RUN_FIELDS)
                return self._wait_for_job(client, runs.start_run(client, config))
            case "status":
                return self._wait_for_job(client, self._find_job(client))
            case "cancel":
                return _summarize_job(runs.cancel_job(client, self._find_job(client)))
            case "retry" | "rescore":
                route = RUN.build_route(self._find_run(client)["id"], self.action)
                body = self._build_config(client, _SCORER_FIELDS)
                return self._wait_for_job(client, client.post(route, body))
            case "list":
                dataset = resolve_id(client, DATASET, self.dataset_id)
                return self.list_page(client, RUN.route, _summarize_run, datasetId=dataset)
            case "get":
                run = self._find_run(client)
                return _summarize_run(run) | select_fields(
                    "metrics traces latestJobConfig adminUrl"
                )(run)
            case "rows":
                rows = runs.list_rows(
                    client, self._find_run(client), limit=self.limit, cursor=self.cursor
                )
                return rows | {"data": [summarize_row(row) for row in rows["data"]]}

    def _find_run(self, client: Client) -> Json:
        return runs.find_run(client, self.require_argument("run_id"), self.dataset_id)

    def _find_job(self, client: Client) -> Json:
        return runs.find_job(
            client, self.job_id or self.require_argument("run_id"), self.dataset_id
        )

    def _build_config(self, client: Client, fields: set[str]) -> Json:
        config = self.model_dump(by_alias=True, exclude_none=True, include=fields)
        return resolve_references(client, config, runs.CONFIG_REFERENCES)

    def _wait_for_job(self, client: Client, job: Json) -> Json:
        deadline = time.monotonic() + self.wait_seconds
        while job["status"] in runs.UNFINISHED_STATUSES and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
            job = find_object(client, JOB, job["id"])
        if job["status"] != "completed":
            return _summarize_job(job)
        return _summarize_job(job) | {
            "run": _summarize_run(runs.find_run(client, job["datasetRunId"]))
        }


class CompareExperiments(Tool):
    """Say whether a run is better or worse than a baseline run of the same dataset.

    Answer with the overall verdict and headline, which cover every score and the failed calls.
    Each score has its difference (run minus baseline), a 95% interval and a verdict. Report an
    inconclusive verdict as such: that difference may be noise. Changed items and scorers are
    counted apart. A few of the rows that got worse are included.
    """

    tool_name = "compare_genai_experiments"

    run_id: str = Field(description="A run's id, or its name within datasetId.")
    baseline: str = Field(
        runs.LATEST, description="A run, or latest: the last earlier run that failed no gate."
    )
    dataset_id: str | None = None

    def execute(self, client: Client) -> Json:
        run = runs.find_run(client, self.run_id, self.dataset_id)
        baseline = runs.find_baseline(client, self.baseline, run["datasetId"], run)
        comparison = runs.compare_runs(client, run, baseline)
        worst = max(
            runs.list_tested_differences(comparison), key=lambda score: score["worse"], default=None
        )
        if worst and worst["worse"]:
            moved = f"{worst['name']}:worse"
            limit = MAX_WORSE_ITEMS * run["repetitions"]
            rows = runs.list_rows(client, run, compareTo=baseline["id"], moved=moved, limit=limit)
            by_item = {row["datasetItemId"]: summarize_row(row) for row in rows["data"]}
            comparison["worseRows"] = list(by_item.values())[:MAX_WORSE_ITEMS]
        return comparison
