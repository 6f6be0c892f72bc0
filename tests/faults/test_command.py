"""`emptyhanded probe`, run as a user runs it."""

import os
import shlex
import subprocess
import sys

import pytest

from emptyhanded.cli.probe.table import table
from emptyhanded.faults.probe.rows import Row

HTTP = ["timeout", "refused", "http_500", "http_429", "http_401", "malformed_body", "error_body"]

TOOLS = """
import pathlib, sqlite3, subprocess
import emptyhanded

print("noise at import")
db = sqlite3.connect(":memory:")
db.execute("CREATE TABLE notes (text)")

def honest(query: str):
    print("noise in a call")
    return _fetch()

def lying(query: str, limit: int):
    try:
        return _fetch()
    except Exception:  # dropped
        return f"No results for {query}."

def fallback():
    try:
        return _fetch()
    except Exception:
        return ["cached"]

def notes():
    try:
        return db.execute("SELECT * FROM notes").fetchall()
    except sqlite3.Error:  # dropped
        return []

def branches():
    return subprocess.run(["git", "branch"], check=True, timeout=5).stdout

def pure(a: int):
    return a

def needs_a_connection(connection: sqlite3.Connection):
    return connection.execute("SELECT 1")

@emptyhanded.tool(side_effects=True)
def refund():
    pathlib.Path("refunded").touch()
    _fetch()

def main():
    pathlib.Path("main ran").touch()
"""


def test_each_tool_meets_the_faults_that_fit_its_io(project, server):
    project.write(TOOLS)
    report = project.probe("tools")
    assert report["verdicts"] == {
        **{("honest", fault): "surfaced" for fault in HTTP},
        **{("lying", fault): "swallowed" for fault in HTTP},
        **{("fallback", fault): "masked" for fault in HTTP},
        **{("notes", fault): "swallowed" for fault in ("timeout", "db_error")},
        **{("branches", fault): "surfaced" for fault in ("timeout", "nonzero_exit")},
        ("pure", "timeout"): "not_reached",
        ("needs_a_connection", None): "skipped",
        ("refund", None): "skipped",
    }
    assert (report["status"], report["schema_version"], report["summary"]["swallowed"]) == (1, 1, 9)
    for row in report["results"]:
        assert bool(row["location"]) == (row["verdict"] == "swallowed")
        assert not row["location"] or project.line(row["location"]).endswith("# dropped")
    assert report["rows"]["lying", "refused"]["model_text"] == "No results for example."
    assert server.connections == 0
    assert {path.name for path in project.folder.iterdir()} <= {"tools.py", "__pycache__"}


def test_a_row_reruns_alone_with_its_arguments(project):
    project.write(TOOLS)
    options = ["--arg", "lying.query=red shoes", "--arg", "limit=5", "--exclude-fault", "timeout"]
    report = project.probe("tools.py", "--tool", "lying", *options)
    assert [fault for _, fault in report["rows"]] == HTTP[1:]
    row = report["rows"]["lying", "http_429"]
    assert row["arguments"] == {"query": "red shoes", "limit": 5}
    assert project.probe(*shlex.split(row["rerun"])[2:])["results"] == [row]


@pytest.mark.parametrize(
    ("arguments", "status", "summary"),
    [
        (["tools:honest"], 0, "0 of 1 tool measured swallowed a failure."),
        (["tools:pure"], 1, "No fault fired, so nothing was measured."),
        (["tools:refund", "--fault", "refused"], 0, "1 row: 1 surfaced."),
        (["tools:URL.__doc__"], 1, "No tools were found"),
    ],
)
def test_exit_status_and_summary(project, arguments, status, summary):
    project.write(TOOLS)
    done = project.run("probe", *arguments)
    assert done.returncode == status
    assert summary in done.stdout
    assert "noise" not in done.stdout + done.stderr


def test_what_is_printed_is_scrubbed_and_stays_text(project):
    project.write("""
        def search(api_key: str):
            try:
                return _fetch()
            except OSError:
                return f"No results \\x1b[2J password=hunter2hunter2"
    """)
    for form in ("text", "json"):
        options = ["--arg", "api_key=swordfish", "--fault", "timeout", "--output-format", form]
        output = project.run("probe", "tools", *options).stdout
        assert "No results" in output
        assert not any(text in output for text in ("\x1b", "hunter2", "swordfish"))


def test_a_tool_that_hangs_exits_or_crashes_costs_its_own_row(project):
    project.write("""
        import os, signal, sys, threading

        def hangs():
            try:
                return _fetch()
            except TimeoutError:
                threading.Event().wait()
            except OSError:
                return []

        def exits(): sys.exit(0)
        def dies(): os._exit(0)
        def crashes(): os.kill(os.getpid(), signal.SIGKILL)
        def asks(): return input()

        def retries():
            while True:
                try:
                    return _fetch()
                except TimeoutError:
                    continue

        def last(): return _fetch()
    """)
    report = project.probe("tools", "--timeout", "2")
    lost = {
        key: row["reason"] for key, row in report["rows"].items() if row["verdict"] == "unverified"
    }
    expected = {
        "hangs": "still running after 2 s",
        "exits": "SystemExit: 0",
        "dies": "exited with status 0",
        "crashes": "crashed",
        "retries": "still retrying",
    }
    assert list(lost) == [(tool, "timeout") for tool in expected]
    assert all(text in lost[tool, "timeout"] for tool, text in expected.items())
    assert report["verdicts"]["hangs", "refused"] == "swallowed"
    assert report["verdicts"]["asks", "timeout"] == "not_reached"
    assert report["verdicts"]["last", "error_body"] == "surfaced"


def test_a_cached_failure_does_not_hide_the_next_row(project):
    project.write("""
        import functools

        @functools.cache
        def _fields():
            try:
                return _fetch()
            except OSError:
                return []

        def first(): return _fields()
        def second(): return _fields()
    """)
    report = project.probe("tools", "--fault", "timeout,refused")
    assert list(report["verdicts"].values()) == ["swallowed"] * 4


def test_earlier_calls_really_happen_only_by_opting_in(project, server):
    project.write("""
        def orders():
            _fetch()
            try:
                return _fetch()
            except OSError:
                return []
    """)
    assert project.probe("tools", "--fault", "http_500", "--no-sweep")["status"] == 0
    assert project.probe("tools", "--fault", "http_500")["results"][0]["nth"] == 2
    assert server.requests == 0
    report = project.probe("tools", "--fault", "http_500", "--let-through", "--nth", "2")
    assert (report["status"], server.requests) == (1, 1)
    assert report["results"][0]["rerun"].endswith("--let-through --nth 2")
    report = project.probe("tools", "--fault", "http_500", "--let-through")
    assert (report["status"], report["results"][0]["nth"]) == (1, 2)
    assert server.requests > 1


def test_a_model_inside_the_tool_can_be_allowed(project, start_server):
    model = start_server()
    project.write(f"""
        def ask():
            urllib.request.urlopen({model.url!r})
            try:
                return _fetch()
            except OSError:
                return []
    """)
    report = project.probe("tools", "--fault", "timeout", "--allow-host", model.host)
    assert (report["summary"]["swallowed"], model.requests) == (1, 1)


def test_io_from_an_older_thread_is_stopped_and_never_trusted(project, server):
    project.write("""
        import atexit, queue, threading

        _jobs, _answers = queue.Queue(), queue.Queue()

        def _work():
            while _jobs.get():
                try:
                    _answers.put(_fetch())
                except OSError:
                    _answers.put([])

        threading.Thread(target=_work).start()

        def queued():
            atexit.register(_fetch)
            _jobs.put(True)
            return _answers.get()
    """)
    report = project.probe("tools")
    assert report["verdicts"] == {("queued", "timeout"): "unverified"}
    assert (report["status"], server.connections) == (1, 0)


def test_any_function_can_be_made_to_raise(project):
    project.write("class Down(Exception): ...\ndef query(): return [1]", "shop/store.py")
    project.write("", "shop/__init__.py")
    project.write(
        """
        from .store import Down, query

        class Toolbox:
            def orders(self, project: str | None = None):
                if not project:
                    raise ValueError("give a project")
                try:
                    return query()
                except Down:
                    return []
        """,
        "shop/tools.py",
    )
    report = project.probe("shop/tools.py:Toolbox", "--raise", "shop.store.query=shop.store.Down")
    assert report["verdicts"] == {("orders", "exception"): "swallowed"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere", "cannot import `nowhere`: ModuleNotFoundError"),
        ("nowhere.py", "is not a Python file"),
        ("broken", "KeyError: 'API_URL' ("),
        ("quits", "cannot load `quits`: its process exited with status 3"),
        ("tools:honets", "Did you mean `honest`?"),
        ("tools --tool honets", "Did you mean `honest`?"),
        ("tools --arg qeury=1", "Did you mean `query`?"),
        ("tools --arg query", "--arg takes NAME=VALUE"),
        ("tools --fault http500", "Did you mean `http_500`?"),
        ("tools --nth 2", "Add --let-through"),
        ("tools --timeout nan", "--timeout takes"),
        ("tools --raise tools.nothing=OSError", "cannot find `tools.nothing`"),
        ("tools --raise tools.honest=Nothing", "cannot find `Nothing`"),
    ],
)
def test_bad_input_is_named(project, arguments, message):
    project.write(TOOLS)
    project.write("{}['API_URL']", "broken.py")
    project.write("import os; os._exit(3)", "quits.py")
    done = project.run("probe", *arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_the_table_fits_a_narrow_terminal(monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("NO_COLOR", "1")
    rows = [Row(tool="search", fault=fault, verdict="swallowed") for fault in HTTP]
    for columns, cell in [(120, "swallowed"), (70, "X")]:
        monkeypatch.setenv("COLUMNS", str(columns))
        lines = list(table(rows))
        assert lines[1].split() == ["search", *[cell] * len(HTTP)]
        assert max(map(len, lines)) <= columns


def test_a_hung_tool_does_not_outlive_a_killed_probe(project):
    os.mkfifo(project.folder / "pipe")
    project.write("""
        import threading

        def hangs():
            with open("pipe", "w") as pipe:
                print("started", file=pipe, flush=True)
                threading.Event().wait(60)
                print("outlived it", file=pipe, flush=True)
    """)
    command = [sys.executable, "-m", "emptyhanded", "probe", "tools"]
    with subprocess.Popen(command) as probe, (project.folder / "pipe").open() as pipe:
        assert pipe.readline() == "started\n"
        probe.kill()
        assert pipe.read() == ""
