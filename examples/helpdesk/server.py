"""An MCP server whose tool looks blameless. The bug is beneath it, in tickets.py."""

from mcp.server.mcpserver import MCPServer
from tickets import TicketClient

server = MCPServer("helpdesk")
client = TicketClient()


@server.tool()
def open_tickets(customer: str) -> list[dict[str, str]]:
    """List a customer's open support tickets."""
    return [ticket for ticket in client.search(customer) if ticket["state"] == "open"]


if __name__ == "__main__":
    server.run()
