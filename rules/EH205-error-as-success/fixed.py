import emptyhanded
from mcp.server.mcpserver import MCPServer

server = MCPServer("library")


@server.tool()
@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="mcp")
def summary(db, isbn: str) -> str:
    return db.fetch_summary(isbn)
