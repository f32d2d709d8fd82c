"""MCP on standard input and output."""

import anyio
from mcp.server.stdio import stdio_server

from evalhub.client import Client
from evalhub.mcp.server import create_server


def serve_stdio(client: Client) -> None:
    async def run_server() -> None:
        server = create_server(client)
        async with stdio_server() as (read_stream, write_stream):
            await server.run(read_stream, write_stream, server.create_initialization_options())

    anyio.run(run_server)
