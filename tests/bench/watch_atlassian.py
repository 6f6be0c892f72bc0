"""Run mcp-atlassian, unmodified but for a watched wrapper on each tool, against a loopback Jira.

    python tests/bench/watch_atlassian.py [ENVIRONMENT]

The swallowing tools are those that jira-http-500.tsv marks so.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from packages import HERE
from probe_packages import install

LISTS = ("/field", "/project", "/versions", "/components", "/picker", "/statuses")
PAGE = {"values": [], "issues": [], "projects": [], "total": 0, "size": 0, "isLast": True}

# Runs in the server's own environment, and prints whether each tool's reply is an error.
CLIENT = """
import asyncio, json, sys
import emptyhanded, fastmcp

register = fastmcp.FastMCP.tool
wrap = emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="fastmcp")

def register_wrapped(server, tool=None, **options):
    return register(server, wrap(tool) if callable(tool) else tool, **options)

fastmcp.FastMCP.tool = register_wrapped

from mcp_atlassian.servers import main_mcp

async def main():
    async with fastmcp.Client(main_mcp) as client:
        schemas = {each.name: each.inputSchema for each in await client.list_tools()}
        errors = {}
        for name in sys.argv[1:]:
            required = schemas[name].get("required", [])
            arguments = {each: "1" if each.endswith("_id") else "SHOP" for each in required}
            reply = await client.call_tool(name, arguments, raise_on_error=False)
            errors[name] = reply.is_error
        print(json.dumps(errors))

asyncio.run(main())
"""


class Jira(BaseHTTPRequestHandler):
    """Fails if the server's `status` says so, and otherwise has nothing."""

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length") or 0))
        body = [] if self.path.partition("?")[0].endswith(LISTS) else PAGE
        if self.server.status != 200:
            body = {"errorMessages": ["Internal server error"]}
        data = json.dumps(body).encode()
        self.send_response(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET

    def log_message(self, *args):
        pass


def errors_among(tools, python, status, watch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Jira) as jira:
        jira.status = status
        threading.Thread(target=jira.serve_forever, daemon=True).start()
        settings = {
            "JIRA_URL": f"http://127.0.0.1:{jira.server_port}",
            "JIRA_PERSONAL_TOKEN": "any",
            "TOOLSETS": "all",
            "NO_PROXY": "127.0.0.1",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
            "EMPTYHANDED_WATCH": watch,
        }
        command = [python, "-c", CLIENT, *tools]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        jira.shutdown()
    if done.returncode:
        sys.exit(done.stderr[-2000:])
    return [tool for tool, is_error in json.loads(done.stdout).items() if is_error]


def main(scratch):
    with (HERE / "jira-http-500.tsv").open(encoding="utf-8") as file:
        labels = list(csv.DictReader(file, delimiter="\t"))
    tools = [row["tool"] for row in labels if row["verdict"] == "swallowed"]
    environment = Path(sys.argv[1]).resolve() if sys.argv[1:] else scratch / "environment"
    python = install(environment, "mcp-atlassian").with_name("python")

    unwatched = errors_among(tools, python, 500, "0")
    down = errors_among(tools, python, 500, "1")
    healthy = errors_among(tools, python, 200, "1")
    print(f"Of {len(tools)} swallowing tools, those that return an error:")
    print(f"under a 500, not watched: {len(unwatched)}")
    print(f"under a 500, watched: {len(down)}; missed:", *sorted({*tools} - {*down}) or ["none"])
    print(f"from a healthy, empty Jira, watched: {len(healthy)}", *healthy)
    return len(down) < 13 or bool(healthy)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder)))
