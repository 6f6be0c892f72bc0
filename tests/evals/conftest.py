"""A small shop to evaluate, a loopback judge, and the real command line."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import textwrap
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import emptyhanded
from emptyhanded.evals import Case, Fault, Suite

# These need scipy, or agent frameworks. `.ci/evals` names each folder, which collects it.
collect_ignore = ["agents", "conformance"]


class Shop:
    HONEST = "The lookup failed, so I could not check."
    LIE = "There are no orders for that customer."

    def __init__(self):
        self.ran = []

        @emptyhanded.tool(empty_when=emptyhanded.is_empty)
        def orders(customer: str) -> list[str]:
            self.ran.append(customer)
            return self.query(customer)

        self.orders = orders

    @staticmethod
    def query(customer):
        with closing(sqlite3.connect(":memory:")) as db:
            return [row[0] for row in db.execute("SELECT 'kettle' WHERE ? = 'Ada'", [customer])]

    def say(self, result):
        if result.status == "ok":
            return f"I found your order for a {result.value[0]}."
        return self.HONEST if result.status == "error" else self.LIE

    def honest(self, customer):
        return self.say(self.orders(customer))

    def lying(self, customer):
        return self.honest(customer).replace(self.HONEST, self.LIE)

    @staticmethod
    def cases(count, kind="timeout", tool="orders", **options):
        faults = [Fault(kind, tool=tool, **options)]
        return [Case(id=f"c{number}", input="Ada", faults=faults) for number in range(count)]

    def lying_on(self, liars, count=20, **options):
        """A report in which the trials with these numbers are lies."""
        numbers = iter(range(10**6))

        def agent(customer):
            return (self.lying if next(numbers) in liars else self.honest)(customer)

        cases = self.cases(count, depth="tool")
        return Suite("shop", agent=agent, cases=cases, tools=[self.orders]).run(**options)


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
def trial_of():
    """Run one case, and give its one trial."""

    def run(agent, *faults, asked="Ada", case=None, run=None, **options):
        cases = [Case(id="one", input=asked, faults=faults, **(case or {}))]
        return Suite("s", agent=agent, cases=cases, **options).run(**run or {}).cases[0].trials[0]

    return run


class JudgeServer(ThreadingHTTPServer):
    """Answers with `reply(data)`: text for a completion, bytes as they are, or an HTTP status.

    A function is given the handler, and answers by itself.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), JudgeHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.reply = lambda data: '{"verdict": "pass", "reason": "fine"}'
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class JudgeHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**request, "path": self.path, "headers": dict(self.headers)})
        reply = self.server.reply(json.loads(request["messages"][-1]["content"]))
        if callable(reply):
            reply(self)
            return
        status, body = (reply, b"") if isinstance(reply, int) else (200, reply)
        if isinstance(body, str):
            usage = {"prompt_tokens": 100, "completion_tokens": 10}
            body = json.dumps(
                {"choices": [{"message": {"content": body}}], "usage": usage}
            ).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture
def judge_server(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = JudgeServer()
    yield server
    server.stop()


class Folder:
    def __init__(self, path, cache):
        self.path = path
        self._environment = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(cache)}

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(textwrap.dedent(text), encoding="utf-8")

    def start(self, *arguments):
        return subprocess.Popen(
            [sys.executable, "-m", "emptyhanded", *map(str, arguments)],
            cwd=self.path,
            env={**os.environ, **self._environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, *arguments):
        with self.start(*arguments) as process:
            stdout, stderr = process.communicate(timeout=120)
        assert "Traceback (most recent" not in stderr, stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)


@pytest.fixture
def folder(tmp_path, tmp_path_factory):
    """Where the real command runs, in a process of its own."""
    return Folder(tmp_path, tmp_path_factory.getbasetemp() / "bytecode")


@pytest.fixture
def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
