"""http.client, and so urllib, urllib3, requests and boto3.

The connection is given a socket that already holds the reply. The libraries' own parsing, retries
and translation of errors then run as they would against a real server.
"""

import socket
import sys
from dataclasses import replace
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from emptyhanded.intercept.hooks import replies
from emptyhanded.intercept.hooks.errors import connection_refused, timed_out
from emptyhanded.intercept.patches import Patches
from emptyhanded.intercept.scope import Attempt, decide, injecting, passing, would_fail


class _ScriptedSocket(socket.socket):
    """Discards what is sent. Reading gives the reply, or times out if there is none."""

    def __init__(self, reply: bytes | None) -> None:
        with passing():
            ours, theirs = socket.socketpair()
            if reply:
                with theirs:
                    theirs.sendall(reply)
        super().__init__(fileno=ours.detach())
        # Kept open while there is no reply, since botocore polls the socket itself.
        self._silent = None if reply else theirs

    def close(self) -> None:
        if self._silent:
            self._silent.close()
        super().close()

    def sendall(self, *args: Any) -> None:
        pass

    def recv_into(self, *args: Any) -> int:
        if self._silent:
            raise timed_out()
        return super().recv_into(*args)


def install(patches: Patches, client: ModuleType) -> None:
    @patches.wrap(client.HTTPConnection, "putrequest")
    def begin(
        original: Any, connection: Any, method: str, url: str, *args: Any, **kwargs: Any
    ) -> Any:
        if injecting() and (fault := decide(_request(connection, method, url))):
            if connection.sock:
                connection.sock.close()
                connection.sock = None
            if fault.kind == "refused":
                raise _refusal(connection)
            reply = replies.REPLIES.get(fault.kind)
            connection.sock = _ScriptedSocket(reply.on_the_wire(method) if reply else None)
        return original(connection, method, url, *args, **kwargs)

    @patches.wrap(client.HTTPConnection, "send")
    def send(original: Any, *args: Any, **kwargs: Any) -> Any:
        with passing():
            return original(*args, **kwargs)

    patches.wrap(client.HTTPConnection, "connect")(_connect)
    if hasattr(client, "HTTPSConnection"):
        patches.wrap(client.HTTPSConnection, "connect")(_connect)


def install_urllib3(patches: Patches, urllib3: ModuleType) -> None:
    patches.wrap(urllib3.connection.HTTPConnection, "connect")(_connect)
    patches.wrap(urllib3.connection.HTTPSConnection, "connect")(_connect)


def _connect(original: Any, connection: Any) -> None:
    """urllib3 connects ahead of an HTTPS request. One that is going to fail must not."""
    request = _request(connection, "connect")
    if not would_fail(request):
        with passing():
            original(connection)
    elif decide(replace(request, fits=("refused",), opening=True, harmless=True)):
        raise _refusal(connection)
    else:
        connection.is_verified = True  # Or urllib3 warns of a certificate that it never saw.


def _request(connection: Any, method: str, url: str = "") -> Attempt:
    """Through a proxy, it is the final host that counts."""
    if url and url.startswith("http://"):
        address = urlsplit(url)
        return replies.request(method, address.hostname or "", address.port or 80)
    if tunnel := getattr(connection, "_tunnel_host", None):
        return replies.request(method, tunnel, connection._tunnel_port)
    return replies.request(method, connection.host, connection.port)


def _refusal(connection: Any) -> Exception:
    refused = connection_refused()
    urllib3 = sys.modules.get("urllib3")
    if not (urllib3 and isinstance(connection, urllib3.connection.HTTPConnection)):
        return refused
    message = f"Failed to establish a new connection: {refused}"
    error: Exception = urllib3.exceptions.NewConnectionError(connection, message)
    error.__cause__ = refused
    return error
