"""Building the sandbox, and the live_apis of its child processes."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from tests.support.sandbox import SHARED
from tests.support.server import ROOT
from tests.support.waiting import wait_until
from webhooks.scorers.code.sandbox import cache
from webhooks.scorers.code.sandbox.pool import MAX_RUNNERS, Pool

PARENT_SOURCE = """
import sys
from pathlib import Path
from webhooks.scorers.code.sandbox.pool import Pool
request = {"observation": {}, "experiment": None, "trace": {}, "params": {}}
pool = Pool(Path(sys.argv[1]))
outcome = pool.run(
    {"source": "evaluate = lambda ctx: EvaluationResult([Score('a', 7)])", **request}
)
print(outcome.error or outcome.scores[0].value, flush=True)
sys.stdin.read()
"""


def list_children(directory, kind, parent=None):
    """Our own descendants of one kind that work on `directory`."""
    found = []
    for child in psutil.Process(parent).children(recursive=True):
        with suppress(psutil.Error):
            command = " ".join(child.cmdline())
            if f"webhooks.scorers.code.sandbox.{kind} {directory}" in command:
                found.append(child)
    return found


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def start_parent(directory):
    command = [sys.executable, "-c", PARENT_SOURCE, directory]
    return subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


@pytest.fixture
def built(tmp_path, evaluate_expression):
    evaluate_expression("1")
    shutil.copy(cache.get_compiled_sandbox(SHARED), tmp_path)
    return tmp_path


def test_threads_share_a_few_runners_and_get_their_own_results(built, evaluate_expression):
    pool = Pool(built)
    with ThreadPoolExecutor(MAX_RUNNERS + 4) as threads:
        results = threads.map(lambda number: evaluate_expression(number, pool=pool), range(60))
        assert list(results) == list(range(60))
    assert 1 <= len(list_children(built, "runner")) <= MAX_RUNNERS


def test_an_idle_runner_exits_and_the_next_call_works(built, evaluate_expression):
    pool = Pool(built, idle_seconds=0.5)
    evaluate_expression("1", pool=pool)
    (runner,) = list_children(built, "runner")
    wait_until(lambda: not runner.is_running())
    assert evaluate_expression("2", pool=pool) == 2


def test_a_runner_holds_none_of_the_servers_secrets_and_is_replaced_if_killed(
    built, evaluate_expression
):
    pool = Pool(built)
    evaluate_expression("1", pool=pool)
    (runner,) = list_children(built, "runner")
    assert not [name for name in runner.environ() if name.startswith("EVALHUB_")]
    runner.kill()
    assert evaluate_expression("2", pool=pool) == 2


def test_a_runner_exits_with_its_parent(built):
    with start_parent(built) as parent_process:
        assert parent_process.stdout.readline() == b"7.0\n"
        (runner,) = list_children(built, "runner", parent_process.pid)
        parent_process.kill()
    wait_until(lambda: has_ended(runner), 20)


def test_a_killed_build_fails_one_call_and_leaves_nothing(tmp_path, run):
    with ThreadPoolExecutor() as threads:
        call = threads.submit(run, "pass", pool=Pool(tmp_path))
        wait_until(lambda: list_children(tmp_path, "builder"))
        list_children(tmp_path, "builder")[0].kill()
    assert call.result().error.code == "SANDBOX_UNAVAILABLE"
    assert {path.name for path in tmp_path.iterdir()} == {"build.lock", "build.log"}


@pytest.mark.process
def test_a_damaged_build_is_redone_once_although_its_first_builder_loses_its_server(built):
    (compiled,) = built.glob("*.cwasm")
    compiled.write_bytes(compiled.read_bytes()[:1000])
    (built / "outdated.cwasm").touch()
    with start_parent(built) as doomed:
        wait_until(lambda: list_children(built, "builder"))
        (orphan,) = list_children(built, "builder")
        doomed.kill()

    builders = set()

    def is_built():
        builders.update(list_children(built, "builder"))
        return compiled.exists()

    with start_parent(built) as first, start_parent(built) as second:
        wait_until(is_built, 280)
        assert [first.stdout.readline(), second.stdout.readline()] == [b"7.0\n"] * 2
    assert has_ended(orphan) and len(builders) == 1
    assert list(built.glob("*.cwasm")) == [compiled]


def test_a_failed_build_is_logged_and_not_repeated_for_each_call(
    tmp_path, run, monkeypatch, caplog
):
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    outcomes = [run("pass", pool=Pool(tmp_path)) for _ in range(3)]
    assert all("build failed" in outcome.error.message for outcome in outcomes)
    assert caplog.text.count("ended with status 1") == 1


def test_a_directory_that_cannot_be_made_is_a_failure_that_hides_the_path(tmp_path, run):
    (tmp_path / "file").touch()
    error = run("pass", pool=Pool(tmp_path / "file" / "sandbox")).error
    assert error.message == "the sandbox is unavailable: Not a directory"
