"""An MCP server in this process. Connect inside the agent function, where faults can follow."""

from fastmcp import FastMCP
from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from shop import MODEL, URL, cases, orders

from emptyhanded.evals import Suite

server = FastMCP("shop", tools=[orders])
model = OpenAIChatModel(MODEL, provider=OpenAIProvider(base_url=URL))


async def answer(question):
    return await Agent(model, toolsets=[MCPToolset(server)]).run(question)


suite = Suite("shop", agent=answer, cases=cases, tools=[server])
