"""Starting runs, finding them and reading their rows, with names in place of ids."""

from contextlib import suppress

from evalhub.client.catalog import (
    CONNECTION,
    DATASET,
    JOB,
    RUN,
    TEMPLATE,
    UUID_PATTERN,
    WEBHOOK,
    AmbiguousNameError,
    References,
    UnknownNameError,
    find_object,
    resolve_id,
)
from evalhub.client.errors import ClientError, NotFoundError
from evalhub.client.http import Client, Json

LATEST = "latest"
UNFINISHED_STATUSES = ("pending", "running")
# A run survives a server restart, so a client that follows it must too.
MAX_OUTAGE_SECONDS = 120
BASELINES_PER_PAGE = 10  # the first usually matches, and the server computes averages for each

_SCORER_REFERENCES = {"templateId": TEMPLATE, "llmConnectionId": CONNECTION}
CONFIG_REFERENCES: References = {
    "datasetId": DATASET,
    "webhookId": WEBHOOK,
    "llmConnectionId": CONNECTION,
    "evalConnectionId": CONNECTION,
    "evaluatorIds": TEMPLATE,
    "outputComparerIds": TEMPLATE,
    "evaluatorRules": _SCORER_REFERENCES,
    "outputComparerRules": _SCORER_REFERENCES,
}


def start_run(client: Client, config: Json, /, **fields: object) -> Json:
    job: Json = client.post(JOB.route, {"type": "llm-experiment", "config": config, **fields})
    return job


def cancel_job(client: Client, job: Json) -> Json:
    cancelled: Json = client.put(JOB.build_route(job["id"]), {"status": "cancelled"})
    return cancelled


def find_run(client: Client, reference: str, dataset: str | None = None) -> Json:
    """Among a dataset's self-reported runs, a name means the newest, which receives its rows."""
    try:
        return find_unique_run(client, reference, dataset)
    except AmbiguousNameError as error:
        newest = error.matches[0]
        origins = {(run["source"], run["datasetId"]) for run in error.matches}
        if origins != {("api", newest["datasetId"])}:
            raise
        return newest


def find_unique_run(client: Client, reference: str, dataset: str | None = None) -> Json:
    query = {"name": reference, "datasetId": resolve_id(client, DATASET, dataset)}
    return find_object(client, RUN, reference, query)


def find_job(client: Client, reference: str, dataset: str | None = None) -> Json:
    """The job with this id, or the latest job of the run with this name or id."""
    if UUID_PATTERN.fullmatch(reference):
        with suppress(NotFoundError):
            return find_object(client, JOB, reference)
    try:
        run = find_run(client, reference, dataset)
    except UnknownNameError:
        raise UnknownNameError(f"No job or run has the name or id {reference!r}.") from None
    if not run.get("latestJobId"):
        raise ClientError(f"The run {run['name']!r} was recorded through the API, and has no job.")
    return find_object(client, JOB, run["latestJobId"])


def find_baseline(client: Client, reference: str, dataset_id: str, run: Json | None = None) -> Json:
    """A run by its id, or the dataset's newest baseline candidate of that name, other than `run`.

    `latest` takes any name, but only what came before `run`. A name without a candidate gives its
    newest finished run, because the user asked for that one.
    """
    if UUID_PATTERN.fullmatch(reference):
        baseline = find_run(client, reference, dataset_id)
        if baseline["datasetId"] != dataset_id:
            raise ClientError("The baseline is a run of another dataset.")
        if run and baseline["id"] == run["id"]:
            raise ClientError("A run cannot be its own baseline.")
        return baseline
    name = None if reference == LATEST else reference
    query = {"datasetId": dataset_id, "name": name, "limit": BASELINES_PER_PAGE}
    is_eligible, rejected = run is None or name is not None, []
    for candidate in client.iterate(RUN.route, query):
        if run and candidate["id"] == run["id"]:
            is_eligible = True
        elif is_eligible and candidate["isBaselineCandidate"]:
            return candidate
        elif is_eligible and is_finished(candidate):
            rejected.append(candidate)
    if name is not None and rejected:
        return rejected[0]
    description = "earlier finished run" if name is None else f"finished run named {name!r}"
    skipped = f" {len(rejected)} did not pass their gate." if rejected else ""
    raise UnknownNameError(f"The dataset has no {description} to be the baseline.{skipped}")


def is_finished(run: Json) -> bool:
    """Whether every row ran. A run recorded through the API has no job."""
    unfinished_count = run["rows"]["pending"] + run["rows"]["cancelled"]
    return not unfinished_count and (run["latestJobStatus"] or "completed") == "completed"


def compare_runs(client: Client, run: Json, baseline: Json) -> Json:
    comparison: Json = client.get(
        RUN.build_route(run["id"], "comparison"), {"baseline": baseline["id"]}
    )
    return comparison


def list_tested_differences(comparison: Json) -> list[Json]:
    """The differences behind the comparison's verdict: the scores, then any failed calls."""
    return list(filter(None, [*comparison["scores"], comparison["failedCalls"]]))


def evaluate_gate(client: Client, run_id: str, criteria: Json) -> Json:
    result: Json = client.post(RUN.build_route(run_id, "gate"), criteria)
    return result


def list_rows(client: Client, run: Json, **query: object) -> Json:
    rows: Json = client.get(RUN.build_route(run["id"], "rows"), query)
    return rows


def get_score_value(score: Json) -> object:
    return score["stringValue"] if score["dataType"] == "CATEGORICAL" else score["value"]


def index_scores_by_name(scores: list[Json]) -> Json:
    return {score["name"]: get_score_value(score) for score in scores}


def format_row_errors(row: Json) -> str:
    """Why the agent's call failed, or else why each scorer did."""
    scorer_errors = (f"{e['evaluatorName']}: {e['errorMessage']}" for e in row["scoreErrors"])
    return row.get("errorMessage") or " ".join(scorer_errors)


def get_baseline_scores(row: Json) -> Json:
    return index_scores_by_name(row["comparison"]["baseScores"])
