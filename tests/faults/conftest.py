"""Loopback servers, and a way to run the command on a module written in the test."""

import io
import json
import socket
import subprocess
import textwrap
import threading
from contextlib import redirect_stderr, redirect_stdout
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from emptyhanded.cli import main
from emptyhanded.intercept.hooks.replies import REPLIES

# These need the real libraries and servers. `.ci/faults` names the folder, which collects it.
collect_ignore = ["conformance"]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def read_body(self):
        """What is left unread would be taken for the next request, and close the connection."""
        if self.headers.get("Transfer-Encoding") != "chunked":  # As boto3 sends over HTTPS.
            self.rfile.read(int(self.headers.get("Content-Length") or 0))
            return
        while size := int(self.rfile.readline(), 16):
            self.rfile.read(size + len(b"\r\n"))
        self.rfile.readline()

    def answer(self):
        self.read_body()
        self.server.requests += 1
        self.server.paths.append(self.path)
        failure = self.server.failure
        if failure == "timeout":
            self.server.closing.wait(5)
            self.close_connection = True
            return
        healthy = b"" if self.command == "PUT" else b'{"results": ["real"]}'
        status, body = REPLIES[failure] if failure else (200, healthy)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_HEAD = answer

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    """Healthy until `failure` names a kind of fault. It counts what reaches it."""

    request_queue_size = 1024

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.failure = None
        self.requests = self.connections = 0
        self.paths = []
        self.closing = threading.Event()
        self.port = self.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}/"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def get_request(self):
        self.connections += 1
        return super().get_request()

    def handle_error(self, request, client_address):
        pass  # Clients hang up on purpose.

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


@pytest.fixture
def start_server():
    started = []

    def start(tls=None):
        started.append(Server(tls))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def refusing_port():
    """A port of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


class Project:
    """A folder with a `tools.py`, in which `URL` is the test's server and `fetch` reads it."""

    def __init__(self, folder, server):
        self.folder = folder
        self.header = (
            f"import json, urllib.request\nURL = {server.url!r}\n"
            "def _fetch(): return json.load(urllib.request.urlopen(URL, timeout=5))['results']\n"
        )

    def write(self, source, name="tools.py"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.header + textwrap.dedent(source), encoding="utf-8")

    def run(self, *arguments):
        # The probe starts a process of its own, so a second one here would only cost time.
        with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
            status = main(arguments)
        return subprocess.CompletedProcess(arguments, status, stdout.getvalue(), stderr.getvalue())

    def probe(self, *arguments):
        """Return the JSON report, with the exit status and the rows by tool and fault."""
        done = self.run("probe", "--output-format", "json", *arguments)
        assert done.returncode in (0, 1) and done.stdout, done.stderr
        report = json.loads(done.stdout)
        rows = {(row["tool"], row["fault"]): row for row in report["results"]}
        verdicts = {key: row["verdict"] for key, row in rows.items()}
        return report | {"status": done.returncode, "rows": rows, "verdicts": verdicts}

    def line(self, location):
        lines = Path(location["filename"]).read_text(encoding="utf-8").splitlines()
        return lines[location["row"] - 1].strip()


@pytest.fixture
def project(tmp_path, server, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path, server)
