"""What the server's processes cost."""

import threading
import time
from contextlib import contextmanager

import psutil


def list_processes(server):
    parent = psutil.Process(server.process.pid)
    return [parent, *parent.children(recursive=True)]


def time_restart(server):
    server.stop()
    started = time.perf_counter()
    server.start()
    return time.perf_counter() - started


def measure_memory_mb(processes):
    """Proportional set size, which counts shared pages once."""
    return sum(process.memory_full_info().pss for process in processes) / 2**20


def measure_idle_cpu_percent(server, seconds=20):
    processes = list_processes(server)

    def read_cpu_seconds():
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    before = read_cpu_seconds()
    time.sleep(seconds)
    return (read_cpu_seconds() - before) / seconds * 100


@contextmanager
def track_peak_memory(processes):
    """Yields a list whose one entry ends as the largest resident size of any of them, in MB."""
    peak, done = [0.0], threading.Event()

    def sample_memory():
        while not done.wait(0.1):
            peak[0] = max(peak[0], *(process.memory_info().rss / 2**20 for process in processes))

    watcher = threading.Thread(target=sample_memory)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()
