import subprocess
import sys

from tests.support.endpoint import Endpoint

SCRIPT = """
import sys, urllib.request

sys.modules["django"] = None
from evalhub.outbound.response import EndpointResponse
from webhooks.endpoints.conversations import Conversation
from webhooks.endpoints.driver import AgentDriver, AgentSettings

def send(request):
    response = urllib.request.urlopen(urllib.request.Request(*request[:3]))
    return EndpointResponse(response.status, response.headers, response.read(), 1)

settings = AgentSettings(url=sys.argv[1], protocol="agentcore")
driver = AgentDriver(settings, lambda: f"00-{'1' * 32}-{'2' * 16}-01")
print(driver.run(Conversation(), {"input": {"turns": ["a", "b"]}, "run": {"id": "r"}}, send))
"""


def test_the_driver_runs_with_django_blocked():
    with Endpoint(lambda request: {"result": request.json["prompt"].upper()}) as endpoint:
        output = subprocess.check_output([sys.executable, "-c", SCRIPT, endpoint.url], text=True)
    assert (output, len(endpoint.requests)) == ("B\n", 2)
