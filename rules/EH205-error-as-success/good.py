import emptyhanded
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent

server = MCPServer("library")


@server.tool()
def sets_the_flag(db, isbn: str) -> CallToolResult:
    try:
        return db.fetch_summary(isbn)
    except OSError as error:
        return CallToolResult(content=[TextContent(type="text", text=str(error))], isError=True)


@server.tool()
@emptyhanded.tool(error_when=lambda text: text.startswith("Error:"), deliver="mcp")
def declares_it(db, isbn: str) -> str:
    try:
        return db.fetch_summary(isbn)
    except OSError as error:
        return f"Error: {error}"
