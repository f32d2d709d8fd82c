"""The MCP server: tools that call the REST API with the caller's key."""
