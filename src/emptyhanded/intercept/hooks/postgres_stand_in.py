"""Just enough of a PostgreSQL server, on loopback, for one connection to open.

It acknowledges transaction control and hangs up on anything else. It must never answer a query:
a connection that outlives its scope would take that for a real, empty result.
"""

import socket
import struct
import threading
from contextlib import suppress

from emptyhanded.intercept.scope import passing

_SETTINGS = {
    "server_version": "15.0",
    "client_encoding": "UTF8",
    "DateStyle": "ISO, MDY",
    "standard_conforming_strings": "on",
}
# The command, and the state of the transaction after it.
_CONTROL = {
    b"BEGIN": b"T",
    b"SAVEPOINT": b"T",
    b"RELEASE": b"T",
    b"ROLLBACK TO": b"T",
    b"ROLLBACK": b"I",
    b"COMMIT": b"I",
}


def start_stand_in() -> int:
    """Return its port."""
    listener = socket.create_server(("127.0.0.1", 0))
    listener.settimeout(10)
    port: int = listener.getsockname()[1]
    with passing():
        threading.Thread(target=_serve, args=(listener,), daemon=True).start()
    return port


def _serve(listener: socket.socket) -> None:
    with suppress(OSError, struct.error), passing():  # The client may leave at any point.
        with listener:
            client, _ = listener.accept()
        with client, client.makefile("rb") as incoming:

            def read_body() -> bytes:
                (size,) = struct.unpack("!i", incoming.read(4))
                return incoming.read(size - 4)

            def send(kind: bytes, body: bytes) -> None:
                client.sendall(kind + struct.pack("!i", len(body) + 4) + body)

            read_body()
            send(b"R", struct.pack("!i", 0))
            for name, value in _SETTINGS.items():
                send(b"S", f"{name}\0{value}\0".encode())
            send(b"Z", b"I")
            while incoming.read(1) == b"Q":
                query = read_body()
                command = next(filter(query.startswith, _CONTROL), None)
                if command is None:
                    return
                send(b"C", command + b"\0")
                send(b"Z", _CONTROL[command])
