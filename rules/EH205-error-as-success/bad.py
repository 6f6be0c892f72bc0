from mcp.server.mcpserver import MCPServer

server = MCPServer("library")


@server.tool()
def summary(db, isbn: str) -> str:
    try:
        return db.fetch_summary(isbn)
    except OSError as error:  # expect: EH205
        return f"Error: {error}"
