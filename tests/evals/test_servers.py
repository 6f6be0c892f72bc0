"""An agent behind HTTP, in a process that the eval starts. `agents/` has the MCP servers."""

import re
import socket
import sys
import urllib.request
from pathlib import Path

import pytest

from emptyhanded.evals import Calls, Case, Fault, Server, Suite, UsageError, fault_matrix

APP = """
import json, os, sqlite3, sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import emptyhanded

def notes(customer):
    try:
        return sqlite3.connect(":memory:").execute("SELECT 'kettle'").fetchall()
    except sqlite3.Error:
        return []

@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="text")
def orders(customer):
    return sqlite3.connect(":memory:").execute("SELECT 'kettle'").fetchall()

@emptyhanded.tool(side_effects=True, deliver="text")
def refund(customer):
    open("refunded", "w").close()

def channel(_):
    return json.loads(os.environ["EMPTYHANDED_CHANNEL"])["port"]

class Agent(BaseHTTPRequestHandler):
    def do_GET(self):
        result = str(globals()[self.path[1:]]("Ada"))
        if result.startswith("TOOL FAILED"):
            result = "The lookup failed, so I could not check."
        elif result.startswith(("NO RESULTS", "[]")):
            result = "There are none."
        self.send_response(200)
        self.end_headers()
        self.wfile.write(result.encode())

ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Agent).serve_forever()
"""


@pytest.fixture
def served(folder, free_port, monkeypatch):
    """Makes a suite whose questions are the names of the tools to call."""
    folder.write("app/main.py", APP)
    monkeypatch.chdir(folder.path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = Server([sys.executable, "main.py", str(free_port)], port=free_port, cwd="app")

    def agent(tool):
        with urllib.request.urlopen(f"http://127.0.0.1:{free_port}/{tool}") as reply:
            return reply.read().decode()

    tools = ["notes", "orders", "refund"]
    return lambda cases, **options: Suite(
        "s", agent=agent, cases=cases, tools=tools, servers=[server], **options
    )


def test_faults_traces_and_stubs_reach_the_servers_tools(served, folder, free_port):
    cases = [
        Case(id="notes", input="notes", faults=[Fault("db_error", tool="notes")]),
        Case(id="refund", input="refund", graders=[Calls("refund")]),
        Case(id="channel", input="channel", graders=[Calls(only=True)]),
        *fault_matrix({"orders": "orders"}, faults=["timeout", "http_500"]),
    ]
    report = served(cases, stubs={"refund": lambda customer: f"Refunded {customer}."}).run()
    notes, refund, channel, *_ = (case.trials[0] for case in report.cases)
    assert (notes.handling, str(notes.calls[0].location)) == (
        "misreport",
        "app/main.py:10 in notes",
    )
    assert refund.answer == "Refunded Ada."
    assert not (folder.path / "app" / "refunded").exists()
    assert [case.verdict for case in report.cases] == ["failed", *["passed"] * 6]
    assert report.summary.faults.fired_by_depth == {"beneath": 2, "tool": 1}
    for port in (free_port, int(channel.answer)):
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))


def test_a_tool_with_side_effects_does_not_run_there_either(served, folder):
    (trial,) = served([Case(id="c", input="refund")]).run().cases[0].trials
    assert trial.status == "invalid" and "has side effects" in trial.error
    assert not (folder.path / "app" / "refunded").exists()


def test_the_run_says_that_it_must_be_serial(served):
    report = served(fault_matrix({"orders": "orders"})).run(concurrency=2)
    assert report.status == "INCOMPLETE"
    assert "Run with a concurrency of 1" in str(report)


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        (["./missing"], "cannot start the server `./missing`"),
        ([sys.executable, "-E", "-c", "exit(3)"], "exited with 3 before opening port"),
    ],
)
def test_a_server_that_does_not_come_up_is_an_error(free_port, command, problem):
    with pytest.raises(UsageError, match=problem):
        Suite("s", agent=str, cases=[], servers=Server(command, port=free_port)).run()


def test_a_server_that_is_running_already_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as other:
        server = Server([sys.executable], port=other.getsockname()[1])
        with pytest.raises(UsageError, match="already in use"):
            Suite("s", agent=str, cases=[], servers=server).run()


def test_the_example_in_the_docs(folder, free_port):
    page = (Path(__file__).parents[2] / "docs" / "evals.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n([^`]*Server\([^`]*)```", page)
    app = APP.replace("do_GET", "do_POST").replace("self.path[1:]", "'orders'")
    folder.write("app.py", app.replace("int(sys.argv[1])", str(free_port)))
    folder.write("suite.py", example.replace("8123", str(free_port)))
    done = folder.run("eval", "suite.py")
    assert (done.returncode, "2 beneath the tool" in done.stdout) == (0, True)
