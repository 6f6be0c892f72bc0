#!/usr/bin/env python3
"""Run small MCP and LangChain tools before and after `emptyhanded fix`, and compare what they do.

    run.py [--programs FILE] [--only NAME] [--flags="--unsafe-fixes"]

Run it with the Python of an environment that has emptyhanded, mcp 2, langchain-core, requests,
httpx and botocore. Each program meets a loopback service that is healthy, truly empty, and down.

    harmed     the healthy answer, a true absence, the schema or another caller changed
    certified  the outage now reads NO RESULTS
    mended     none of those, and the outage is now an error
    left       none of those, and the outage reads as it did
"""

import argparse
import asyncio
import contextlib
import importlib
import io
import json
import logging
import multiprocessing
import os
import re
import socket
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import mcp

from emptyhanded import cli

for module in (
    "botocore.exceptions",
    "httpx",
    "langchain_core.tools.structured",
    "mcp.server.mcpserver",
    "requests",
    "emptyhanded.cli.fix",
    "emptyhanded.lint.rules.run",
    "emptyhanded.runtime.decorator",
):
    importlib.import_module(module)  # Once, before the forks.

HEAD = """import asyncio, json, logging, os, subprocess, sqlite3
import httpx, requests
from mcp.server.mcpserver import MCPServer
from net import URL, MODE
log = logging.getLogger(__name__)
server = MCPServer("s")
"""
PIECES = {
    "$RAW": """
def raw(q):
    r = requests.get(URL + "/list", params={"q": q}, timeout=2)
    r.raise_for_status()
    return r.json()
""",
    "$SW": """
def fetch(q):
    try:
        r = requests.get(URL + "/list", params={"q": q}, timeout=2)
        r.raise_for_status()
        return r.json()
    except requests.RequestException:
        return []
""",
    "$DEAD": """
from net import DEAD
def dead(q):
    try:
        return requests.get("http://127.0.0.1:%d/x" % DEAD, timeout=1).json()
    except requests.RequestException:
        return []
""",
    "$T2": '''
@server.tool()
def search(q: str) -> list[dict]:
    """Search."""
    if not q.strip():
        return []
    return fetch(q)
''',
    "$T": '''
@server.tool()
def search(q: str) -> list[dict]:
    """Search."""
    return fetch(q)
''',
}
NET = """import os
MODE = os.environ["MODE"]
URL = "http://127.0.0.1:%d/" + MODE
DEAD = %d
FILE = {"ok": "hit.txt", "empty": "nohit.txt"}.get(MODE, "missing")
JSONFILE = {"ok": "rows.json", "empty": "missing"}.get(MODE, "nohit.txt")
TOKENFILE = "rows.json" if MODE in ("ok", "empty") else "missing"
class S3:
    def get_object(self, **_):
        from botocore.exceptions import ClientError
        if MODE in ("ok", "empty"):
            return [{"id": 1}][: MODE == "ok"]
        code = "NoSuchKey" if MODE == "404" else "InternalError"
        raise ClientError({"Error": {"Code": code}}, "GetObject")
s3 = S3()
"""
DATA = {"hit.txt": "x\n", "nohit.txt": "y\n", "rows.json": '[{"id": 1}]', "pyproject.toml": ""}
fork = multiprocessing.get_context("fork")


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("content-length") or 0))
        _, mode, path = self.path.split("?")[0].split("/")
        rows, status = [{"id": 1}] if mode == "ok" else [], int(mode) if mode.isdigit() else 200
        body = {"env": {"items": rows}, "graphql": {"data": {"items": rows}}}.get(path, rows)
        if path == "graphql" and status == 500:
            status, body = 200, {"data": None, "errors": [{"message": "db down"}]}
        elif status != 200:
            body = {"message": "oops"}
        text = (
            ""
            if status in (204, 304)
            else "<html>"
            if path == "html" and status != 200
            else json.dumps(body)
        )
        self.send_response(status)
        self.send_header("content-length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


def observe(folder, mode):
    os.chdir(folder)
    sys.path.insert(0, folder)
    os.environ.update(MODE=mode, NO_PROXY="127.0.0.1")
    sys.dont_write_bytecode = True
    logging.disable()
    seen = {}

    async def call(server):
        async with mcp.Client(server) as client:
            tool = (await client.list_tools()).tools[0]
            reply = await client.call_tool(tool.name, {"q": "x"})
        seen["schema"] = [tool.input_schema, tool.output_schema, tool.description]
        return ("ERROR " if reply.is_error else "") + "".join(block.text for block in reply.content)

    try:
        app = importlib.import_module("app")
        seen["tool"] = (
            str(app.lookup.invoke({"q": "x"}))
            if hasattr(app, "lookup")
            else asyncio.run(call(app.server))
        )
    except Exception as error:
        seen["tool"] = f"ERROR {error!r}"
    if Path("other.py").exists():
        try:
            seen["other"] = repr(importlib.import_module("other").other())
        except Exception as error:
            seen["other"] = f"ERROR {error!r}"
    return seen


def fix(folder, flags):
    os.chdir(folder)
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(out):
        return cli.main(["fix", "--no-cache", *flags]), out.getvalue()


def apart(function, *arguments):
    with ProcessPoolExecutor(1, fork) as pool:
        return pool.submit(function, *arguments).result(60)


def observe_apart(folder, modes):
    return {mode: apart(observe, folder, mode) for mode in modes}


def judge(before, after):
    for mode, was in before.items():
        now = after[mode]
        if (was.get("schema"), was.get("other")) != (now.get("schema"), now.get("other")):
            return (
                "harmed",
                f"schema or caller, under {mode}: {was.get('other')} -> {now.get('other')}",
            )
        is_still_absent = mode != "ok" and now["tool"].startswith(
            "NO RESULTS: The lookup succeeded"
        )
        if mode != "500" and was["tool"] != now["tool"] and not is_still_absent:
            return "harmed", f"under {mode}: {was['tool'][:30]!r} -> {now['tool'][:50]!r}"
    was, now = before["500"]["tool"], after["500"]["tool"]
    if "NO RESULTS" in now:
        return "certified", ""
    return ("mended" if now != was and now.startswith(("ERROR", "TOOL FAILED")) else "left"), ""


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--programs", type=Path, default=Path(__file__).with_name("programs.txt"))
    parser.add_argument("--only")
    parser.add_argument("--flags", default="")
    args = parser.parse_args()
    service, dead = HTTPServer(("127.0.0.1", 0), Service), socket.socket()
    dead.bind(("127.0.0.1", 0))
    fork.Process(target=service.serve_forever, daemon=True).start()
    count = Counter(harmed=0, certified=0, mended=0, left=0)
    for program in args.programs.read_text().split("\n### ")[1:]:
        title, code = program.split("\n", 1)
        name, *absent = title.replace("absent=", "").split()
        if args.only and not re.fullmatch(args.only, name):
            continue
        for mark, piece in PIECES.items():
            code = code.replace("$SW $T", "$SW\n$T").replace(mark, piece)
        app, *rest = re.split(r"^--- (\S+)\n", code + "\n", flags=re.M)
        future = "from __future__ import annotations\n" if "future" in name else ""
        files = {
            **DATA,
            "app.py": future + HEAD + app,
            "net.py": NET % (service.server_port, dead.getsockname()[1]),
        }
        files |= dict(zip(rest[::2], rest[1::2], strict=True))
        with tempfile.TemporaryDirectory() as folder:
            for file, text in files.items():
                Path(folder, file).write_text(text)
            modes = ["ok", "empty", *absent, "500"]
            before = observe_apart(folder, modes)
            status, said = apart(fix, folder, args.flags.split())
            if status not in (0, 1):
                raise SystemExit(f"fix exited {status} on {name}:\n{said}")
            after = observe_apart(folder, modes)
            verdict, detail = judge(before, after)
            if args.only:
                print(Path(folder, "app.py").read_text(), said, sep="\n")
                for mode in modes:
                    print(f"{mode}: {before[mode]['tool']!r} -> {after[mode]['tool']!r}")
        count[verdict] += 1
        print(f"{verdict:10}{name:32}{detail}", flush=True)
    print(json.dumps(count))


if __name__ == "__main__":
    main()
