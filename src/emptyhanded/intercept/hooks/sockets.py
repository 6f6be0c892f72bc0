"""The backstop: Python's own sockets, for the libraries that have no hook."""

import errno
import socket
import sys
import traceback
import weakref
from contextlib import suppress
from types import ModuleType
from typing import Any

from emptyhanded.intercept.hooks.errors import connection_refused, timed_out
from emptyhanded.intercept.observing import Describe, Observer, Request, address, observe_calls
from emptyhanded.intercept.patches import Patches
from emptyhanded.intercept.scope import Attempt, decide, injecting, passing, state

# Sockets that belong to a library with a hook, which decides for them. Those libraries also
# write outside their hooks, as when they close a TLS session.
_spoken_for: weakref.WeakSet[socket.socket] = weakref.WeakSet()
_ANY_IPV6 = "[IPv6]"


def install(patches: Patches, module: ModuleType) -> None:
    @patches.wrap(module, "create_connection")
    def create_connection(original: Any, address: Any, *args: Any, **kwargs: Any) -> Any:
        # Before the name is resolved, so that a fault can be aimed at the name.
        if not injecting():
            return original(address, *args, **kwargs)
        if error := _failure(address, opening=True):
            raise error
        with passing():
            connected = original(address, *args, **kwargs)
        _spoken_for.discard(connected)
        return connected

    @patches.wrap(module.socket, "connect")
    def connect(original: Any, sock: socket.socket, address: Any) -> Any:
        if _may_fail(sock) and (error := _failure(address, opening=True)):
            raise error
        return original(sock, address)

    @patches.wrap(module.socket, "connect_ex")
    def connect_ex(original: Any, sock: socket.socket, address: Any) -> Any:
        if _may_fail(sock) and (error := _failure(address, opening=True)):
            return error.errno or errno.EAGAIN
        return original(sock, address)

    @patches.wrap(module.socket, "sendto")
    def sendto(original: Any, sock: socket.socket, *args: Any) -> Any:
        if _may_fail(sock) and (error := _failure(args[-1], opening=False)):
            raise error
        return original(sock, *args)

    @patches.wrap(module, "socketpair")
    def socketpair(original: Any, *args: Any, **kwargs: Any) -> Any:
        # An event loop wakes itself with a pair. Windows makes one by connecting over loopback.
        with passing():
            pair = original(*args, **kwargs)
        _spoken_for.update(pair)
        return pair

    for name in ("send", "sendall", "sendmsg", "sendfile"):
        if hasattr(module.socket, name):
            patches.wrap(module.socket, name)(_send)


def install_tls(patches: Patches, ssl: ModuleType) -> None:
    for name in ("send", "write"):
        patches.wrap(ssl.SSLSocket, name)(_send)


def _send(original: Any, sock: socket.socket, *args: Any, **kwargs: Any) -> Any:
    if _may_fail(sock) and (error := _failure(_peer(sock), opening=False)):
        # Some clients ignore a failed send and wait for the reply. This wakes them.
        with suppress(OSError):
            socket.socket.shutdown(sock, socket.SHUT_RDWR)
        raise error
    return original(sock, *args, **kwargs)


def _may_fail(sock: socket.socket) -> bool:
    if state.get().passing:
        _spoken_for.add(sock)
    return injecting() and sock not in _spoken_for


def _peer(sock: socket.socket) -> Any:
    try:
        return sock.getpeername()
    except OSError:
        return None


def _is_waking_a_loop() -> bool:
    """For the pair of a loop that is older than the hooks."""
    return any(
        frame.f_code.co_name == "_write_to_self"
        for frame, _ in traceback.walk_stack(sys._getframe())
    )


def _failure(address: Any, *, opening: bool) -> OSError | None:
    if not address or _is_waking_a_loop():  # A pair has no address, except on Windows.
        return None
    host, port = address[:2] if isinstance(address, tuple | list) else (address, None)
    operation = "connect" if opening else "send"
    fault = decide(Attempt("socket", operation, ("refused", "timeout"), str(host), port, opening))
    if fault is None:
        return None
    return timed_out() if fault.kind == "timeout" else connection_refused()


def observe(patches: Patches, module: ModuleType) -> None:
    def connecting(address: Any, *_: Any, **__: Any) -> Request:
        return _describe("connect", address)

    def connecting_socket(sock: socket.socket, address: Any) -> Request | None:
        if sock.family == socket.AF_INET6:
            address = _ANY_IPV6, address[1]
        return _describe("connect", address) if _blocks(sock) else None

    def connected(watching: Observer, describe: Describe, sock: Any, result: Any) -> None:
        if watching.has_failures and (request := describe()):
            watching.succeeded(request)
            # A client tries a host's IPv6 address first, and then its IPv4 address.
            watching.succeeded(_describe("connect", (_ANY_IPV6, request.target.rpartition(":")[2])))

    def resolving(
        host: Any, port: Any, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0
    ) -> Request | None:
        return None if flags & socket.AI_NUMERICHOST else _describe("resolve", (host, None))

    observe_calls(patches, module, "create_connection", connecting)
    observe_calls(patches, module, "getaddrinfo", resolving)
    observe_calls(patches, module.socket, "connect", connecting_socket, connected)
    for name in ("send", "sendall", "recv", "recv_into"):
        observe_calls(patches, module.socket, name, _exchanging(name))


def observe_tls(patches: Patches, ssl: ModuleType) -> None:
    for name in ("send", "read", "do_handshake"):
        observe_calls(patches, ssl.SSLSocket, name, _exchanging(name))


def observe_loop(patches: Patches, module: ModuleType) -> None:
    def connecting(
        loop: Any, protocol_factory: Any, host: Any = None, port: Any = None, **_: Any
    ) -> Request | None:
        return _describe("connect", (host, port)) if host else None

    observe_calls(patches, module.BaseEventLoop, "create_connection", connecting)


def observe_streams(patches: Patches, module: ModuleType) -> None:
    def receiving(reader: Any, *_: Any, **__: Any) -> Request | None:
        if not isinstance(reader.exception(), OSError):  # The end of a stream is no failure.
            return None
        return _describe("receive", reader._transport.get_extra_info("peername"))

    # Clients cancel their reading task whenever they close.
    for name in ("read", "readuntil", "readexactly"):
        observe_calls(patches, module.StreamReader, name, receiving, None, cancelling_fails=False)


def _describe(operation: str, peer: Any) -> Request:
    host, port = peer[:2] if isinstance(peer, tuple | list) else (peer or "", None)
    return Request("socket", operation, address(host, port))


def _exchanging(method: str) -> Describe:
    operation = "send" if method.startswith("send") else "receive"

    def describe(sock: socket.socket, *_: Any, **__: Any) -> Request | None:
        return _describe(operation, _peer(sock)) if _blocks(sock) else None

    return describe


def _blocks(sock: socket.socket) -> bool:
    """A socket that does not block raises in normal use, and belongs to an event loop."""
    return sock.gettimeout() != 0
