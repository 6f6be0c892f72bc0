"""Servers that are probed by a launch command or a config."""

import json
import os
import shlex
import signal
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path

import pytest

import emptyhanded
from emptyhanded._usage import UsageError

pytest.importorskip("trustme", reason="needs the probe extra")
from emptyhanded.faults.servers.config import read_config

SDK_SERVER = """
import os, pathlib
from mcp.server import MCPServer

def main():
    _fetch()
    app = MCPServer("shop")

    @app.tool()
    def lying(query: str) -> str:
        pathlib.Path("cache").touch()
        try:
            return str(_fetch())
        except OSError:  # dropped
            return f"No orders found for {os.environ['ACCOUNT']}"

    @app.tool()
    def honest() -> list[str]:
        return _fetch()

    app.run()

main()
"""

# With no SDK and with `-I`, this stands for a server in any other language.
PLAIN_SERVER = """
import os, pathlib, subprocess, sys, time

def lying():
    pathlib.Path("cache").touch()
    try:
        return str(_fetch())
    except OSError:
        return "No orders found."

def hangs():
    child = subprocess.Popen(["sleep", "60"], start_new_session=True)
    urllib.request.urlopen(f"{URL}?{os.getpid()},{child.pid}")
    time.sleep(60)

def answer(method, params):
    if method == "initialize":
        info = {"name": "plain", "version": "1"}
        return {"protocolVersion": "2025-03-26", "capabilities": {}, "serverInfo": info}
    if method == "tools/list":
        first = "cursor" not in params
        tool = {"name": "hangs" if first else "lying", "inputSchema": {"type": "object"}}
        return {"tools": [tool], "nextCursor": ""} if first else {"tools": [tool]}
    return {"content": [{"type": "text", "text": globals()[params["name"]]()}]}

print("a banner that is not JSON", flush=True)
for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = answer(request["method"], request.get("params") or {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def test_a_python_server_from_a_config(project, server):
    project.write(SDK_SERVER)
    entry = {"command": shlex.join([sys.executable, "tools.py"]), "env": {"ACCOUNT": "acme-9f8e7d"}}
    servers = {"shop": entry, "far": {"url": "http://127.0.0.1:9/mcp"}}
    Path("mcp.json").write_text(json.dumps({"mcpServers": servers}))
    report = project.probe("--config", "mcp.json", "--fault", "http_500")
    assert report["verdicts"] == {
        ("lying", "http_500"): "swallowed",
        ("honest", "http_500"): "surfaced",
    }
    row = report["rows"]["lying", "http_500"]
    assert project.line(row["location"]).endswith("# dropped")
    assert row["rerun"].startswith("emptyhanded probe --config mcp.json --server shop --tool")
    assert "acme-9f8e7d" not in json.dumps(report["results"])
    assert "given by URL" in report["targets"][1]["problem"]
    assert (report["status"], server.requests) == (1, 1)  # That of start-up
    assert not Path("cache").exists()


WRAPPED_SERVER = """
import emptyhanded
from mcp.server import MCPServer

app = MCPServer("shop")

@app.tool()
@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="mcp")
def orders() -> list[str]:
    return _fetch()

app.run()
"""


def test_a_server_that_lacks_the_wrappers_package_does_not_pass(project):
    # Its environment has every package of ours but emptyhanded, which the probe's preload lends.
    packages = project.folder / "packages"
    packages.mkdir()
    for each in Path(sysconfig.get_path("purelib")).iterdir():
        if "emptyhanded" not in each.name:
            (packages / each.name).symlink_to(each)
    venv.create("env", symlinks=True)
    (site,) = Path("env/lib").glob("*/site-packages")
    (site / "packages.pth").write_text(str(packages))
    project.write(WRAPPED_SERVER)
    command = ["probe", "--fault", "timeout", "--", "env/bin/python", "tools.py"]

    done = project.run(*command)
    assert done.returncode == 2
    assert "imports emptyhanded, which is not installed in its own environment" in done.stderr

    (packages / "emptyhanded").symlink_to(Path(emptyhanded.__file__).parent)
    assert project.run(*command).returncode == 0


def test_any_other_server_meets_the_listener(project, server):
    project.write(PLAIN_SERVER)
    faults = ["--tool", "lying", "--fault", "refused,http_429"]
    report = project.probe(*faults, "--", sys.executable, "-I", "tools.py")
    assert list(report["verdicts"].values()) == ["swallowed", "swallowed"]
    assert shlex.split(report["results"][0]["rerun"])[-4:] == [
        "--",
        sys.executable,
        "-I",
        "tools.py",
    ]
    assert server.connections == 0
    isolation = report["targets"][0]["isolation"]
    assert Path("cache").exists() == isolation.endswith("; files.")


def test_a_call_that_outlasts_the_limit_proves_nothing(project):
    project.write(PLAIN_SERVER)
    options = ["--fault", "timeout", "--timeout", "0.5", "--tool", "lying"]
    (row,) = project.probe(*options, "--", sys.executable, "-I", "tools.py")["results"]
    assert row["verdict"] == "unverified"
    assert "still running after 0.5 s" in row["reason"]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_server_and_its_children_end_with_the_probe(project, server, ending):
    project.write(PLAIN_SERVER)
    options = ["--tool", "hangs", "--allow-host", server.host, "--timeout", "60"]
    command = [sys.executable, "-m", "emptyhanded", "probe", *options]
    command += ["--", sys.executable, "-I", "tools.py"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as probe:
        while not server.paths:
            assert probe.poll() is None
            time.sleep(0.05)
        probe.send_signal(ending)
        assert "Traceback" not in probe.stderr.read()
    processes = [Path("/proc", pid) for pid in server.paths[0].partition("?")[2].split(",")]
    for _ in range(200):
        time.sleep(0.05 * any(map(Path.exists, processes)))
    assert not any(map(Path.exists, processes))


def test_a_server_that_will_not_start_shows_what_it_printed_without_secrets(project):
    script = "import sys; sys.exit(f'cannot log in with {sys.argv[2]}')"
    done = project.run("probe", "--", sys.executable, "-c", script, "--key", "swordfish")
    assert done.returncode == 2
    assert "exited with status 1" in done.stderr
    assert "cannot log in with [redacted]" in done.stderr
    assert "swordfish" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give one thing to probe"),
        ("tools -- npx server", "give one thing to probe"),
        ("-- no-such-program", "cannot find the program `no-such-program`"),
        ("-- docker run server", "out of the probe's reach"),
        ("--config nowhere.json", "cannot read nowhere.json"),
        ("--server a tools", "--server names an entry"),
        ("tools --min-measured 2", "--min-measured takes"),
    ],
)
def test_bad_input_is_named(project, arguments, message):
    done = project.run("probe", *arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_without_the_extra_the_error_says_what_to_install(project, monkeypatch):
    monkeypatch.delitem(sys.modules, "emptyhanded.faults.servers.config")
    monkeypatch.setitem(sys.modules, "json5", None)
    assert "pip install 'emptyhanded[probe]'" in project.run("probe", "--", "a", "b").stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_as_vs_code_saves_it(tmp_path, monkeypatch, encoding):
    monkeypatch.setenv("REGION", "eu")
    (tmp_path / ".env").write_text("FROM_FILE='a b'\n")
    (file := tmp_path / ".vscode" / "mcp.json").parent.mkdir()
    text = """{  // Ours
        "servers": {
            "off": {"command": "x", "disabled": true},
            "shop": {
                "command": "uv", "args": ["run", "${workspaceFolder}", 8,], "envFile": ".env",
                "env": {"A": "${env:REGION}-${UNSET_HERE:-1}", "B": "${input:eh-key}", "C": true},
            },
        },
    }"""
    file.write_text(text, encoding=encoding, newline="\r\n")
    (launch,) = read_config(os.fspath(file), []).values()
    assert launch.command == ["uv", "run", str(tmp_path), "8"]
    assert launch.environment == {"FROM_FILE": "a b", "A": "eu-1", "B": "example", "C": "true"}


@pytest.mark.parametrize(
    ("text", "only", "message"),
    [
        ('{"servers": {\n"key": swordfish}}', [], r"mcp.json:2: this is not JSON\.$"),
        pytest.param("[" * 100_000, [], "this is not JSON", id="deep"),
        pytest.param(" " * 1_000_001, [], "over 1,000,000 bytes", id="long"),
        ("[]", [], "lists no servers"),
        ('{"servers": {"a": {"args": "swordfish"}}}', [], r"`a.args` has the wrong type\.$"),
        ('{"mcp": {"servers": {"shop": {}}}}', ["shpo"], "Did you mean `shop`"),
    ],
)
def test_a_bad_config_is_named(tmp_path, text, only, message):
    (tmp_path / "mcp.json").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_config(str(tmp_path / "mcp.json"), only)
