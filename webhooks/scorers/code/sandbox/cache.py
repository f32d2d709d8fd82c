"""The compiled sandbox: built on first use, once, however many threads and processes ask."""

import fcntl
import functools
import hashlib
import logging
import os
import platform
import shutil
import signal
import subprocess
import time
from importlib.metadata import version
from pathlib import Path

from webhooks.scorers.code.sandbox import children

GUEST_DIRECTORY = Path(__file__).with_name("guest")
MAX_BUILD_SECONDS = 600
# After a failed build, so that a queue of evaluations does not repeat it once for each.
REBUILD_DELAY_SECONDS = 60

logger = logging.getLogger(__name__)


def get_compiled_sandbox(directory: Path) -> Path:
    """The file appears whole or not at all. It is native code, so `directory` must be private."""
    target = directory / f"{_compute_fingerprint()}.cwasm"
    if not target.exists():
        directory.mkdir(mode=0o700, exist_ok=True)
        with (directory / "build.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not target.exists():
                _build_sandbox(target, lock.fileno())
    return target


@functools.cache
def _compute_fingerprint() -> str:
    digest = hashlib.sha256(
        f"{version('componentize-py')} {version('wasmtime')} {platform.machine()}".encode()
    )
    for path in sorted([*GUEST_DIRECTORY.glob("*.py"), *GUEST_DIRECTORY.glob("*.wit")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _build_sandbox(target: Path, lock: int) -> None:
    failure_marker = target.with_suffix(".failed")
    if (
        not failure_marker.exists()
        or time.time() - failure_marker.stat().st_mtime > REBUILD_DELAY_SECONDS
    ):
        logger.info("Building the sandbox for code evaluators. This happens once.")
        log = target.with_name("build.log")
        status = _run_builder(target, lock, log)
        if target.exists():
            for outdated in set(target.parent.glob("*.cwasm")) - {target}:
                outdated.unlink()
            return
        if status in (-signal.SIGKILL, -signal.SIGTERM):
            raise children.SandboxUnavailable("its build was interrupted")
        output = log.read_text(errors="replace")
        logger.error("The sandbox's build ended with status %s.\n%s", status, output)
        failure_marker.touch()
    raise children.SandboxUnavailable("its build failed, and the server's log says why")


def _run_builder(target: Path, lock: int, log: Path) -> int:
    work_directory = target.with_name("scratch")
    shutil.rmtree(work_directory, ignore_errors=True)  # left behind if a server was killed
    work_directory.mkdir()
    with (
        log.open("wb") as errors,
        children.start_process(
            "builder",
            work_directory,
            target,
            env={"TMPDIR": os.fspath(work_directory)},
            stdin=subprocess.PIPE,
            stderr=errors,
            pass_fds=[lock],  # the lock then lasts for as long as the builder does
        ) as builder,
    ):
        try:
            builder.wait(MAX_BUILD_SECONDS)
        except subprocess.TimeoutExpired:
            builder.kill()
    shutil.rmtree(work_directory, ignore_errors=True)
    return builder.returncode
