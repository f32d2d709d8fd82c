"""A django-q2 cluster with one dispatcher, as the supervisor starts it.

They share a socket. The dispatcher sends its pid as a heartbeat, and the supervisor sends a byte
to request a stop. If the socket closes, the supervisor has died, and the cluster kills itself.
"""

import gc
import logging
import multiprocessing
import os
import select
import signal
import socket
import struct
import threading
import time
import uuid
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django_q.cluster import Sentinel
from django_q.models import OrmQ
from django_q.tasks import async_task

from evalhub.dispatch.broker import ClusterBroker
from evalhub.dispatch.dispatcher import Dispatcher

log = logging.getLogger(__name__)

MESSAGE = struct.Struct("i")  # the dispatcher's pid, or one of:
CHILD_DIED = -1
DISPATCHER_ENDED = -2
HEARTBEAT_SECONDS = 1
_OWN_QUEUE_PREFIX = "cluster-"


def run_cluster(control_fd: int) -> None:
    control_socket = socket.socket(fileno=control_fd)
    cluster_id = uuid.uuid4()
    broker = ClusterBroker()
    broker.own_queue = f"{_OWN_QUEUE_PREFIX}{cluster_id.hex}"
    with transaction.atomic():
        stale_before = timezone.now() - timedelta(hours=1)
        OrmQ.objects.filter(key__startswith=_OWN_QUEUE_PREFIX, lock__lt=stale_before).delete()
        async_task(f"{__name__}.run_dispatcher", control_fd, cluster=broker.own_queue, timeout=-1)

    class ReportingSentinel(Sentinel):  # type: ignore[misc]
        def guard(self) -> None:
            # Only now, since forking a process that has other threads can deadlock the child.
            _watch_supervisor(control_socket)
            super().guard()

        def reincarnate(self, process: object) -> None:
            # A killed child can leave django-q2's queues locked, so the cluster is replaced.
            control_socket.send(MESSAGE.pack(CHILD_DIED))

    # Keeps the collector from writing to, and so copying, the pages that children share.
    gc.freeze()
    ReportingSentinel(multiprocessing.Event(), multiprocessing.Event(), cluster_id, broker)


def run_dispatcher(control_fd: int) -> None:
    """The django-q2 task."""
    control_socket = socket.socket(fileno=os.dup(control_fd))
    stop_request = select.poll()
    stop_request.register(control_socket, select.POLLIN)
    heartbeat_at = 0.0

    def should_continue() -> bool:
        nonlocal heartbeat_at
        if time.monotonic() - heartbeat_at > HEARTBEAT_SECONDS:
            heartbeat_at = time.monotonic()
            with suppress(OSError):
                control_socket.send(MESSAGE.pack(os.getpid()), socket.MSG_DONTWAIT)
        return not stop_request.poll(0)

    # A service manager signals every process at once; the supervisor then orders the stop.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    _watch_supervisor(control_socket)
    # Results and spans are freed by reference counting; frequent collections only cost time.
    gc.set_threshold(50_000)
    try:
        Dispatcher().run(should_continue)
    except Exception:
        log.exception("The dispatcher ended with an error")
    control_socket.send(MESSAGE.pack(DISPATCHER_ENDED))


def _watch_supervisor(control_socket: socket.socket) -> None:
    def kill_cluster_on_close() -> None:
        poller = select.poll()
        poller.register(control_socket, select.POLLHUP)
        poller.poll()
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=kill_cluster_on_close, daemon=True).start()
