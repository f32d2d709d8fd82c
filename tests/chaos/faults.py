"""The injected faults. Each fault undoes only what a service manager would."""

import sqlite3
import time
from collections import Counter
from contextlib import closing, suppress

import psutil

from evalhub.dispatch.models import LEASE_SECONDS
from evalhub.environment import LOCK_TIMEOUT_SECONDS, SQLITE_FILE
from tests.support.endpoint import Raw, Response
from tests.support.server import kill_tree

TIMEOUT_SECONDS = 2
OUTAGE_SECONDS = 10
RATE_LIMIT_SECONDS = 6
RATE_LIMIT = 10  # requests per second
# Only these two faults use these statuses, so no result may be a failure with either.
OUTAGE_STATUS, RATE_LIMIT_STATUS = 502, 429


class FaultInjectingEndpoint:
    """Responds with a value computed from the request, so that a misattributed result shows."""

    def __init__(self, respond, latency_seconds):
        self.respond, self.latency_seconds, self.fault = respond, latency_seconds, None
        self.injected_faults, self._requests_by_second = set(), Counter()

    def __call__(self, request):
        self.injected_faults.add(self.fault)
        if self.fault == "outage":
            return Response(OUTAGE_STATUS)
        if self.fault == "rate limit":
            self._requests_by_second[second := int(time.monotonic())] += 1
            if self._requests_by_second[second] > RATE_LIMIT:
                return Response(RATE_LIMIT_STATUS)
        time.sleep(self.latency_seconds)
        if self.fault == "error":
            return Response(503) if int(time.monotonic() * 10) % 2 else Raw([])
        if self.fault == "stall":
            time.sleep(TIMEOUT_SECONDS + 1)
        if self.fault == "slow":
            return Response(body=(time.sleep(0.3) or " " for _ in range(12)))
        return self.respond(request.json)


class Faults:
    def __init__(self, server, postgres, endpoints, random):
        self.server, self.postgres, self.endpoints, self.random = (
            server,
            postgres,
            endpoints,
            random,
        )

    def shuffle_faults(self):
        database = self.restart_postgres if self.postgres else self.hold_write_lock
        processes = [
            self.kill_worker,
            self.kill_cluster_process,
            self.kill_web_process,
            self.suspend_worker,
        ]
        kinds = [
            *processes,
            database,
            self.fail_requests,
            self.stall_responses,
            self.slow_down_responses,
            self.stop_endpoints,
            self.limit_request_rate,
        ]
        return self.random.sample(kinds, len(kinds))

    def kill_worker(self):
        kill_tree(self.server.workers.pop(self.random.randrange(len(self.server.workers))))
        self.server.start_worker()

    def kill_cluster_process(self):
        children = [
            child for worker in self.server.workers for child in _list_process_tree(worker)[1:]
        ]
        with suppress(psutil.NoSuchProcess):
            self.random.choice(children).kill()

    def kill_web_process(self):
        self.server.kill()
        self.server.start()

    def suspend_worker(self):
        process_tree = _list_process_tree(self.random.choice(self.server.workers))
        _apply_to_processes(process_tree, psutil.Process.suspend)
        time.sleep(LEASE_SECONDS + 5)
        _apply_to_processes(process_tree, psutil.Process.resume)

    def restart_postgres(self):
        self.postgres.crash_and_restart()

    def hold_write_lock(self):
        with closing(sqlite3.connect(self.server.data_dir / SQLITE_FILE, timeout=60)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            time.sleep(LOCK_TIMEOUT_SECONDS + 2)

    def fail_requests(self):
        self._inject_endpoint_fault("error")

    def stall_responses(self):
        self._inject_endpoint_fault("stall")

    def slow_down_responses(self):
        self._inject_endpoint_fault("slow")

    def stop_endpoints(self):
        self._inject_endpoint_fault("outage", OUTAGE_SECONDS)

    def limit_request_rate(self):
        self._inject_endpoint_fault("rate limit", RATE_LIMIT_SECONDS)

    def _inject_endpoint_fault(self, fault, seconds=TIMEOUT_SECONDS + 1):
        for endpoint in self.endpoints:
            endpoint.fault = fault
        time.sleep(seconds)
        for endpoint in self.endpoints:
            endpoint.fault = None


def _list_process_tree(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def _apply_to_processes(processes, action):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            action(process)
