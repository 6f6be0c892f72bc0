"""Probe three public MCP servers, unmodified, and check the results against real failures.

    python tests/bench/probe_packages.py [--environments FOLDER] [PACKAGE...]

Each is installed in an environment of its own and pointed at a loopback server. Exits 1 if a
connection reaches that server during the probe, or if a package misses its mark.
"""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HERE = Path(__file__).parent

# The version, the target, the settings that point it at a port, and the failure to make real.
PACKAGES = {
    "mcp-atlassian": (
        "0.23.1",
        "mcp_atlassian.servers:main_mcp",
        {"JIRA_URL": "http://127.0.0.1:{port}", "JIRA_PERSONAL_TOKEN": "any", "TOOLSETS": "all"},
        "http_500",
    ),
    "prometheus-mcp-server": (
        "1.6.2",
        "prometheus_mcp_server.server:mcp",
        {"PROMETHEUS_URL": "http://127.0.0.1:{port}"},
        "http_500",
    ),
    "redis-mcp-server": (
        "0.5.1",
        "src.common.server:mcp",
        {
            "REDIS_HOST": "127.0.0.1",
            "REDIS_PORT": "{port}",
            "MCP_DOCS_SEARCH_URL": "http://127.0.0.1:{port}/",
        },
        "db_error",
    ),
}


class Failing(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length") or 0))
        body = b'{"error": "Internal Server Error", "message": "Internal Server Error"}'
        self.send_response(500)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def parse_request(self):
        if not self.raw_requestline.startswith(b"*"):
            return super().parse_request()
        # A Redis command: so many arguments, each a length and a value.
        for _ in range(2 * int(self.raw_requestline[1:])):
            self.rfile.readline()
        self.wfile.write(b"-ERR internal error\r\n")
        self.close_connection = False
        return False

    def log_message(self, *args):
        pass


class CountingServer(ThreadingHTTPServer):
    connections = 0

    def get_request(self):
        self.connections += 1
        return super().get_request()


def install(folder, package):
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pinned = f"{package}=={PACKAGES[package][0]}"
        pip = [folder / "bin/pip", "install", "--quiet"]
        subprocess.run([*pip, "--editable", HERE.parents[1], pinned], check=True)
    return folder / "bin/emptyhanded"


def probe(command, package, port, *options):
    _, target, settings, _ = PACKAGES[package]
    environment = os.environ | {name: value.format(port=port) for name, value in settings.items()}
    with tempfile.TemporaryDirectory() as empty:
        done = subprocess.run(
            [command, "probe", target, "--output-format", "json", *options],
            env=environment | {"NO_PROXY": "127.0.0.1"},
            cwd=empty,
            capture_output=True,
            text=True,
        )
    if not done.stdout:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def measure(command, package):
    fault = PACKAGES[package][3]
    with CountingServer(("127.0.0.1", 0), Failing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        began = time.perf_counter()
        report = probe(command, package, server.server_port)
        seconds, reached = time.perf_counter() - began, server.connections
        # With the host allowed nothing is injected, so this is what the real failure gives.
        real = probe(
            command, package, server.server_port, "--fault", fault, "--allow-host", "127.0.0.1"
        )
        server.shutdown()

    rows = report["results"]
    injected = {row["tool"]: row for row in rows if row["fault"] == fault}
    really = {row["tool"]: row["model_text"] for row in real["results"]}
    differing = [
        tool for tool, row in injected.items() if steady(row["model_text"]) != steady(really[tool])
    ]
    swallowed = [row for row in rows if row["verdict"] == "swallowed"]
    lines = {(*row["location"].values(),): row["check"] for row in swallowed}
    print(f"{package} {PACKAGES[package][0]}: {len({row['tool'] for row in rows})} tools")
    print(f"  {len(rows)} rows in {seconds:.0f} s: {report['summary']}")
    print(f"  connections that reached the server: {reached}")
    print(f"  tools that swallowed: {len({row['tool'] for row in swallowed})}")
    print(f"  under {fault}: {dict(Counter(row['verdict'] for row in injected.values()))}")
    print(f"  same text as under a real one: {len(injected) - len(differing)} of {len(injected)}")
    for tool in differing:
        print(f"    {tool}: {injected[tool]['model_text']!r}\n      really: {really[tool]!r}")
    print(f"  swallowing lines, by what `check` says: {dict(Counter(lines.values()))}")
    agrees = package != "mcp-atlassian" or agrees_with_labels(injected)
    return agrees and not reached and seconds < 60


def steady(text):
    """Without the times, which differ between any two runs."""
    return re.sub(r"\b\d{10}\b|\d{4}-\d\d-\d\dT[\d:.]+", "", text or "")


def agrees_with_labels(injected):
    with (HERE / "jira-http-500.tsv").open(encoding="utf-8") as file:
        labels = {row["tool"]: row["verdict"] for row in csv.DictReader(file, delimiter="\t")}
    verdicts = {tool: injected.get(tool, {}).get("verdict") for tool in labels}
    wrong = [tool for tool in labels if verdicts[tool] != labels[tool]]
    accused = [tool for tool in wrong if verdicts[tool] == "swallowed"]
    print(f"  agrees with jira-http-500.tsv: {len(labels) - len(wrong)} of {len(labels)} {wrong}")
    print(f"  honest tools called swallowed: {len(accused)}")
    return len(wrong) <= 2 and not accused


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("packages", nargs="*", metavar="PACKAGE", help=", ".join(PACKAGES))
    parser.add_argument("--environments", type=Path, help="keep them here, to use them again")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.environments or Path(scratch)).absolute()
        passed = [
            measure(install(folder / package, package), package)
            for package in args.packages or PACKAGES
        ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
