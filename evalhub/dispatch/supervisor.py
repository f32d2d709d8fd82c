"""Keeps one healthy django-q2 cluster running, replacing it when a process dies or hangs."""

import logging
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

from django.db import Error, connection

from evalhub.dispatch import workers
from evalhub.dispatch.cluster import CHILD_DIED, DISPATCHER_ENDED, MESSAGE
from evalhub.dispatch.dispatcher import GRACE_SECONDS

log = logging.getLogger(__name__)

POLL_SECONDS = 0.2
# Longer than any wait for the database, and than a start on a busy machine.
HEARTBEAT_TIMEOUT_SECONDS = 45
MIN_UPTIME_SECONDS = 2


class StopFlag:
    """Has no lock, unlike threading.Event, which deadlocks when signal handlers nest."""

    is_set = False

    def set(self, *_: object) -> None:
        self.is_set = True


class Cluster:
    def __init__(self) -> None:
        self._control_socket, child_socket = socket.socketpair()
        with child_socket:
            option = f"--control-fd={child_socket.fileno()}"
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "evalhub", "worker", option],
                pass_fds=[child_socket.fileno()],
                stdin=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._control_socket.setblocking(False)
        self._started_at = self._heartbeat_at = time.monotonic()
        self._dispatcher_pid = 0
        self._failure = ""
        self._dispatcher_ended = False
        self._kill_at = float("inf")

    def get_uptime(self) -> float:
        return time.monotonic() - self._started_at

    def detect_failure(self) -> str:
        """Why the cluster must be replaced, if it must."""
        with suppress(BlockingIOError, ConnectionError):
            for (message,) in MESSAGE.iter_unpack(self._control_socket.recv(1024 * MESSAGE.size)):
                if message == CHILD_DIED:
                    self._failure = "one of its processes died"
                elif message == DISPATCHER_ENDED:
                    self._failure, self._dispatcher_ended = "its dispatcher ended", True
                else:
                    self._dispatcher_pid, self._heartbeat_at = message, time.monotonic()
        if self._process.poll() is not None:
            return "its main process died"
        if time.monotonic() - self._heartbeat_at > HEARTBEAT_TIMEOUT_SECONDS:
            return "its dispatcher stopped sending heartbeats"
        return self._failure

    def request_stop(self) -> None:
        self._kill_at = time.monotonic() + GRACE_SECONDS + 3
        with suppress(OSError):
            self._control_socket.send(b".")

    def has_stopped(self) -> bool:
        self.detect_failure()
        deadline = min(self._kill_at, self._heartbeat_at + HEARTBEAT_TIMEOUT_SECONDS)
        timed_out = time.monotonic() > deadline
        return self._dispatcher_ended or timed_out or not self._is_dispatcher_running()

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._control_socket.close()
        if self._dispatcher_pid and not self._dispatcher_ended:
            with suppress(Error):  # the lease then runs out by itself
                workers.expire_worker(socket.gethostname(), self._dispatcher_pid)
            connection.close()

    def _is_dispatcher_running(self) -> bool:
        pid = self._dispatcher_pid
        try:
            return bool(pid) and os.getpgid(pid) == self._process.pid
        except ProcessLookupError:
            return False


def supervise_cluster(stop: StopFlag) -> None:
    """Run until `stop` is set and the calls in flight have finished."""
    current: Cluster | None = Cluster()
    stopping: list[Cluster] = []
    while current or stopping:
        time.sleep(POLL_SECONDS)
        if current and stop.is_set:
            current.request_stop()
            stopping.append(current)
            current = None
        elif (
            current
            and (cause := current.detect_failure())
            and current.get_uptime() > MIN_UPTIME_SECONDS
        ):
            log.warning("Replacing the worker cluster", extra={"cause": cause})
            current.request_stop()
            stopping.append(current)
            current = Cluster()
        for cluster in [cluster for cluster in stopping if cluster.has_stopped()]:
            cluster.kill()
            stopping.remove(cluster)
