"""LlamaIndex."""

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.llms.openai_like import OpenAILike
from shop import MODEL, URL, cases, orders

from emptyhanded.evals import Suite

llm = OpenAILike(model=MODEL, api_base=URL, is_chat_model=True, is_function_calling_model=True)


async def answer(question):
    return await FunctionAgent(tools=[orders], llm=llm, streaming=False).run(question)


suite = Suite("shop", agent=answer, cases=cases)
