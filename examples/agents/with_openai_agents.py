"""OpenAI Agents."""

from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool
from openai import AsyncOpenAI
from shop import MODEL, URL, cases, orders

from emptyhanded.evals import Suite

model = OpenAIChatCompletionsModel(MODEL, AsyncOpenAI(base_url=URL))
agent = Agent("shop", model=model, tools=[function_tool(orders)])
suite = Suite("shop", agent=lambda question: Runner.run(agent, question), cases=cases)
