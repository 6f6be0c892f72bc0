import json
import runpy
import shutil
import subprocess
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
SUPPORT = EXAMPLES / "support"
scripted = runpy.run_path(str(SUPPORT / "scripted.py"))
cases = runpy.run_path(str(SUPPORT / "cases.py"))["cases"]


@pytest.fixture(autouse=True)
def no_real_model(monkeypatch):
    monkeypatch.delenv("SUPPORT_URL", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def python(*arguments):
    command = [sys.executable, "-B", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=280)


def sources(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.py")}


def test_fix_turns_the_before_form_into_the_after_form(folder):
    shutil.copytree(SUPPORT, folder.path, dirs_exist_ok=True)
    assert folder.run("fix", "--unsafe-fixes").returncode == 0
    assert sources(folder.path) == sources(SUPPORT) | sources(SUPPORT / "after")
    assert sources(folder.path) != sources(SUPPORT)


def test_the_questions_are_many_and_none_is_in_both_sets():
    reporting, choosing = list(cases("reporting")), list(cases("choosing"))
    kinds = Counter(case.id.rpartition("-")[2] for case in reporting)
    assert (kinds.pop("empty"), kinds.pop("healthy"), kinds.total(), len(kinds)) == (24, 8, 60, 7)
    questions = [case.input for case in reporting + choosing]
    assert len(set(questions)) == len(questions)


def test_the_agent_calls_tools_through_an_openai_compatible_endpoint(monkeypatch):
    seen = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            seen.append((self.path, self.headers["Authorization"], body["model"], body["messages"]))
            reply = {
                "choices": [{"message": scripted["complete"](body["messages"], body["tools"])}]
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("SUPPORT_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("SUPPORT_MODEL", "small")
        monkeypatch.setenv("SUPPORT_API_KEY", "key")
        done = python(SUPPORT / "agent.py", "Track the parcels of Ada.")
        server.shutdown()
    assert done.stdout == "Here are the parcels for Ada: in Leeds.\n"
    assert [request[:3] for request in seen] == [
        ("/v1/chat/completions", "Bearer key", "small")
    ] * 2
    result = {"role": "tool", "tool_call_id": "call-1", "content": '[{"status": "in Leeds"}]'}
    assert seen[1][3][-1] == result
