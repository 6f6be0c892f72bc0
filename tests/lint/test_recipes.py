"""The recipes in docs/adopting.md, with the real programs."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return list(
        map(textwrap.dedent, re.findall(rf"^ *```{language}\n(.*?)^ *```", text, re.M | re.S))
    )


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not on the PATH")


@pytest.fixture
def editor(folder, monkeypatch, tmp_path):
    """A project whose file is clean on disk, with our environment active."""
    pytest.importorskip("pylsp")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for name in ("CACHE", "CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(tmp_path / "home"))
    folder.write(".flake8", blocks("adopting.md", "ini")[0])
    folder.write("a.py", "")
    return folder


def test_five_minutes_and_then_ci(folder):
    shutil.copytree(ROOT / "examples/helpdesk", ".", dirs_exist_ok=True)
    folder.write("vendor/old.py", "print 'hello'")
    folder.write("pyproject.toml", blocks("adopting.md", "toml")[0])
    runs = [folder.run(*line.split()[1:]) for line in blocks("adopting.md", "sh")[0].splitlines()]
    assert [run.status for run in runs] == [0, 0]
    assert runs[1].out == blocks("adopting.md", "text")[0]

    jobs = "".join(path.read_text() for path in sorted((ROOT / "examples/ci").iterdir()))
    commands = [shlex.split(each) for each in re.findall(r"emptyhanded (check [^>\n]*)", jobs)]
    assert [folder.run(*command).status for command in commands] == [0, 0, 0]
    folder.write("new.py")
    runs = [folder.run(*command) for command in commands]
    assert [(run.status, "new.py" in run.out) for run in runs] == [(1, True), (0, True), (1, True)]


@pytest.mark.parametrize(
    ("pass_filenames", "left"), [(True, ["EH201", "EH202"]), (False, ["EH201"])]
)
def test_pre_commit_stops_once_for_a_shrunk_baseline(folder, tmp_path, pass_filenames, left):
    pytest.importorskip("pre_commit")
    shutil.copytree(ROOT / "examples/helpdesk", ".", dirs_exist_ok=True)
    folder.write("pyproject.toml", blocks("adopting.md", "toml")[0])
    folder.run("check", "--write-baseline")
    entry = f"{shlex.quote(sys.executable)} -m emptyhanded check --force-exclude"
    hook = {"id": "check", "name": "check", "language": "system", "entry": entry}
    hooks = [hook | {"pass_filenames": pass_filenames}]
    folder.write(
        ".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": hooks}]})
    )
    folder.write("tickets.py", folder.read("tickets.py").replace("return []", "raise"))
    subprocess.run(["git", "init"], check=True, capture_output=True)
    command = [sys.executable, "-m", "pre_commit", "run", "--files", "tickets.py"]
    environment = {**os.environ, "PRE_COMMIT_HOME": str(tmp_path / "cache")}
    for status in (1, 0):
        subprocess.run(["git", "add", "."], check=True)
        assert subprocess.run(command, env=environment, capture_output=True).returncode == status
    assert re.findall(r"EH\d+", folder.read("emptyhanded-baseline.json")) == left


@needs("actionlint")
def test_the_workflow_passes_actionlint():
    workflow = (ROOT / "examples/ci/github.yml").read_text()
    run = subprocess.run(["actionlint", "-"], input=workflow, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "")


@pytest.mark.parametrize("is_told", [True, False])
def test_ruff_keeps_our_comments_only_if_told(folder, is_told):
    folder.write("a.py")
    folder.run("check", "--add-noqa")
    folder.write("pyproject.toml", blocks("adopting.md", "toml")[1] if is_told else "")
    command = ["check", "--no-cache", "--fix", "--preview", "--select", "RUF100,RUF102"]
    subprocess.run([sys.executable, "-m", "ruff", *command], check=True, capture_output=True)
    assert folder.found() == ([] if is_told else ["a.py:4 EH101"])


class LanguageServer:
    def __init__(self, process):
        self._process = process

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def receive(self):
        headers = b"".join(iter(lambda: self._process.stdout.readline().strip(), b""))
        return json.loads(self._process.stdout.read(int(re.search(rb"Length: (\d+)", headers)[1])))

    def diagnostics(self):
        while (message := self.receive()).get("method") != "textDocument/publishDiagnostics":
            pass
        return [(d["code"], d["range"]["start"]["line"]) for d in message["params"]["diagnostics"]]


@pytest.fixture
def server(editor):
    command = [sys.executable, "-m", "pylsp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        yield LanguageServer(process)
        watchdog.cancel()
        process.kill()


def test_a_language_server_reports_on_an_unsaved_buffer(editor, server):
    plugins = {
        name: {"enabled": name == "flake8"}
        for name in ("flake8", "mccabe", "pycodestyle", "pyflakes")
    }
    settings = {"pylsp": {"configurationSources": ["flake8"], "plugins": plugins}}
    server.send("initialize", {"rootUri": editor.path.as_uri(), "capabilities": {}}, id=1)
    assert "capabilities" in server.receive()["result"]
    server.send("workspace/didChangeConfiguration", {"settings": settings})

    document = {"uri": (editor.path / "a.py").as_uri(), "languageId": "python", "version": 1}
    text = "import os\n" + editor.swallow
    server.send("textDocument/didOpen", {"textDocument": document | {"text": text}})
    assert server.diagnostics() == [("EH101", 4)]
    changes = [{"text": text.replace("return []", "raise")}]
    server.send(
        "textDocument/didChange",
        {"textDocument": document | {"version": 2}, "contentChanges": changes},
    )
    assert server.diagnostics() == []
    assert editor.read("a.py") == ""


@needs("nvim")
def test_neovim_shows_a_finding_as_it_is_typed(editor):
    editor.write("init.lua", (ROOT / "examples/editors/init.lua").read_text())
    editor.write("typed.txt")
    editor.write(
        "type.lua",
        """
        vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.fn.readfile("typed.txt"))
        vim.wait(90000, function() return #vim.diagnostic.get(0) > 0 end)
        for _, each in ipairs(vim.diagnostic.get(0)) do
          io.stdout:write(each.code, " ", each.lnum + 1, "\\n")
        end
        """,
    )
    command = ["nvim", "--headless", "-n", "-u", "init.lua", "a.py", "+luafile type.lua", "+qa!"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert run.stdout == "EH101 4\n", run.stderr
    assert editor.read("a.py") == ""
