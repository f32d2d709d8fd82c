"""The runner behind `experiments run --agent-url`. This package imports without Django."""

import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue

from evalhub.client import ApiError, Client, ClientError, Json
from evalhub.client.catalog import JOB
from evalhub.client.errors import is_transient
from evalhub.client.runs import MAX_OUTAGE_SECONDS, UNFINISHED_STATUSES
from experiments.local.agent import LocalAgent, build_result
from webhooks.endpoints.conversations import Conversation
from webhooks.endpoints.driver import AgentSettings

# Also how soon a cancel on the server stops the calls here.
HEARTBEAT_SECONDS = 1.0
PREFETCHED_CALLS = 50
MAX_BATCH_RESULTS = 200
MAX_BATCH_CHARACTERS = 500_000


class LocalRunner:
    """Its threads are daemons, so that an interrupted process does not wait for a slow agent."""

    def __init__(
        self, client: Client, settings: Json, headers: dict[str, str], concurrency: int
    ) -> None:
        self._agent = LocalAgent(AgentSettings(**settings), headers, concurrency)
        self._client, self._concurrency = client, concurrency
        self._calls: SimpleQueue[Json | None] = SimpleQueue()
        self._results: SimpleQueue[Json] = SimpleQueue()
        self._stopped = threading.Event()
        self._job_id, self._has_unreported_rows = "", False

    def describe_agent(self) -> Json:
        settings = self._agent.settings
        return {"url": self._agent.public_url, "requestTemplate": settings.request_template}

    def start(self, job: Json) -> None:
        self._job_id, self._has_unreported_rows = job["id"], True
        for target in [self._run_job, *[self._make_calls] * self._concurrency]:
            threading.Thread(target=target, daemon=True).start()

    def stop(self) -> bool:
        self._stopped.set()
        if not self._has_unreported_rows:
            return False
        return self._cancel_job("The command that called the agent was stopped.")

    def _make_calls(self) -> None:
        while (call := self._calls.get()) and not self._stopped.is_set():
            try:
                result = self._agent.call_agent(call)
            except Exception as error:  # its text may quote a header
                reason = f"The CLI failed on this row with {type(error).__name__}."
                result = build_result(call["id"], Conversation(), reason)
            self._results.put(result)

    def _run_job(self) -> None:
        try:
            self._exchange_rows()
        except Exception as error:
            # The main thread polls the job, and reports this reason when it ends.
            self._cancel_job(f"The CLI could not report its rows: {error}"[:2000])
        finally:
            self._stopped.set()
            for _ in range(self._concurrency):
                self._calls.put(None)

    def _exchange_rows(self) -> None:
        results: list[Json] = []
        last_row_id, unreported_count = None, 0
        while not self._stopped.is_set():
            unreported_count -= len(results)
            limit = self._concurrency + PREFETCHED_CALLS - unreported_count
            page = self._post_results({"results": results, "after": last_row_id, "limit": limit})
            if page["isFinished"]:
                self._has_unreported_rows = False
                return
            for call in page["calls"]:
                self._calls.put(call)
                last_row_id, unreported_count = call["id"], unreported_count + 1
            results = self._collect_results()

    def _collect_results(self) -> list[Json]:
        results: list[Json] = []
        size = 0
        with suppress(Empty):
            while len(results) < MAX_BATCH_RESULTS and size < MAX_BATCH_CHARACTERS:
                results.append(self._results.get(not results, HEARTBEAT_SECONDS))
                size += len(results[-1]["conversation"])
        return results

    def _post_results(self, body: Json) -> Json:
        """The request is idempotent, so it is repeated while the server restarts."""
        deadline = time.monotonic() + MAX_OUTAGE_SECONDS
        while True:
            try:
                page: Json = self._client.post(JOB.build_route(self._job_id, "local-calls"), body)
                return page
            except ClientError as error:
                if isinstance(error, ApiError) and error.status == 413:
                    _fail_largest_result(body["results"], error)
                elif not is_transient(error) or time.monotonic() > deadline:
                    raise
                time.sleep(HEARTBEAT_SECONDS)

    def _cancel_job(self, reason: str) -> bool:
        """Return false if the job had completed. The server ends a job that this cannot reach."""
        route = JOB.build_route(self._job_id)
        with suppress(ClientError):
            if (status := self._client.get(route)["status"]) not in UNFINISHED_STATUSES:
                return bool(status != "completed")
            self._client.put(route, {"status": "cancelled", "error": reason})
        return True


def _fail_largest_result(results: list[Json], error: ApiError) -> None:
    largest = max(results, key=lambda result: len(result["conversation"]))
    reason = f"The result is too large to report: {error}"
    if largest["error"] == reason:
        raise error
    largest |= build_result(largest["id"], Conversation(), reason)
