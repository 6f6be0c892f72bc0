"""LangChain and LangGraph."""

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from shop import MODEL, URL, cases, orders

from emptyhanded.evals import Suite

graph = create_agent(ChatOpenAI(model=MODEL, base_url=URL), [orders])
suite = Suite("shop", agent=lambda question: graph.invoke({"messages": question}), cases=cases)
