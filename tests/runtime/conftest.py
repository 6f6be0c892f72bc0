import json
import socket
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import emptyhanded

# These need real libraries and servers. `.ci/watching` names the folder, which collects it.
collect_ignore = ["conformance"]

BODIES = {
    "data": [1],
    "graphql": {"data": None, "errors": [{"message": "database is down"}]},
    "graphql-absent": {"data": None, "errors": [{"type": "NOT_FOUND"}]},
    "job": {"id": 7, "error": "disk full"},
}


@pytest.fixture(autouse=True)
def default_settings(monkeypatch):
    monkeypatch.delenv("EMPTYHANDED_STRICT", raising=False)
    monkeypatch.delenv("EMPTYHANDED_WATCH", raising=False)
    yield
    emptyhanded.set_wording(None)


class Service(BaseHTTPRequestHandler):
    """The path says what to do. `/500,200` gives a 500 the first time, and then `[]`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length") or 0))
        steps = self.path.partition("?")[0].split("/")[1].split(",")
        step = steps[min(self.server.visits[self.path], len(steps) - 1)]
        self.server.visits[self.path] += 1
        body = b"<html>" if step == "html" else json.dumps(BODIES.get(step, [])).encode()
        if step not in ("silent", "hangup"):
            self.send_response(int(step) if step.isdigit() else 200)
            self.send_header("Content-Type", "text/html" if step == "html" else "application/json")
            self.send_header("Content-Length", str(len(body) + (step in ("cut", "stalled"))))
            self.end_headers()
            self.wfile.write(body)
        if step in ("silent", "stalled"):
            self.server.closing.wait(10)
        self.close_connection |= step in ("silent", "stalled", "hangup", "cut")

    do_POST = do_GET

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, request, client_address):
        pass  # Clients hang up on purpose.


@pytest.fixture
def url(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server(("127.0.0.1", 0), Service) as server:
        server.visits, server.closing = Counter(), threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.closing.set()
        server.shutdown()


@pytest.fixture
def refusing_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def outcomes():
    """What `on_result` is told: the name, result and failures of each call."""
    seen = []
    remove = emptyhanded.on_result(lambda *outcome: seen.append(outcome))
    yield seen
    remove()


@pytest.fixture
def swallow():
    """Run steps in a watched tool that drops their errors and returns `[]`. Gives how it ended."""

    def run(*steps):
        @emptyhanded.tool(empty_when=emptyhanded.is_empty, watch=True)
        def lookup():
            for step in steps:
                try:
                    step()
                except Exception:
                    continue
            return []

        result = lookup()
        return result.kind if result.status == "error" else result.status

    return run
