import re
import subprocess
from itertools import takewhile

import pytest

from tests.support.api import Api
from tests.support.server import Server, find_free_port


@pytest.mark.process
def test_the_demo_reports_what_its_server_holds_and_leaves_nothing_behind(tmp_path):
    port = find_free_port()
    env = {**Server(tmp_path / "own", database_url="").env, "TMPDIR": str(tmp_path)}
    command = [*Server.command, "demo", "--port", str(port)]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as demo:
        try:
            report = "".join(takewhile(lambda line: "Ctrl-C" not in line, demo.stdout))
            api = Api(re.search(r"OODLE_API_KEY=(\S+)", report)[1], url=f"http://127.0.0.1:{port}")

            assert "57 conversations scored" in report
            assert api.count("execution-logs", status="failed") == 3
            assert re.search(r"contains .* improved", report), report
            assert [run["traces"]["complete"] for run in api.get("experiments")["data"]] == [40, 40]
        finally:
            demo.terminate()

    assert demo.returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["own"]
    assert [path.name for path in (tmp_path / "own" / "data").iterdir()] == ["sandbox"]
