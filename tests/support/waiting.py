import time


def wait_until(check, timeout=60, pause=0.05):
    """The first true result of `check`. The timeout only keeps a broken test from hanging."""
    deadline = time.monotonic() + timeout
    while not (result := check()):
        assert time.monotonic() < deadline, f"Still not true after {timeout} s: {check}"
        time.sleep(pause)
    return result
