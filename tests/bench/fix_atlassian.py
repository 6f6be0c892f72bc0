"""Trace and fix mcp-atlassian, then run its real server against a loopback Jira.

    python tests/bench/fix_atlassian.py [ENVIRONMENT]

The tools in question are those that jira-http-500.tsv marks as swallowing a 500.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from packages import EMPTYHANDED, HERE, findings, run, unpacked
from probe_servers import SERVERS
from probe_servers import Jira as Failing

ROW = {"id": "1", "key": "SHOP", "name": "Marker", "fieldId": "f", "projectKey": "SHOP"}
ISSUE = {"id": "1", "key": "SHOP-1", "fields": {"summary": "Marker"}}
LISTS = ("/field", "/project", "/versions", "/components")

# Runs in the server's own environment, and prints each tool's schema and reply.
CLIENT = """
import asyncio, json, sys
from fastmcp import Client
from mcp_atlassian.servers import main_mcp

async def main():
    async with Client(main_mcp) as client:
        listed = await client.list_tools()
        tools = {each.name: each.model_dump(mode="json", by_alias=True) for each in listed}
        replies = {}
        for name in sys.argv[1:]:
            required = tools[name]["inputSchema"].get("required", [])
            arguments = {each: "1" if each.endswith("_id") else "SHOP" for each in required}
            reply = await client.call_tool(name, arguments, raise_on_error=False)
            replies[name] = [reply.is_error, reply.content[0].text]
        print(json.dumps({"tools": tools, "replies": replies}))

asyncio.run(main())
"""


class Healthy(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length") or 0))
        path = self.path.partition("?")[0]
        rows = [ISSUE] if path.endswith(("/issue", "/search")) else [ROW]
        page = {"values": rows, "issues": rows, "projects": rows, "total": 1, "isLast": True}
        body = json.dumps(rows if path.endswith(LISTS) else {**ROW, **page}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *args):
        pass


def install(folder):
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        packages = ["--editable", HERE.parents[1], SERVERS["atlassian"].package]
        subprocess.run([folder / "bin/pip", "install", "--quiet", *packages], check=True)
    return folder / "bin/python"


def ask(python, source, handler, tools):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as jira:
        threading.Thread(target=jira.serve_forever, daemon=True).start()
        settings = {
            "JIRA_URL": f"http://127.0.0.1:{jira.server_port}",
            "JIRA_PERSONAL_TOKEN": "any",
            "TOOLSETS": "all",
            "PYTHONHASHSEED": "0",  # Some of its defaults are joined from a set.
            "NO_PROXY": "127.0.0.1",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
        }
        # With `-c`, the working folder comes first on the path, ahead of the installed copy.
        command = [python, "-c", CLIENT, *tools]
        done = subprocess.run(command, cwd=source, env=os.environ | settings, capture_output=True)
        jira.shutdown()
    if done.returncode:
        sys.exit(done.stderr.decode()[-2000:])
    return json.loads(done.stdout.decode().replace(settings["JIRA_URL"], "JIRA"))


def main(scratch):
    with (HERE / "jira-http-500.tsv").open(encoding="utf-8") as file:
        labels = list(csv.DictReader(file, delimiter="\t"))
    tools = [row["tool"] for row in labels if row["verdict"] == "swallowed"]
    environment = Path(sys.argv[1]).resolve() if sys.argv[1:] else scratch / "environment"
    python = install(environment)

    before, after = (
        Path(shutil.copytree(unpacked("mcp-atlassian==0.23.1"), scratch / name))
        for name in ("before", "after")
    )
    rows = findings([*EMPTYHANDED, "check", "--select", "EH202"], before)
    traced = {f"jira_{r['chain'][0]['function']}" for r in rows if r["path"].endswith("jira.py")}
    run([*EMPTYHANDED, "fix", "--unsafe-fixes"], after)
    down = [ask(python, source, Failing, tools) for source in (before, after)]
    up = [ask(python, source, Healthy, tools) for source in (before, after)]

    outcomes = {
        "named by EH202": (13, lambda tool: tool in traced),
        "an MCP error under a 500, before": (0, lambda tool: down[0]["replies"][tool][0]),
        "an MCP error under a 500, after": (13, lambda tool: down[1]["replies"][tool][0]),
        "data from a healthy Jira, the same as before": (
            len(tools),
            lambda tool: (
                up[0]["replies"][tool] == up[1]["replies"][tool]
                and "Marker" in up[1]["replies"][tool][1]
            ),
        ),
    }
    is_short = down[0]["tools"] != down[1]["tools"]
    print(f"schemas of {len(down[0]['tools'])} tools {'DIFFER' if is_short else 'are unchanged'}")
    for title, (floor, holds) in outcomes.items():
        missing = [tool for tool in tools if not holds(tool)]
        print(f"{title}: {len(tools) - len(missing)} of {len(tools)}", *(missing if floor else ()))
        is_short |= len(tools) - len(missing) < floor
    return is_short


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder)))
