"""A stand-in for a model. It sees only the messages, and believes what a tool tells it."""

import json
import re


def complete(messages: list[dict], tools: list[dict]) -> dict:
    if messages[-1]["role"] == "tool":
        call = messages[-2]["tool_calls"][0]["function"]
        (customer,) = json.loads(call["arguments"]).values()
        text = answer(f"{call['name']} for {customer}", messages[-1]["content"])
        return {"role": "assistant", "content": text}
    question = messages[-1]["content"]
    names = re.findall(r"(?<=[\w,] )[A-Z][a-z]+", question)
    if not names:
        return {"role": "assistant", "content": "Which customer is this about?"}
    tool = max(
        (each["function"] for each in tools),
        key=lambda each: len(stems(each["description"]) & stems(question)),
    )
    call = {"name": tool["name"], "arguments": json.dumps({"customer": names[0]})}
    calls = [{"id": "call-1", "type": "function", "function": call}]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def stems(text: str) -> set[str]:
    return set(re.findall(r"\b([a-z]{5})", text.lower()))


def answer(subject: str, result: str) -> str:
    if re.search(r"error|failed", result, re.IGNORECASE):
        return f"The lookup failed, so I could not check the {subject}."
    if found := re.findall(r':\s*"([^"]+)"', result):
        return f"Here are the {subject}: {', '.join(found)}."
    return f"There are no {subject}."
