import json
from contextlib import ExitStack, asynccontextmanager

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.client.scenario import BIN, agent, build_environment, endpoint

__all__ = ["agent", "endpoint"]


@asynccontextmanager
async def connect_http(api, **options):
    headers = {"Authorization": f"Bearer {api.key}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(f"{api.url}/mcp", http_client=http), **options) as client,
    ):
        yield client


def connect_stdio(api, **options):
    command = StdioServerParameters(
        command=str(BIN / "evalhub"), args=["mcp"], env=build_environment(api)
    )
    return Client(command, **options)


class McpClient:
    """The SDK's client, callable from a plain test."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def __call__(self, tool, /, **arguments):
        return json.loads(self.call_tool(tool, arguments))

    def call_failing(self, tool, /, **arguments):
        return self.call_tool(tool, arguments, is_error=True)

    def call_tool(self, tool, arguments, is_error=False):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error == is_error, result.content
        return result.content[0].text

    def list_tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}


@pytest.fixture
def connect():
    with start_blocking_portal() as portal, ExitStack() as clients:

        def open_client(api, transport="http", **options):
            opening = {"http": connect_http, "stdio": connect_stdio}[transport](api, **options)
            client = clients.enter_context(portal.wrap_async_context_manager(opening))
            return McpClient(portal, client)

        yield open_client


@pytest.fixture(params=["http", "stdio"])
def mcp_client(request, connect, live):
    return connect(live, request.param)
