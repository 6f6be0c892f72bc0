from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("library")


@server.tool()
def summary(db, isbn: str) -> str:
    try:
        return db.fetch_summary(isbn)
    except OSError as error:
        raise ToolError(f"Error: {error}") from error
