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
from emptyhanded.intercept.hooks.responses import reading
from emptyhanded.intercept.observing import (
    Request,
    by_status,
    http_request,
    observe_calls,
    remembered,
    with_body,
)
from emptyhanded.intercept.patches import Patches
from emptyhanded.intercept.scope import Attempt, decide, injecting, passing, would_fail


class _ScriptedSocket(socket.socket):
    """Discards what is sent. Reading gives the reply, or times out if there is none."""

    def __init__(self, reply: bytes | None) -> None:
        with passing():
            ours, theirs = socket.socketpair()
            if reply:
                with theirs:
                    # All of it must fit, since nothing reads until this returns.
                    theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2 * len(reply))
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

    def recv(self, *args: Any) -> bytes:
        if self._silent:
            raise timed_out()
        return super().recv(*args)

    def recv_into(self, *args: Any) -> int:
        if self._silent:
            raise timed_out()
        return super().recv_into(*args)


def install(patches: Patches, client: ModuleType) -> None:
    @patches.wrap(client.HTTPConnection, "putrequest")
    def begin(
        original: Any, connection: Any, method: str, url: str, *args: Any, **kwargs: Any
    ) -> Any:
        if scripted := failing_socket(connection, method, url):
            connection.sock = scripted
        return original(connection, method, url, *args, **kwargs)

    @patches.wrap(client.HTTPConnection, "send")
    def send(original: Any, *args: Any, **kwargs: Any) -> Any:
        with passing():
            return original(*args, **kwargs)

    patches.wrap(client.HTTPConnection, "connect")(connect)
    if hasattr(client, "HTTPSConnection"):
        patches.wrap(client.HTTPSConnection, "connect")(connect)


def failing_socket(connection: Any, method: str, url: str) -> socket.socket | None:
    """The socket on which this request must fail, or None to let it happen."""
    if not injecting() or not (fault := decide(_request(connection, method, url))):
        return None
    if connection.sock:
        connection.sock.close()
        connection.sock = None
    if fault.kind == "refused":
        raise _refusal(connection)
    reply = None if fault.kind == "timeout" else replies.reply_to(fault)
    return _ScriptedSocket(reply.on_the_wire(method) if reply else None)


def connect(original: Any, connection: Any) -> None:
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
    return replies.request(method, *destination(connection, url))


def destination(connection: Any, url: str) -> tuple[str, int | None]:
    """Through a proxy, it is the final host that counts."""
    if url and url.startswith("http://"):
        address = urlsplit(url)
        return address.hostname or "", address.port or 80
    if tunnel := getattr(connection, "_tunnel_host", None):
        return tunnel, getattr(connection, "_tunnel_port", connection.port)  # A pool has none.
    return connection.host, connection.port


def _refusal(connection: Any) -> Exception:
    refused = connection_refused()
    packages = (base.__module__.partition(".")[0] for base in type(connection).__mro__)
    if not (name := next((each for each in packages if each.startswith("urllib3")), None)):
        return refused
    message = f"Failed to establish a new connection: {refused}"
    error: Exception = sys.modules[name].exceptions.NewConnectionError(connection, message)
    error.__cause__ = refused
    return error


def observe(patches: Patches, client: ModuleType) -> None:
    """A request takes three calls here, so its connection remembers it from one to the next."""

    def begin(connection: Any, method: str, url: str, *_: Any, **__: Any) -> Request:
        return http_request(method, *destination(connection, url), url, None)

    def add_body(connection: Any, message_body: Any = None, **_: Any) -> Request | None:
        if message_body is None or not (request := remembered(connection)):
            return None
        return request._replace(fingerprint=with_body(request.fingerprint, message_body))

    connection = client.HTTPConnection
    observe_calls(patches, connection, "putrequest", begin, None, remember=True)
    observe_calls(patches, connection, "endheaders", add_body, None, remember=True)
    observe_calls(patches, connection, "getresponse", remembered, by_status("status"))
    observe_calls(patches, client.HTTPResponse, "read", reading, None)
