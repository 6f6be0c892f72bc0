"""Pydantic AI."""

from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from shop import MODEL, URL, cases, orders

from emptyhanded.evals import Suite

agent = Agent(OpenAIChatModel(MODEL, provider=OpenAIProvider(base_url=URL)), tools=[orders])
suite = Suite("shop", agent=agent.run, cases=cases)
