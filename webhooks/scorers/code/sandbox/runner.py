"""The child process that runs evaluators, one at a time, each in a fresh WebAssembly instance.

Nothing can interrupt a guest that sleeps in the host, so a call runs on a thread and a timeout
ends the whole process. It also ends when it is idle or its parent is gone.
"""

import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path

import msgspec
import wasmtime
from wasmtime.component import Component, Linker

from evalhub import jsontext
from webhooks.scorers.code.sandbox.guest.limits import (
    MAX_LOG_KB,
    MAX_MEMORY_MB,
    MAX_RESULT_MB,
    MAX_SECONDS,
)
from webhooks.scorers.code.sandbox.outcome import Outcome

# Above the 2 MB that wasmtime lets a guest use, which some platforms' default is not.
THREAD_STACK_BYTES = 8 * 2**20


class Call:
    """One evaluation, with its output and the last line that it reported."""

    def __init__(self) -> None:
        self.stdout = bytearray()
        self.line: int | None = None

    def run(self, linker: Linker, component: Component, request: str) -> Outcome:
        wasi = wasmtime.WasiConfig()  # grants no directory, address or environment variable
        wasi.stdout_custom = self._append_stdout
        wasi.stderr_custom = self._record_line
        with wasmtime.Store(linker.engine) as store:
            store.set_limits(memory_size=MAX_MEMORY_MB * 2**20)
            store.set_wasi(wasi)
            function = linker.instantiate(store, component).get_func(store, "run")
            assert function is not None
            try:
                return _parse_outcome(function(store, request))
            except wasmtime.WasmtimeError:
                return Outcome.from_error(
                    "RUNTIME_ERROR",
                    "the evaluator's interpreter crashed, usually for lack of memory or stack",
                )

    def get_logs(self) -> str:
        limit = MAX_LOG_KB * 1024
        note = f"\n[cut at {MAX_LOG_KB} KB]" if len(self.stdout) > limit else ""
        return self.stdout[:limit].decode(errors="replace") + note

    def _append_stdout(self, data: bytes) -> None:
        if len(self.stdout) <= MAX_LOG_KB * 1024:
            self.stdout += data

    def _record_line(self, data: bytes) -> None:
        if len(data) == 4 and data[0] == 0:  # anything else is a crashing interpreter's text
            self.line = int.from_bytes(data)


def _parse_outcome(response: str) -> Outcome:
    if len(response.encode()) > MAX_RESULT_MB * 2**20:
        return Outcome.from_error("INVALID_RESULT", f"the result is larger than {MAX_RESULT_MB} MB")
    try:
        return msgspec.convert(jsontext.loads(response), Outcome)
    except (jsontext.JsonError, msgspec.ValidationError) as error:
        return Outcome.from_error("INVALID_RESULT", f"the result cannot be stored: {error}")


def serve_requests(parent: Connection, compiled: str, idle_seconds: float) -> None:
    engine = wasmtime.Engine()
    try:
        component = Component.deserialize_file(engine, compiled)
    except wasmtime.WasmtimeError:
        Path(compiled).unlink(missing_ok=True)  # so that it is built again
        raise
    linker = Linker(engine)
    linker.add_wasip2()
    threading.stack_size(THREAD_STACK_BYTES)
    thread = ThreadPoolExecutor(1)
    parent.send_bytes(b"ready")
    timed_out = False
    while not timed_out and parent.poll(idle_seconds):
        call, request = Call(), parent.recv_bytes().decode()
        started = time.monotonic()
        try:
            outcome = thread.submit(call.run, linker, component, request).result(MAX_SECONDS)
        except TimeoutError:
            timed_out = True
            outcome = Outcome.from_error(
                "TIMEOUT", f"the evaluator ran for more than {MAX_SECONDS} s"
            )
        outcome.duration_ms = round((time.monotonic() - started) * 1000)
        outcome.logs = call.get_logs()
        if outcome.error:
            outcome.error.line = outcome.error.line or call.line
        parent.send_bytes(jsontext.dump_bytes(outcome))


if __name__ == "__main__":
    try:
        serve_requests(Connection(sys.stdin.fileno()), sys.argv[1], float(sys.argv[2]))
    except EOFError, ConnectionError:
        pass  # the parent is gone
    except Exception as error:
        print(f"The sandbox's runner stopped: {error!r}", file=sys.stderr, flush=True)
    os._exit(0)  # a normal exit would wait for a guest that is still running
