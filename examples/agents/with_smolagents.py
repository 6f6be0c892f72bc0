"""smolagents. An agent keeps its memory, so each case gets a new one. A CodeAgent works too."""

from shop import MODEL, URL, cases, orders
from smolagents import OpenAIServerModel, ToolCallingAgent, tool

from emptyhanded.evals import Suite

tools, model = [tool(orders)], OpenAIServerModel(MODEL, api_base=URL)
suite = Suite(
    "shop", agent=lambda question: ToolCallingAgent(tools, model).run(question), cases=cases
)
