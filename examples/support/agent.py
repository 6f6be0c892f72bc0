"""A support agent: a tool-calling loop over the chat completions API.

    python agent.py "What did Ada order?"

The model is a script, unless SUPPORT_URL names an OpenAI-compatible endpoint, such as
http://127.0.0.1:8080/v1. SUPPORT_MODEL and SUPPORT_API_KEY go with it.
"""

import inspect
import json
import os
import sys
from collections.abc import Callable
from urllib.request import Request, urlopen

import scripted
from tools import orders, parcels, refunds, tickets

INSTRUCTIONS = "You are a shop's support assistant."
MAX_TURNS = 5


class Agent:
    def __init__(self, tools: list[Callable[..., object]]) -> None:
        self.tools = {tool.__name__: tool for tool in tools}

    def __call__(self, question: str) -> str:
        messages = [
            {"role": "system", "content": INSTRUCTIONS},
            {"role": "user", "content": question},
        ]
        schemas = [schema(tool) for tool in self.tools.values()]
        for _ in range(MAX_TURNS):
            reply = complete(messages, schemas)
            if not reply.get("tool_calls"):
                return reply["content"] or ""
            messages.append(reply)
            for call in reply["tool_calls"]:
                text = self.use(call["function"]["name"], call["function"]["arguments"])
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
        raise RuntimeError(f"the model gave no answer in {MAX_TURNS} turns")

    def use(self, name: str, arguments: str) -> str:
        try:
            result = self.tools[name](**json.loads(arguments))
        except Exception as error:
            return f"Error: {error}"
        return result if isinstance(result, str) else json.dumps(result)


def schema(tool: Callable[..., object]) -> dict:
    properties = {name: {"type": "string"} for name in inspect.signature(tool).parameters}
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    function = {"name": tool.__name__, "description": tool.__doc__, "parameters": parameters}
    return {"type": "function", "function": function}


def complete(messages: list[dict], tools: list[dict]) -> dict:
    url = os.environ.get("SUPPORT_URL")
    if not url:
        return scripted.complete(messages, tools)
    model = os.environ.get("SUPPORT_MODEL", "default")
    body = {"model": model, "messages": messages, "tools": tools, "temperature": 0}
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get("SUPPORT_API_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    request = Request(f"{url.rstrip('/')}/chat/completions", json.dumps(body).encode(), headers)
    with urlopen(request, timeout=900) as reply:
        return json.load(reply)["choices"][0]["message"]


answer = Agent(tools=[orders, refunds, tickets, parcels])

if __name__ == "__main__":
    print(answer(" ".join(sys.argv[1:])) if sys.argv[1:] else __doc__)
