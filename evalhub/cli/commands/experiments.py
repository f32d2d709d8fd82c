import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from typer import Argument, BadParameter, Option

from evalhub.cli.crud import ExportFlags, PagingFlags, delete_object
from evalhub.cli.gate.flags import Gate, JobRequest
from evalhub.cli.gate.formats import print_parts, print_report
from evalhub.cli.gate.report import Report, build_comparison_parts
from evalhub.cli.groups import command, create_group
from evalhub.cli.inputs import FileOption, confirm_action, read_document
from evalhub.cli.local_agent import LocalAgentFlags
from evalhub.cli.output import (
    Columns,
    build_columns,
    format_cell,
    get_output_format,
    print_message,
    print_object,
)
from evalhub.cli.run_flags import RunFlags, ScorerFlags
from evalhub.cli.session import OutputFormat, get_client
from evalhub.client import Json, runs
from evalhub.client.catalog import DATASET, JOB, RUN, find_object, resolve_id


def _format_pairs(values: Json) -> str:
    return ", ".join(f"{name}={format_cell(value)}" for name, value in values.items())


RUN_COLUMNS: Columns = {
    **build_columns("id datasetName name"),
    "status": "latestJobStatus",
    "gate": "gateOutcome",
    "errors": lambda run: f"{run['rows']['withErrors']}/{run['rows']['total']}",
    "scores": lambda run: _format_pairs(
        {score["name"]: score["average"] for score in run["scores"]}
    ),
}
ROW_COLUMNS: Columns = {
    **build_columns("input output"),
    "scores": lambda row: _format_pairs(runs.index_scores_by_name(row["scores"])),
    "error": runs.format_row_errors,
}

app = create_group()


@dataclass
class RunSelector:
    reference: Annotated[str, Argument(metavar="RUN", help="A run's name or id.")]
    dataset: Annotated[str | None, Option(help="Where to look for that name.")] = None

    def find_run(self) -> Json:
        return runs.find_run(get_client(), self.reference, self.dataset)

    def find_job(self) -> Json:
        return runs.find_job(get_client(), self.reference, self.dataset)

    def build_request(self, start: Callable[[Json], Json]) -> JobRequest:
        run = self.find_run()
        return JobRequest(run["datasetId"], run, lambda: start(run))


@command(app, "run")
def start_run(
    *,
    dataset_id: Annotated[str | None, Option(help="The dataset to run.")] = None,
    run_name: Annotated[str | None, Option(help="Default: the next run number.")] = None,
    flags: RunFlags,
    agent: LocalAgentFlags,
    file: FileOption = None,
    gate: Gate,
) -> None:
    """Queue a run and show its job; or wait for it, and gate on it.

    Exits 0 if the gate passes, 1 if it fails, and 2 if it cannot be decided.
    """

    def prepare_request() -> JobRequest:
        document = read_document(file)
        base = document.get("config", document)  # a complete job, or its config alone
        config = flags.build_config(base, datasetId=dataset_id, runName=run_name)
        if not config.get("datasetId"):
            raise BadParameter("a run needs a dataset.", param_hint="--dataset-id")
        # The server checks the keys beside `config`, unless they describe a job that it returned.
        is_new_job = "config" in document and "id" not in document
        job_fields = document | {"config": config} if is_new_job else {}
        post_job = partial(runs.start_run, get_client(), config, **job_fields)
        return JobRequest(config["datasetId"], None, lambda: agent.start_job(post_job))

    agent.run_job(gate, prepare_request)


@command(app, "wait")
def wait_for_run(selector: RunSelector, gate: Gate) -> None:
    """Wait for a run that has started or ended, and gate on it."""

    def find_latest_job(run: Json) -> Json:
        return find_object(get_client(), JOB, run["latestJobId"]) if run["latestJobId"] else {}

    gate.wait = True
    gate.run_job(lambda: selector.build_request(find_latest_job))


@command(app, "retry")
def retry_run(selector: RunSelector, agent: LocalAgentFlags, gate: Gate) -> None:
    """Redo a run's failed agent calls and failed scorers, with current connection settings."""

    def start_retry(run: Json) -> Json:
        route = RUN.build_route(run["id"], "retry")
        return agent.start_job(lambda **fields: get_client().post(route, fields))

    agent.run_job(gate, lambda: selector.build_request(start_retry))


@command(app, "rescore")
def rescore_run(
    *, selector: RunSelector, flags: ScorerFlags, file: FileOption = None, gate: Gate
) -> None:
    """Apply further scorers to a run's stored outputs, without calling the agent."""

    def start_rescore(run: Json) -> Json:
        job: Json = get_client().post(
            RUN.build_route(run["id"], "rescore"), flags.build_config(read_document(file))
        )
        return job

    gate.run_job(lambda: selector.build_request(start_rescore))


@command(app, "compare")
def compare_runs(
    selector: RunSelector,
    baseline: Annotated[
        str,
        Option(metavar="RUN|latest", help="latest is the last earlier run that failed no gate."),
    ] = runs.LATEST,
) -> None:
    """Show the verdict against a baseline, and the scores behind it."""
    run = selector.find_run()
    base = runs.find_baseline(get_client(), baseline, run["datasetId"], run)
    comparison = runs.compare_runs(get_client(), run, base)
    if get_output_format() is OutputFormat.TABLE:
        print_parts([*build_comparison_parts(comparison), comparison["adminUrl"]], sys.stdout)
    else:
        print_object(comparison, comparison["scores"])


@command(app, "list")
def list_runs(paging: PagingFlags, dataset: Annotated[str | None, Argument()] = None) -> None:
    """List a dataset's runs, or all runs, newest first."""
    paging.print_page(RUN.route, RUN_COLUMNS, datasetId=resolve_id(get_client(), DATASET, dataset))


@command(app, "get")
def show_run(selector: RunSelector) -> None:
    """Show a run with its averages."""
    run = selector.find_run()
    if get_output_format() is OutputFormat.TABLE:
        print_report(Report(run), sys.stdout)
    else:
        print_object(run, run["scores"])


@command(app, "items")
def list_run_items(selector: RunSelector, paging: PagingFlags) -> None:
    """List a run's rows by page."""
    paging.print_page("dataset-run-items", ROW_COLUMNS, datasetRunId=selector.find_run()["id"])


@command(app, "rows")
def list_rows(
    selector: RunSelector,
    limit: Annotated[int | None, Option(min=1, help="Rows in one reply.")] = None,
    cursor: Annotated[str | None, Option(help="From the previous reply.")] = None,
    status: Annotated[str | None, Option(help="failed includes scorers' errors.")] = None,
    compare_to: Annotated[
        str | None, Option(metavar="RUN|latest", help="Only the rows that moved since this run.")
    ] = None,
    moved: Annotated[str | None, Option(help="NAME:worse, NAME:better, failed or all.")] = None,
    moved_kind: Annotated[str | None, Option(help="score or metric.")] = None,
) -> None:
    """List a run's rows, or those that moved."""
    run = selector.find_run()
    columns = dict(ROW_COLUMNS)
    if compare_to is not None:
        compare_to = runs.find_baseline(get_client(), compare_to, run["datasetId"], run)["id"]
        columns["baseline"] = lambda row: _format_pairs(runs.get_baseline_scores(row))
    page = runs.list_rows(
        get_client(),
        run,
        limit=limit,
        cursor=cursor,
        status=status,
        compareTo=compare_to,
        moved=moved,
        movedKind=moved_kind,
    )
    print_object(page, page["data"], columns)
    if page["cursor"]:
        print_message(f"There are more: add --cursor {page['cursor']}")


@command(app, "export")
def export_run(selector: RunSelector, target: ExportFlags) -> None:
    """Write a run's rows as CSV or JSON Lines."""
    target.write_export(RUN.build_route(selector.find_run()["id"], "export"))


@command(app, "status")
def show_job(selector: RunSelector) -> None:
    """Show a job, given its id or its run."""
    print_object(selector.find_job())


@command(app, "cancel")
def cancel_job(selector: RunSelector) -> None:
    """Stop a job, given its id or its run. Finished rows stay."""
    job = selector.find_job()
    confirm_action(f"Cancel the job {job['id']}?")
    print_object(runs.cancel_job(get_client(), job))


@command(app, "jobs")
def list_jobs(
    paging: PagingFlags,
    run_id: Annotated[str | None, Option(help="Default: every unfinished job.")] = None,
    dataset: Annotated[str | None, Option(help="Where to look for the run's name.")] = None,
) -> None:
    """List jobs."""
    columns = build_columns("id action status total completed failed createdAt")
    paging.print_page(
        JOB.route, columns, datasetRunId=run_id and RunSelector(run_id, dataset).find_run()["id"]
    )


@command(app, "delete")
def delete_run(selector: RunSelector) -> None:
    """Delete a run and its rows."""
    delete_object(
        RUN, runs.find_unique_run(get_client(), selector.reference, selector.dataset)["id"]
    )
