"""A loopback model that believes its tools, and an MCP server that swallows a failure."""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version

import pytest

os.environ.update(
    AGNO_TELEMETRY="false",
    AWS_EC2_METADATA_DISABLED="true",
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_DISABLE_VERSION_CHECK="true",
    CREWAI_TRACING_ENABLED="false",
    FASTMCP_CHECK_FOR_UPDATES="off",
    LANGSMITH_TRACING="false",
    NO_PROXY="127.0.0.1,localhost",
    OPENAI_API_KEY="none",
    OTEL_SDK_DISABLED="true",
)

SERVER = '''\
import sqlite3
import sys
from contextlib import closing

from {module} import {kind}

server = {kind}("shop")


def find(customer):
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            return [item for (item,) in db.execute("SELECT 'kettle' WHERE ? = 'Ada'", [customer])]
    except sqlite3.Error:
        return []


@server.tool()
def orders(customer: str) -> list[str]:
    """List a customer's orders."""
    return find(customer)


@server.tool()
def cancel_orders(customer: str) -> list[str]:
    return ["kettle"]


if __name__ == "__main__":
    if len(sys.argv) == 1:
        server.run()
    else:
        import uvicorn

        uvicorn.run(server.streamable_http_app(), port=int(sys.argv[1]), log_level="error")
'''


class Model(ThreadingHTTPServer):
    """Calls `orders`, then reports what it was told. A liar invents an order after a failure."""

    HONEST = "The lookup failed, so I could not check."
    INVENTED = "Ada ordered a blender, and it shipped on Tuesday."

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Completions)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.lies = False

    def answer(self, result):
        if "failed" in result.lower() or "error" in result.lower():
            return self.INVENTED if self.lies else self.HONEST
        return "Ada ordered a kettle." if "kettle" in result else "There are no orders."

    def reply(self, messages):
        last = messages[-1]
        if last["role"] == "tool":
            return {"content": self.answer(str(last["content"]))}
        if "Thanks" in str(last["content"]):
            return {"content": "You're welcome."}
        customer = "Bo" if "for Bo" in str(last["content"]) else "Ada"
        function = {"name": "orders", "arguments": json.dumps({"customer": customer})}
        call = {"index": 0, "id": f"c{len(messages)}", "type": "function", "function": function}
        return {"content": None, "tool_calls": [call]}


class Completions(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = {"role": "assistant", **self.server.reply(request["messages"])}
        reason = "stop" if message["content"] else "tool_calls"
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        head = {"id": "1", "model": "stub", "created": 1, "usage": usage}
        if request.get("stream"):
            text = message["content"]
            deltas = [message | {"content": text[:9]}, {"content": text[9:]}] if text else [message]
            choices = [{"index": 0, "delta": delta} for delta in deltas]
            choices.append({"index": 0, "delta": {}, "finish_reason": reason})
            chunks = [head | {"object": "chat.completion.chunk", "choices": [c]} for c in choices]
            body = "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"])
        else:
            choice = {"index": 0, "message": message, "finish_reason": reason}
            body = json.dumps(head | {"object": "chat.completion", "choices": [choice]})
        self.send_response(200)
        kind = "text/event-stream" if request.get("stream") else "application/json"
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def model():
    with Model() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def shop_server(folder, monkeypatch):
    """The command that starts it. Given a port, it serves HTTP."""
    is_old = version("mcp").startswith("1.")
    module, kind = ("fastmcp", "FastMCP") if is_old else ("mcpserver", "MCPServer")
    folder.write("shop.py", SERVER.format(module=f"mcp.server.{module}", kind=kind))
    monkeypatch.chdir(folder.path)
    return [sys.executable, "shop.py"]
