"""The child's end of the control channel."""

import atexit
import json
import os
import pkgutil
import socket
import threading
from contextlib import ExitStack
from typing import Any

from emptyhanded.intercept.hooks import installed
from emptyhanded.intercept.scope import passing

VARIABLE = "EMPTYHANDED_CHANNEL"

_for_good = ExitStack()


def start() -> None:
    """Hook the I/O libraries before the program imports them, and run the parent's entry point."""
    settings = json.loads(os.environ[VARIABLE])
    for name, value in settings["restore"].items():
        given = os.environ.pop(name, "")
        os.environ.update({} if value is None else {name: value})
        os.putenv(name, given)
    _for_good.enter_context(installed())
    atexit.register(_for_good.close)  # Any later, and the import system is gone.
    link = Link(settings["port"], settings["token"], settings["label"])
    pkgutil.resolve_name(settings["entry"])(link)


class Link:
    """Connects on first use, so that a launcher which happens to be Python never does."""

    def __init__(self, port: int, token: str, label: str) -> None:
        self._port = port
        self._token = token
        self._label = label
        self._lock = threading.RLock()
        self._connected_in: int | None = None

    def ask(self, kind: str, /, **fields: Any) -> Any:
        """Return the parent's answer, or None once the parent has closed the channel."""
        message = {"kind": kind, "label": self._label, "pid": os.getpid(), **fields}
        with self._lock, passing():
            try:
                if self._connected_in != os.getpid():  # A forked worker needs its own connection.
                    self._connect()
                self._socket.sendall(json.dumps(message, default=str).encode() + b"\n")
                return json.loads(self._answers.readline() or "null")
            except OSError:  # noqa: EH106 - with no parent, the program runs untouched
                return None

    def _connect(self) -> None:
        self._socket = socket.create_connection(("127.0.0.1", self._port))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.sendall(f"{self._token}\n".encode())
        self._answers = self._socket.makefile("rb")
        self._connected_in = os.getpid()
