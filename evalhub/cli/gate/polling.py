"""Polls a job until it ends, and displays its progress."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from evalhub.cli.escaping import truncate_to_line
from evalhub.cli.output import MAX_CELL_LENGTH, print_message
from evalhub.client import Client, ClientError, Json
from evalhub.client.catalog import JOB, ResourceType, find_object
from evalhub.client.errors import is_transient
from evalhub.client.runs import MAX_OUTAGE_SECONDS, UNFINISHED_STATUSES

INITIAL_POLL_SECONDS = 0.05
MAX_POLL_SECONDS = 1.0
LOG_INTERVAL_SECONDS = 10


@dataclass(frozen=True)
class JobType:
    resource: ResourceType
    measure_progress: Callable[[Json], tuple[int, int, str]]  # completed, total, and in words
    describe_exit: Callable[[Json], str]  # what becomes of a job that is no longer awaited


def _measure_run(job: Json) -> tuple[int, int, str]:
    count = job["completed"] + job["failed"]
    return count, job["total"], f"{count} of {job['total']} rows, {job['failed']} failed"


def _describe_run_exit(job: Json) -> str:
    if job.get("awaitsClient"):
        return "No more calls are made to the local agent."
    return f"The run continues; `genai experiments cancel {job['id']}` stops it."


RUN_JOB = JobType(JOB, _measure_run, _describe_run_exit)


def wait_for_job(
    client: Client, job: Json, timeout_seconds: float | None, job_type: JobType = RUN_JOB
) -> Json:
    """Return the completed job. Any other final status raises ClientError."""
    last_response_time = time.monotonic()
    deadline = math.inf if timeout_seconds is None else last_response_time + timeout_seconds
    poll_interval = INITIAL_POLL_SECONDS
    try:
        with _open_progress_display() as report_progress:
            while job["status"] in UNFINISHED_STATUSES:
                completed, total, text = job_type.measure_progress(job)
                if reason := job.get("waitingFor"):
                    text += f" ({truncate_to_line(reason, MAX_CELL_LENGTH)})"
                report_progress(completed, total, text)
                if time.monotonic() > deadline:
                    message = f"--wait-timeout expired at {text}."
                    raise ClientError(f"{message} {job_type.describe_exit(job)}")
                time.sleep(poll_interval)
                poll_interval = min(poll_interval * 1.25, MAX_POLL_SECONDS)
                try:
                    job, last_response_time = (
                        find_object(client, job_type.resource, job["id"]),
                        time.monotonic(),
                    )
                except ClientError as error:
                    if (
                        not is_transient(error)
                        or time.monotonic() - last_response_time > MAX_OUTAGE_SECONDS
                    ):
                        raise
    except KeyboardInterrupt:
        print_message(job_type.describe_exit(job))
        raise
    if job["status"] != "completed":
        raise ClientError(f"The job ended as {job['status']}. {job.get('error') or ''}".strip())
    return job


@contextmanager
def _open_progress_display() -> Iterator[Callable[[int, int, str], None]]:
    if not sys.stderr.isatty():
        yield _create_progress_logger()
        return
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda completed, total, text: bar.update(
            task, total=total, completed=completed, description=text
        )


def _create_progress_logger() -> Callable[[int, int, str], None]:
    next_log_time = time.monotonic()

    def report_progress(completed: int, total: int, text: str) -> None:
        nonlocal next_log_time
        if time.monotonic() >= next_log_time:
            print_message(text)
            next_log_time = time.monotonic() + LOG_INTERVAL_SECONDS

    return report_progress
