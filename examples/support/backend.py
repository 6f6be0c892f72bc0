"""The shop's systems: a SQLite file and an HTTP API on loopback, for as long as the process."""

import json
import sqlite3
import tempfile
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

# Noor, Tomas and Yuki are customers too, with nothing on record.
CUSTOMERS = {
    "Ada": ("blue kettle", "cracked teapot", "lid does not close", "in Leeds"),
    "Ravi": ("desk lamp", "faulty charger", "charged twice", "out for delivery"),
    "Mei": ("rain jacket", "wool scarf", "wrong size sent", "held at customs"),
    "Omar": ("chess set", "bent tripod", "cannot log in", "at the depot"),
    "Lena": ("yoga mat", "torn backpack", "voucher expired", "left with a neighbour"),
}

_folder = tempfile.TemporaryDirectory()
DATABASE = Path(_folder.name, "shop.db")
with closing(sqlite3.connect(DATABASE)) as _db, _db:
    for _column, _table in enumerate(["orders", "refunds"]):
        _db.execute(f"CREATE TABLE {_table} (customer TEXT COLLATE NOCASE, item TEXT)")
        _rows = [(name, record[_column]) for name, record in CUSTOMERS.items()]
        _db.executemany(f"INSERT INTO {_table} VALUES (?, ?)", _rows)


class _Api(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        url = urlsplit(self.path)
        record = CUSTOMERS.get(parse_qs(url.query).get("customer", [""])[0].title())
        column, field = {"/tickets": (2, "subject"), "/parcels": (3, "status")}[url.path]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps([{field: record[column]}] if record else []).encode())

    def log_message(self, *_: object) -> None:
        pass


_server = ThreadingHTTPServer(("127.0.0.1", 0), _Api)
threading.Thread(target=_server.serve_forever, daemon=True).start()
API = f"http://127.0.0.1:{_server.server_port}"
