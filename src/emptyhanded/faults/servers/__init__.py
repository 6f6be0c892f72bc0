"""Start an MCP server by its launch command, and fail its I/O from outside."""
