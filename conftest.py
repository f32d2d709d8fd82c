import os
import signal
import sys

import pytest

# The simulations multiply small matrices, where more threads only use more CPU.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

pytest_plugins = [
    f"tests.support.{name}" for name in ("fixtures", "browser", "experiments", "logins")
]

# A test gets a marker from the fixtures that it uses. `make test-fast` leaves out marked tests.
MARKERS_BY_FIXTURE = {"chromium": "browser", "server": "process", "start_server": "process"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        for fixture in MARKERS_BY_FIXTURE.keys() & item.fixturenames:
            item.add_marker(MARKERS_BY_FIXTURE[fixture])
        if "terraform-provider" in item.path.relative_to(item.config.rootpath).parts:
            item.add_marker("terraform")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything that tests need, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("EVALHUB_TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped: {report.longrepr[-1]}"
    return report


# A shell starts background jobs with Ctrl-C ignored, which the programs under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Tests start hundreds of processes, each of which would otherwise compile all that it imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
