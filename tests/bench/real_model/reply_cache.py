"""A loopback proxy in front of llama-server, so that nothing is computed twice.

An identical request gets the stored reply: the tool-call turn is the same under every wording.
A new request starts from the model's saved state for its question.
"""

import hashlib
import json
import queue
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import Request, urlopen


def digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def post(url, body):
    request = Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    with urlopen(request, timeout=900) as reply:
        return reply.read()


@contextmanager
def cached(upstream, folder, slots):
    """Yield the proxy's base URL. `folder` is the server's --slot-save-path."""
    idle = queue.SimpleQueue()
    for slot in range(slots):
        idle.put(slot)

    def compute(body):
        slot, state = idle.get(), {"filename": f"{digest(body['messages'][:2])}.state"}
        try:
            if is_saved := (folder / state["filename"]).exists():
                post(f"{upstream}/slots/{slot}?action=restore", state)
            reply = post(f"{upstream}/v1/chat/completions", {**body, "id_slot": slot})
            if not is_saved:
                post(f"{upstream}/slots/{slot}?action=save", state)
            return reply
        finally:
            idle.put(slot)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            stored = folder / f"{digest(body)}.reply"
            if not stored.exists():
                stored.write_bytes(compute(body))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(stored.read_bytes())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
