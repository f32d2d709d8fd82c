"""A few runner processes, started on demand and shared by this process's threads."""

import contextlib
import functools
import logging
import multiprocessing
import threading
from collections import deque
from collections.abc import Mapping
from pathlib import Path

import msgspec

from evalhub import jsontext
from webhooks.scorers.code.sandbox import children
from webhooks.scorers.code.sandbox.cache import get_compiled_sandbox
from webhooks.scorers.code.sandbox.children import SandboxUnavailable
from webhooks.scorers.code.sandbox.guest.limits import MAX_REQUEST_MB, MAX_SECONDS
from webhooks.scorers.code.sandbox.outcome import Outcome

MAX_RUNNERS = 12
IDLE_TIMEOUT_SECONDS = 30
MAX_START_SECONDS = 60
GRACE_SECONDS = 5  # for a runner to report a timeout itself, with the line and the logs

logger = logging.getLogger(__name__)


class RunnerExited(SandboxUnavailable):
    pass


class Runner:
    def __init__(self, compiled: Path, idle_seconds: float) -> None:
        self._connection, child_connection = multiprocessing.Pipe()
        with child_connection:
            self._process = children.start_process(
                "runner", compiled, idle_seconds, stdin=child_connection.fileno()
            )
        # Without this, a runner that exits when idle would be a zombie until the next call.
        threading.Thread(target=self._process.wait, name="sandbox-reaper", daemon=True).start()
        self._send_and_receive(None, MAX_START_SECONDS)

    def run(self, request: bytes) -> Outcome:
        response = self._send_and_receive(request, MAX_SECONDS + GRACE_SECONDS)
        return msgspec.json.decode(response, type=Outcome)

    def stop(self) -> None:
        self._process.kill()
        self._connection.close()

    def _send_and_receive(self, message: bytes | None, timeout_seconds: float) -> bytes:
        try:
            if message is not None:
                self._connection.send_bytes(message)
            if self._connection.poll(timeout_seconds):
                return self._connection.recv_bytes()
        except EOFError, OSError:
            self.stop()
            raise RunnerExited("its process ended") from None
        self.stop()
        raise SandboxUnavailable("its process stopped answering")


class Pool:
    def __init__(self, directory: Path, idle_seconds: float = IDLE_TIMEOUT_SECONDS) -> None:
        self._directory = directory
        self._idle_seconds = idle_seconds
        self._slots = threading.Semaphore(MAX_RUNNERS)
        self._idle_runners: deque[Runner] = (
            deque()
        )  # used as a stack, so that spare runners time out

    def run(self, request: Mapping[str, object]) -> Outcome:
        """Run one evaluator. The first call waits for the sandbox to be built."""
        encoded = jsontext.dump_bytes(request)
        if len(encoded) > MAX_REQUEST_MB * 2**20:
            message = f"the data to score is larger than {MAX_REQUEST_MB} MB"
            return Outcome.from_error("INPUT_TOO_LARGE", message)
        try:
            with self._slots:
                while runner := self._pop_idle_runner():
                    # It may have exited since. An evaluator has no effects, so it can run again.
                    with contextlib.suppress(RunnerExited):
                        return self._run_request(runner, encoded)
                return self._run_request(self._start_runner(), encoded)
        except (SandboxUnavailable, OSError) as error:
            logger.error("The sandbox in %s is unavailable: %s", self._directory, error)
            cause = error.strerror if isinstance(error, OSError) else error
            return Outcome.from_error("SANDBOX_UNAVAILABLE", f"the sandbox is unavailable: {cause}")

    def _pop_idle_runner(self) -> Runner | None:
        try:
            return self._idle_runners.pop()
        except IndexError:
            return None

    def _run_request(self, runner: Runner, request: bytes) -> Outcome:
        outcome = runner.run(request)
        if outcome.error and outcome.error.code == "TIMEOUT":
            runner.stop()
        else:
            self._idle_runners.append(runner)
        return outcome

    def _start_runner(self) -> Runner:
        compiled = get_compiled_sandbox(self._directory)
        try:
            return Runner(compiled, self._idle_seconds)
        except RunnerExited:
            # A runner deletes a build that it cannot load, such as one made on another CPU.
            return Runner(get_compiled_sandbox(self._directory), self._idle_seconds)


@functools.cache
def get_pool(data_dir: Path) -> Pool:
    return Pool(data_dir.resolve() / "sandbox")
