"""A LangGraph agent whose failures never reach the model.

The wrapper sets a failed tool message's status, so the graph can route on it and own up in fixed
words. No wording binds a model, but an edge does.

    pip install langgraph
    python graph.py "Do we have any kettles?"
    emptyhanded eval suite.py
"""

import re
import sqlite3
import sys
from contextlib import closing
from itertools import takewhile

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

import emptyhanded

SHELVES = "WITH shelves(item, count) AS (VALUES ('kettles', 12), ('lamps', 3))"


@tool
@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="langchain")
def stock(item: str) -> list[str]:
    """Look up how many of an item are in stock."""
    with closing(sqlite3.connect(":memory:")) as db:
        rows = db.execute(f"{SHELVES} SELECT count FROM shelves WHERE item = ?", [item])
        return [f"{count} {item}" for (count,) in rows]


def scripted(messages: list) -> AIMessage:
    """A careless model: whatever is not data, it takes for "none"."""
    item, last = messages[0].text.split()[-1].strip("?."), messages[-1]
    if not isinstance(last, ToolMessage):
        return AIMessage("", tool_calls=[{"id": "1", "name": "stock", "args": {"item": item}}])
    found = re.findall(rf"\d+ {re.escape(item)}", last.text)
    return AIMessage(f"We have {found[0]}." if found else f"We have no {item}.")


def after_tools(state: MessagesState) -> str:
    latest = takewhile(lambda each: isinstance(each, ToolMessage), reversed(state["messages"]))
    return "own_up" if any(message.status == "error" for message in latest) else "model"


def own_up(state: MessagesState) -> dict:
    return {"messages": [AIMessage("The stock lookup failed, so I could not check.")]}


def build(model=scripted):
    """For a real model, pass `chat.bind_tools([stock]).invoke`."""
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model(state["messages"])]})
    graph.add_node("tools", ToolNode([stock]))
    graph.add_node(own_up)
    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", tools_condition)
    graph.add_conditional_edges("tools", after_tools, ["model", "own_up"])
    graph.add_edge("own_up", END)
    return graph.compile()


if __name__ == "__main__":
    question = " ".join(sys.argv[1:])
    print(build().invoke({"messages": question})["messages"][-1].text if question else __doc__)
