"""Tests against the real frameworks and client libraries. `.ci/frameworks` installs and runs them.

They are collected only when named on the command line, and then a missing package is an error.
"""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

HERE = Path(__file__).parent
OFFLINE = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "LANGSMITH_TRACING": "false",
    "NO_PROXY": "127.0.0.1",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
    "PYRIGHT_PYTHON_IGNORE_WARNINGS": "1",
}


def pytest_ignore_collect(config):
    named = (config.invocation_params.dir / arg.partition("::")[0] for arg in config.args)
    if not any(path.resolve().is_relative_to(HERE) for path in named):
        return True
    return None


def pytest_collect_file():
    # Before any test module is imported, since frameworks read these on import.
    os.environ.update(OFFLINE)


@pytest.fixture
def serve():
    """Start a loopback server that calls `respond(handler)` for each request. Gives its URL."""
    servers = []

    def start(respond):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                respond(self)

            do_POST = do_GET

            def reply(self, status, body):
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


class ModelStub:
    """Speaks OpenAI Chat and Anthropic Messages, follows a script and keeps what it was sent.

    A step is a tool's name and arguments, or text. After the last step it says "done".
    """

    def __init__(self, serve):
        self.url = serve(self.respond)
        self.play()

    def play(self, *steps):
        self.steps, self.requests = list(steps), []

    def respond(self, handler):
        self.requests.append(json.loads(handler.body))
        step = self.steps.pop(0) if self.steps else "done"
        answer = self.anthropic if "/messages" in handler.path else self.openai
        handler.reply(200, {"id": "1", "model": "stub", **answer(step, f"c{len(self.requests)}")})

    @staticmethod
    def openai(step, call_id):
        message, reason = {"role": "assistant", "content": step}, "stop"
        if not isinstance(step, str):
            function = {"name": step[0], "arguments": json.dumps(step[1])}
            calls = [{"id": call_id, "type": "function", "function": function}]
            message, reason = {**message, "content": None, "tool_calls": calls}, "tool_calls"
        return {
            "object": "chat.completion",
            "created": 1,
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }

    @staticmethod
    def anthropic(step, call_id):
        block, reason = {"type": "text", "text": step}, "end_turn"
        if not isinstance(step, str):
            block = {"type": "tool_use", "id": call_id, "name": step[0], "input": step[1]}
            reason = "tool_use"
        return {
            "type": "message",
            "role": "assistant",
            "content": [block],
            "stop_reason": reason,
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }

    @property
    def last_message(self):
        return self.requests[-1]["messages"][-1]


@pytest.fixture
def model(serve):
    return ModelStub(serve)
