"""Run small MCP and LangChain tools before and after `emptyhanded fix`, and compare what they do.

    python tests/fix_programs/run.py [--only NAMES]

Run it with the Python of an environment that has emptyhanded, mcp 2, langchain-core, requests,
httpx, aiohttp and botocore.
Each program meets a loopback service that is healthy, truly empty, and down.
The columns are for `fix` and `fix --no-wrap`. Exits 1 on any harmed or certified, or few fixed.

    harmed     the healthy answer, a true absence, the schema or another caller changed
    certified  the outage now reads NO RESULTS
    fixed      none of those, and the outage is now an error
    left       none of those, and the outage reads as it did
"""

import argparse
import asyncio
import contextlib
import gc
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
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import mcp
import pyflakes.api
import pyflakes.reporter
from mcp.server.mcpserver import MCPServer

from emptyhanded import cli

FLAGS = ("", "--no-wrap")
FLOORS = {"programs.txt": (48, 43), "more.txt": (33, 29)}  # How many each of the flags must fix.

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


async def call(server):
    async with mcp.Client(server) as client:
        tool = (await client.list_tools()).tools[0]
        reply = await client.call_tool(tool.name, {"q": "x"})
    text = ("ERROR " if reply.is_error else "") + "".join(block.text for block in reply.content)
    return {"tool": text, "schema": [tool.input_schema, tool.output_schema, tool.description]}


def observe(folder, mode):
    os.chdir(folder)
    sys.path.insert(0, folder)
    os.environ.update(MODE=mode, NO_PROXY="127.0.0.1")
    sys.dont_write_bytecode = True
    seen = {}

    try:
        app = importlib.import_module("app")
        if hasattr(app, "lookup"):
            seen["tool"] = str(app.lookup.invoke({"q": "x"}))
        else:
            seen = asyncio.run(call(app.server))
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
    return ("fixed" if now != was and now.startswith(("ERROR", "TOOL FAILED")) else "left"), ""


def undefined_names(folder):
    with io.StringIO() as out:
        pyflakes.api.checkRecursive([folder], pyflakes.reporter.Reporter(out, out))
        return [line for line in out.getvalue().splitlines() if "undefined name" in line]


def files_of(name, code, net):
    for mark, piece in PIECES.items():
        code = code.replace("$SW $T", "$SW\n$T").replace(mark, piece)
    app, *rest = re.split(r"^--- (\S+)\n", code + "\n", flags=re.M)
    future = "from __future__ import annotations\n" if "future" in name else ""
    others = dict(zip(rest[::2], rest[1::2], strict=True))
    return {**DATA, "app.py": future + HEAD + app, "net.py": net, **others}


def measure(program, net, is_verbose):
    """Return the program's name, and its verdict under each set of flags."""
    title, code = program.split("\n", 1)
    name, *absent = title.replace("absent=", "").split()
    files, modes = files_of(name, code, net), ["ok", "empty", *absent, "500"]
    observed, verdicts = {}, {}
    with tempfile.TemporaryDirectory() as folder:

        def behaviour():
            texts = tuple(Path(folder, file).read_text() for file in files)
            if texts not in observed:
                observed[texts] = {mode: apart(observe, folder, mode) for mode in modes}
            return observed[texts]

        for flags in FLAGS:
            for file, text in files.items():
                Path(folder, file).write_text(text)
            before = behaviour()
            if before["ok"].get("other", before["ok"]["tool"]).startswith("ERROR"):
                raise SystemExit(f"{name} does not work: {before['ok']['tool']}")
            status, said = apart(fix, folder, flags.split())
            if status not in (0, 1):
                raise SystemExit(f"fix exited {status} on {name}:\n{said}")
            # A name that the fix left undefined would pass for the outage's own error.
            if undefined := undefined_names(folder):
                raise SystemExit(f"fix broke {name}:\n{undefined}")
            after = behaviour()
            verdicts[flags] = judge(before, after)
            if is_verbose:
                print(Path(folder, "app.py").read_text(), said, sep="\n")
                for mode in modes:
                    print(f"{mode}: {before[mode]['tool']!r} -> {after[mode]['tool']!r}")
    return name, verdicts


def warm_up():
    """Load what each run needs once, before the forks."""
    for module in ("botocore.exceptions", "httpx", "langchain_core.tools.structured", "requests"):
        importlib.import_module(module)
    for module in ("cli.fix", "lint.rules.run", "runtime.decorator", "intercept.hooks"):
        importlib.import_module(f"emptyhanded.{module}")
    server = MCPServer("warm")

    @server.tool()
    async def search(q: str) -> list[dict]:
        return []

    asyncio.run(call(server))
    gc.freeze()


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--only", help="a regular expression for names; shows each program")
    only = parser.parse_args().only
    service, dead = HTTPServer(("127.0.0.1", 0), Service), socket.socket()
    dead.bind(("127.0.0.1", 0))
    fork.Process(target=service.serve_forever, daemon=True).start()
    net = NET % (service.server_port, dead.getsockname()[1])
    logging.disable()
    warm_up()
    is_short = False
    for file, floors in FLOORS.items():
        programs = Path(__file__).with_name(file).read_text().split("\n### ")[1:]
        programs = [each for each in programs if re.fullmatch(only or ".*", each.split()[0])]
        counts = {flags: Counter(harmed=0, certified=0, fixed=0, left=0) for flags in FLAGS}
        with ProcessPoolExecutor(1 if only else 2, fork) as pool:
            for name, verdicts in pool.map(partial(measure, net=net, is_verbose=only), programs):
                for flags, (verdict, _) in verdicts.items():
                    counts[flags][verdict] += 1
                labels, details = zip(*verdicts.values(), strict=True)
                print(f"{labels[0]:10}{labels[1]:10}{name:32}{max(details)}", flush=True)
        for (flags, count), floor in zip(counts.items(), floors, strict=True):
            print(f"{file}, fix {flags}: {json.dumps(count)}")
            is_short |= bool(count["harmed"] or count["certified"])
            is_short |= not only and count["fixed"] < floor
    return is_short


if __name__ == "__main__":
    sys.exit(main())
