"""Probe twelve public MCP servers by their launch commands, with no network but loopback.

    python tests/bench/probe_servers.py [--python PYTHON] [--reports FOLDER] [SERVER...]

Needs Linux, uv, npx, git, ip and PostgreSQL. The packages are first fetched into the launchers'
caches. Exits 1 if under 75% of the read tools are measured, or if mcp-atlassian misses its marks.
"""

import argparse
import csv
import json
import os
import re
import shlex
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HERE = Path(__file__).resolve().parent
JIRA_PORT = 8080
BODIES = ("malformed_body", "error_body")


@dataclass
class Server:
    """`others` are its unmarked tools that write, or do no I/O. They are model-labelled."""

    package: str
    arguments: str = ""
    settings: dict = field(default_factory=dict)
    others: str = ""
    overrides: str = ""

    @property
    def command(self):
        launcher = "uvx" if "==" in self.package else "npx -y"
        return shlex.split(f"{launcher} {self.package.replace('==', '@')} {self.arguments}")


SERVERS = {
    "git": Server("mcp-server-git==2026.10.19", "--repository repository"),
    "postgres": Server(
        "postgres-mcp==0.3.0",
        "--access-mode=restricted",
        {"DATABASE_URI": "postgresql://postgres@127.0.0.1:5432/postgres"},
        # It does not start on mcp 2, and the pglast that it pins could not be had.
        overrides="mcp[cli]==1.30.0\npglast==7.25",
    ),
    "duckduckgo": Server("duckduckgo-mcp-server==0.7.0"),
    "chroma": Server(
        "chroma-mcp==0.2.6",
        "--client-type http --host 127.0.0.1 --port 8000 --ssl false",
        others=r"chroma_(create|modify|fork|delete|add|update)_\w+",
        overrides="pydantic==2.10.6",  # Its mcp 1.6.0 cannot import a newer one.
    ),
    "atlassian": Server(
        "mcp-atlassian==0.23.1",
        settings={
            "JIRA_URL": f"http://127.0.0.1:{JIRA_PORT}",
            "JIRA_PERSONAL_TOKEN": "any",
            "TOOLSETS": "all",
        },
    ),
    "obsidian": Server(
        "mcp-obsidian==0.2.3",
        settings={"OBSIDIAN_API_KEY": "any"},
        others=r"obsidian_(patch|append|put|delete)_\w+",
    ),
    "aws": Server("awslabs.aws-documentation-mcp-server==1.2.3"),
    "wikipedia": Server("wikipedia-mcp==2.0.1"),
    "context7": Server("@upstash/context7-mcp@4.7.1"),
    "airbnb": Server("@openbnb/mcp-server-airbnb@0.3.0"),
    "wikipedia-node": Server("wikipedia-mcp@1.0.3"),
    "weather": Server("@h1deya/mcp-server-weather@0.1.3"),
}
QUIET = {"ANONYMIZED_TELEMETRY": "False", "DO_NOT_TRACK": "1", "OTEL_SDK_DISABLED": "true"}
OFFLINE = {"UV_OFFLINE": "1", "npm_config_offline": "true"}


class Jira(BaseHTTPRequestHandler):
    requests = 0

    def do_GET(self):
        Jira.requests += 1
        self.rfile.read(int(self.headers.get("Content-Length") or 0))
        body = b'{"error": "Internal Server Error", "message": "Internal Server Error"}'
        self.send_response(500)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *args):
        pass


def environment(server):
    Path("overrides.txt").write_text(server.overrides, encoding="utf-8")
    overrides = {"UV_OVERRIDE": "overrides.txt"} if server.overrides else {}
    return os.environ | QUIET | server.settings | overrides


def beside(server):
    """The start of a command that runs in the server's environment, with emptyhanded added."""
    return ["uvx", "--quiet", "--with-editable", HERE.parents[1], "--from", server.package]


def fetch(name, server):
    """Fill the launcher's cache, without running the server."""
    commands = [["npx", "-y", "--ignore-scripts", "-p", server.package, "node", "-e", ""]]
    if server.command[0] == "uvx":
        commands = [["uvx", "--quiet", "--from", server.package, "python", "-c", ""]]
    if name == "atlassian":
        commands.append([*beside(server), "python", "-c", ""])
    for command in commands:
        subprocess.run(command, env=environment(server), check=True)


@contextmanager
def running(command, port, env=None):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=env, **quiet) as process:
        try:
            while process.poll() is None:
                with socket.socket() as client:
                    if not client.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.1)
            yield
        finally:
            process.terminate()


@contextmanager
def dependency(name, server):
    """What the server's README says that it needs in order to start."""
    with ExitStack() as stack:
        if name == "git":
            git = ["git", "-C", "repository", "-c", "user.name=a", "-c", "user.email=a@example.com"]
            Path("repository").mkdir()
            subprocess.run([*git, "init", "--quiet"], check=True)
            subprocess.run([*git, "commit", "--quiet", "--allow-empty", "-m", "a"], check=True)
        elif name == "postgres":
            programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
            user = ["unshare", "--map-user=1000"]  # PostgreSQL refuses to run as root.
            initdb = [*user, programs / "initdb", "-U", "postgres", "-A", "trust", "-N", "pg"]
            subprocess.run(initdb, check=True, capture_output=True)
            stack.enter_context(running([*user, programs / "postgres", "-D", "pg", "-k", ""], 5432))
        elif name == "chroma":
            command = ["uvx", "--from", server.package, "chroma", "run", "--host", "127.0.0.1"]
            stack.enter_context(running(command, 8000, environment(server)))
        elif name == "atlassian":
            jira = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", JIRA_PORT), Jira))
            threading.Thread(target=jira.serve_forever, daemon=True).start()
            stack.callback(jira.shutdown)
        yield


def probe(server, *options, in_process=None):
    options = ["probe", "--output-format", "json", *options]
    command = [sys.executable, "-m", "emptyhanded", *options, "--", *server.command]
    if in_process:
        command = [*beside(server), "emptyhanded", *options, in_process]
    began = time.perf_counter()
    done = subprocess.run(command, env=environment(server), capture_output=True, text=True)
    if not done.stdout:
        sys.exit(done.stderr)
    return json.loads(done.stdout) | {"seconds": time.perf_counter() - began}


def tally(server, report):
    """Print the server's line of the table, and return its read tools and those measured."""
    rows = [
        row
        for row in report["results"]
        if row["verdict"] != "skipped" and not re.fullmatch(server.others, row["tool"])
    ]
    tools = {row["tool"] for row in rows}
    measured = {row["tool"] for row in rows if row["verdict"] not in ("not_reached", "unverified")}
    swallows = [row for row in rows if row["verdict"] == "swallowed"]
    outages = {row["tool"] for row in swallows if row["fault"] not in BODIES}
    bodies = {row["tool"] for row in swallows} - outages
    cells = [server.package, f"{len(measured)} of {len(tools)}", len(outages), len(bodies)]
    print("|", " | ".join(map(str, cells)), f"| {report['seconds']:.0f} s |", flush=True)
    return len(tools), len(measured)


def check_atlassian(server, report):
    escaped = Jira.requests
    inside = probe(server, in_process="mcp_atlassian.servers:main_mcp")
    ratio = report["seconds"] / inside["seconds"]
    # The labels are for a Jira that fails every request, so no call is spared here.
    injected = probe(server, "--fault", "http_500", "--no-sweep")["results"]
    injected = {row["tool"]: row for row in injected if row["calls"]}
    real = probe(server, "--fault", "http_500", "--allow-host", "127.0.0.1")["results"]
    same = [row for row in real if steady(row) == steady(injected.get(row["tool"]))]
    with (HERE / "jira-http-500.tsv").open(encoding="utf-8") as file:
        labels = {row["tool"]: row["verdict"] for row in csv.DictReader(file, delimiter="\t")}
    wrong = [tool for tool in labels if injected.get(tool, {}).get("verdict") != labels[tool]]
    print(f"  agrees with jira-http-500.tsv: {len(labels) - len(wrong)} of {len(labels)} {wrong}")
    print(f"  same text as under a real 500: {len(same)} of {len(injected)}")
    print(f"  requests that escaped: {escaped}; time, against in-process: {ratio:.2f}")
    return not wrong and not escaped and ratio <= 2


def steady(row):
    """A row's text without its times, which differ between any two runs."""
    return row and re.sub(r"\b\d{10}\b|\d{4}-\d\d-\d\dT[\d:.]+", "", row["model_text"] or "")


def measure(names, reports):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    print("| Server | Read tools measured | Swallow an outage | Only a bad 200 | Time |")
    counts, passed = [], True
    for name in names:
        server = SERVERS[name]
        with dependency(name, server):
            report = probe(server)
            counts.append(tally(server, report))
            if reports:
                (reports / f"{name}.json").write_text(json.dumps(report, indent=2))
            if name == "atlassian":
                passed = check_atlassian(server, report)
    tools, measured = map(sum, zip(*counts, strict=True))
    print(f"Measured {measured} of {tools} read tools, {measured / tools:.0%}.")
    return int(not passed or measured < 0.75 * tools)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("servers", nargs="*", metavar="SERVER", help=", ".join(SERVERS))
    parser.add_argument("--python", default="3.12", help="for the Python servers")
    parser.add_argument("--reports", type=lambda text: Path(text).resolve(), help="keep them here")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    names = args.servers or list(SERVERS)
    if args.inside:
        return measure(names, args.reports)
    os.environ["UV_PYTHON"] = args.python
    reports = ["--reports", args.reports] if args.reports else []
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in names:
            fetch(name, SERVERS[name])
        inside = [sys.executable, HERE / "probe_servers.py", "--inside", *reports, *names]
        return subprocess.call(["unshare", "-rn", *inside], env=os.environ | OFFLINE)


if __name__ == "__main__":
    sys.exit(main())
