"""`--wait` and the gate's flags, and what they do."""

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Exit, Option

from evalhub.cli.gate.formats import print_report, render_junit, render_markdown
from evalhub.cli.gate.polling import wait_for_job
from evalhub.cli.gate.report import Report
from evalhub.cli.inputs import parse_duration
from evalhub.cli.output import (
    EXIT_ERROR,
    EXIT_FAILED,
    get_output_format,
    print_message,
    print_object,
)
from evalhub.cli.session import OutputFormat, get_client
from evalhub.client import ClientError, Json, runs
from evalhub.client.catalog import UnknownNameError, omit_none

MAX_FAILURES_SHOWN = 5

_EXIT_STATUS = {"passed": 0, "failed": EXIT_FAILED, "undecided": EXIT_ERROR}


@dataclass(frozen=True)
class JobRequest:
    """A job about to start: its dataset, its run if that exists already, and how to start it."""

    dataset_id: str
    run: Json | None
    start: Callable[[], Json]


@dataclass
class Gate:
    wait: Annotated[
        bool, Option("--wait", help="Wait, and fail if rows failed. The flags below imply it.")
    ] = False
    wait_timeout: Annotated[str | None, Option(help="Stop waiting after, say, 30m.")] = None
    min_score: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="Fail if the score's average is lower. Repeatable."),
    ] = None
    max_score: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="Fail if the score's average is higher. Repeatable."),
    ] = None
    baseline: Annotated[
        str | None, Option(metavar="RUN|latest", help="Compare with this run of the dataset.")
    ] = None
    fail_on_regression: Annotated[
        bool, Option("--fail-on-regression", help="Fail if a score is worse beyond chance.")
    ] = False
    max_worse: Annotated[
        list[str] | None,
        Option(metavar="NAME=N", help="Fail if more than N items got worse. Repeatable."),
    ] = None
    max_failures: Annotated[
        int | None, Option(min=0, help="Rows that may have an error. Default: 0.")
    ] = None
    min_coverage: Annotated[
        float | None, Option(help="The share of the run that a score must cover. Default: 0.8.")
    ] = None
    junit: Annotated[Path | None, Option(help="Write a JUnit XML report.")] = None
    markdown: Annotated[Path | None, Option(help="Write a Markdown report.")] = None

    def run_job(self, prepare_request: Callable[[], JobRequest]) -> None:
        """Start a job and show it; or, if any flag is set, wait and exit with the gate's status."""
        if all(value is None or value is False for value in astuple(self)):
            print_object(prepare_request().start())
            return
        # Written first, so that a bad path fails before the run starts and no stale report remains.
        self._write_reports(_build_unfinished_report("The command ended before the run did."))
        self._parse_flags()
        try:
            report = self._run_and_evaluate(prepare_request())
        except ClientError as error:
            self._write_reports(_build_unfinished_report(str(error)))
            raise
        self._write_reports(report)
        if get_output_format() is OutputFormat.TABLE:
            print_report(report, sys.stdout)
        else:
            print_report(report, sys.stderr)
            document = report.to_json()
            print_object(document, document["run"]["scores"])
        raise Exit(_EXIT_STATUS[str(report.outcome)])

    def _parse_flags(self) -> None:
        self._criteria = omit_none(
            minScore=[_parse_average_limit(text, "--min-score") for text in self.min_score or ()],
            maxScore=[_parse_average_limit(text, "--max-score") for text in self.max_score or ()],
            maxWorse=[_parse_item_limit(text) for text in self.max_worse or ()],
            failOnRegression=self.fail_on_regression,
            maxFailures=self.max_failures,
            minCoverage=self.min_coverage,
        )
        if not 0 <= (self.min_coverage or 0) <= 1:
            raise BadParameter("give a number from 0 to 1.", param_hint="--min-coverage")
        self._timeout_seconds = (
            parse_duration(self.wait_timeout).total_seconds() if self.wait_timeout else None
        )
        # An unset variable in a CI script must not turn the comparison off.
        if self.baseline == "" or (
            (self.fail_on_regression or self.max_worse) and not self.baseline
        ):
            raise BadParameter("name a run, or latest.", param_hint="--baseline")

    def _run_and_evaluate(self, request: JobRequest) -> Report:
        baseline = self._find_baseline(request)
        client, criteria = (
            get_client(),
            self._criteria | omit_none(baseline=baseline and baseline["id"]),
        )
        job = request.start()  # a run whose rows came through the API has no job
        run_id = job["datasetRunId"] if job else (request.run or {})["id"]
        if job:
            print_message(f"Waiting for {job['adminUrl']}")
            if job["status"] in runs.UNFINISHED_STATUSES:
                # Records the gate as undecided, so that if this process is killed, the unchecked
                # run does not become the next baseline.
                runs.evaluate_gate(client, run_id, criteria)
            wait_for_job(client, job, self._timeout_seconds)
        gate = runs.evaluate_gate(client, run_id, criteria)
        if not gate["recorded"]:
            print_message("The outcome was not recorded on the run: that needs an Editor's key.")
        run = runs.find_run(client, run_id)
        failures = runs.list_rows(client, run, status="failed", limit=MAX_FAILURES_SHOWN)["data"]
        return Report(run, gate["comparison"], failures, gate["outcome"], gate["checks"])

    def _find_baseline(self, request: JobRequest) -> Json | None:
        if self.baseline is None:
            return None
        try:
            baseline = runs.find_baseline(
                get_client(), self.baseline, request.dataset_id, request.run
            )
        except UnknownNameError as error:
            if self.baseline != runs.LATEST:
                raise
            print_message(str(error))
            return None  # run anyway, or the dataset would never get its first baseline
        if not runs.is_finished(baseline):
            raise ClientError(f"The baseline, run {baseline['name']!r}, did not finish.")
        return baseline

    def _write_reports(self, report: Report) -> None:
        if self.junit:
            _write_file(self.junit, render_junit(report))
        if self.markdown:
            _write_file(self.markdown, render_markdown(report).encode())


def _parse_average_limit(text: str, flag: str) -> Json:
    name, _, number = text.rpartition("=")
    with suppress(ValueError):
        if name and math.isfinite(limit := float(number)):
            return {"name": name, "limit": limit}
    raise BadParameter(f"{text!r} is not like accuracy=0.8.", param_hint=flag)


def _parse_item_limit(text: str) -> Json:
    name, _, number = text.rpartition("=")
    if name and number.isdecimal():
        return {"name": name, "limit": int(number)}
    raise BadParameter(f"{text!r} is not like accuracy=2.", param_hint="--max-worse")


def _build_unfinished_report(reason: str) -> Report:
    check = {"name": "run", "outcome": "undecided", "detail": reason}
    return Report(outcome=check["outcome"], checks=[check])


def _write_file(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
