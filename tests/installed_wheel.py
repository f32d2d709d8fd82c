"""Checks an installed evalhub, given its executable: `python -m tests.installed_wheel PATH`."""

import os
import re
import sys
import tempfile

from tests.support.endpoint import Endpoint
from tests.support.server import Server
from tests.support.spans import build_span


def check_installation(executable, directory):
    os.chdir(directory)
    server = Server(directory, database_url="", PYTHONPATH="")
    server.command = [executable]
    with server, Endpoint(lambda request: 0.75) as scorer:
        server.api.webhook_rule(scorer.url)
        server.api.send_spans([build_span()])
        assert [score["value"] for score in server.api.wait_for_scores(1)] == [0.75]

        login = server.api.request("GET", "/admin/login/").text
        assets = re.findall(r'"(/static/[^"]+)"', login)
        assert any("evalhub" in path for path in assets), assets
        for path in assets:
            assert server.api.request("GET", path).status_code == 200, path
        assert "required_providers" in server.run("terraform", "install", "--dir", "mirror").stdout
    print("The installed wheel scored a span, served the admin and installed the provider.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check_installation(sys.argv[1], scratch)
