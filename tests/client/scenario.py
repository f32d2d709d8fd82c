"""A dataset and an agent on the live server, for the CLI's and the MCP server's tests."""

import os
import sys
from pathlib import Path

import pytest

from tests.support.endpoint import Endpoint, Response
from tests.support.server import ROOT

BIN = Path(sys.executable).parent
EXACT_MATCH, SCORE = "evalhub-exact-match-v1", "exact-match"


def build_environment(api):
    """What a user's shell would hold. The path makes the installed scripts run this checkout."""
    return {
        "PATH": os.pathsep.join([str(BIN), os.defpath]),
        "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "terraform-provider")]),
        "OODLE_DEPLOYMENT": api.url,
        "OODLE_INSTANCE": api.instance,
        "OODLE_API_KEY": api.key,
    }


class ScriptedAgent:
    """Answers question n with n, except for the numbers in `wrong` and `broken`."""

    def __init__(self, api, endpoint):
        self.api, self.endpoint = api, endpoint
        self.wrong, self.broken = (), ()
        endpoint.respond = self.respond
        self.webhook = api.post("webhooks", {"name": "staging-agent", "url": endpoint.url})
        self.dataset = self.add_dataset("support", 12)

    def respond(self, request):
        number = request.json["n"]
        if number in self.broken:
            return Response(400, "out of order")
        return Response(200, "no idea" if number in self.wrong else f"answer {number}")

    def add_dataset(self, name, item_count):
        dataset = self.api.post("datasets", {"name": name})
        for number in range(item_count):
            item = {"input": {"n": number}, "expectedOutput": f"answer {number}"}
            self.api.post("dataset-items", {"datasetName": name, **item})
        return dataset


@pytest.fixture
def endpoint():
    with Endpoint() as running:
        yield running


@pytest.fixture
def agent(live, endpoint):
    return ScriptedAgent(live, endpoint)
