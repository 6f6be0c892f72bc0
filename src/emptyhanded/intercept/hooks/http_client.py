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
from emptyhanded.intercept.observing import (
    Request,
    by_status,
    http_request,
    observe_calls,
    observe_errors,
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
            reply = None if fault.kind == "timeout" else replies.reply_to(fault)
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
    return replies.request(method, *_destination(connection, url))


def _destination(connection: Any, url: str) -> tuple[str, int | None]:
    """Through a proxy, it is the final host that counts."""
    if url and url.startswith("http://"):
        address = urlsplit(url)
        return address.hostname or "", address.port or 80
    if tunnel := getattr(connection, "_tunnel_host", None):
        return tunnel, connection._tunnel_port
    return connection.host, connection.port


def _refusal(connection: Any) -> Exception:
    refused = connection_refused()
    urllib3 = sys.modules.get("urllib3")
    if not (urllib3 and isinstance(connection, urllib3.connection.HTTPConnection)):
        return refused
    message = f"Failed to establish a new connection: {refused}"
    error: Exception = urllib3.exceptions.NewConnectionError(connection, message)
    error.__cause__ = refused
    return error


def observe(patches: Patches, client: ModuleType) -> None:
    """A request takes three calls here, so its connection remembers it from one to the next."""

    def begin(connection: Any, method: str, url: str, *_: Any, **__: Any) -> Request:
        return http_request(method, *_destination(connection, url), url, None)

    def add_body(connection: Any, message_body: Any = None, **_: Any) -> Request | None:
        if message_body is None or not (request := remembered(connection)):
            return None
        return request._replace(fingerprint=with_body(request.fingerprint, message_body))

    connection = client.HTTPConnection
    observe_calls(patches, connection, "putrequest", begin, None, remember=True)
    observe_calls(patches, connection, "endheaders", add_body, None, remember=True)
    observe_calls(patches, connection, "getresponse", remembered, by_status("status"))
    observe_calls(patches, client.HTTPResponse, "read", remembered, None)


def observe_urllib3(patches: Patches, urllib3: ModuleType) -> None:
    def describe(pool: Any, method: str, url: str, body: Any = None, *_: Any, **__: Any) -> Request:
        return http_request(method, *_destination(pool, url), url, body)

    observe_calls(patches, urllib3.HTTPConnectionPool, "urlopen", describe, by_status("status"))
    observe_calls(patches, urllib3.HTTPResponse, "read", remembered, None)
    observe_errors(patches, urllib3.exceptions.ProtocolError, "http")  # A broken chunk.


def observe_requests(patches: Patches, library: ModuleType) -> None:
    def describe(response: Any, **_: Any) -> Request | None:
        is_due = replies.should_be_json(response.status_code, response.headers)
        return remembered(response.raw) if is_due else None

    observe_calls(patches, library.Response, "json", describe, None)
