from concurrent.futures import ThreadPoolExecutor

import pytest

from evalhub.mcp.server import TOOLS
from tests.support.api import Api

LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def post_mcp(api, body=LIST_TOOLS, **headers):
    return api.request("POST", "/mcp", body, headers={"Accept": "application/json", **headers})


@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_the_callers_role_applies(connect, live_apis, transport):
    viewer = connect(live_apis["viewer"], transport, mode="legacy")
    assert viewer("manage_genai_webhooks", action="list")["data"] == []
    assert "Admin" in viewer.call_failing("manage_genai_webhooks", action="create", name="x")
    assert "Editor" in viewer.call_failing("manage_genai_experiments", action="run")


def test_callers_at_the_same_time_see_only_their_own_instance(connect, server, live):
    other = server.new_tenants(1)[0]["admin"]
    for api in (live, other):
        api.post("datasets", {"name": api.instance})
    callers = [(connect(api), api.instance) for api in (live, other)] * 10

    def sees_only_own_instance(caller):
        mcp_client, name = caller
        return [dataset["name"] for dataset in mcp_client("read_genai_datasets")["data"]] == [name]

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(sees_only_own_instance, callers))


@pytest.mark.parametrize("key", ["", "unknown", "caf\xe9"])
def test_http_needs_a_valid_key(server, key):
    response = post_mcp(Api(key, url=server.url))
    assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_http_answers_on_any_host(live):
    response = post_mcp(live, Host="evalhub.internal")
    assert [tool["name"] for tool in response.json()["result"]["tools"]] == list(TOOLS)


@pytest.mark.parametrize("body", [b"{", b"[" * 100_000, b"\xff", b"1"], ids=range(4))
def test_a_malformed_body_is_a_400(live, body):
    assert post_mcp(live, body).status_code == 400


def test_changes_are_recorded_as_made_through_mcp(connect, server, live, endpoint):
    connect(live)("manage_genai_webhooks", action="create", name="by-mcp", url=endpoint.url)
    code = (
        "from evalhub.accounts.models import Change; print(Change.objects.latest('id').interface)"
    )
    assert server.python(code).lower() == "mcp"
