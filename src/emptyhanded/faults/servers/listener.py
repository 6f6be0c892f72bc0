"""The loopback listener that stands in for every host, for I/O that no hook can reach.

Connections come through proxy variables, from the Node preload, or from a network namespace.
Until the first call they are passed on untouched. From then on a scope decides each request.
"""

import json
import re
import selectors
import socket
import ssl
import struct
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import h11

from emptyhanded.faults.recording.sites import OutsideAttempt
from emptyhanded.faults.servers import upstream
from emptyhanded.faults.servers.names import Names
from emptyhanded.faults.servers.trust import Authority
from emptyhanded.intercept.fault import Fault
from emptyhanded.intercept.hooks import replies
from emptyhanded.intercept.scope import Attempt, Scope, State, decide, using

_NODE_PRELOAD = Path(__file__).with_name("node_preload.cjs")
_PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
_TLS_HANDSHAKE = b"\x16"
_HTTP_START = re.compile(rb"[A-Z]{3,8} (?:/|https?:)")
_WEB_PORTS = (80, 443)
_GREETING_SECONDS = 2  # A client that is silent for this long expects the server to speak first.
_NODE_TIMEOUT_SECONDS = 1  # After the preload's shortened timers have had their turn.
_QUIET_SECONDS, _LONGEST_SETTLING = 0.3, 3

Destination = tuple[str, int]


class Listener:
    """Listens until it is closed.

    Attributes:
        trouble: Why a connection of the current call could not be given its fault.
        left_early: The host of a TLS connection that the client left without a request.
        ports: Those to which start-up connected.
    """

    def __init__(self, folder: Path) -> None:
        self.trouble: str | None = None
        self.left_early: str | None = None
        self.ports: set[int] = set()
        self._folder = folder
        self._authority = Authority()
        self._names = Names()
        self._scope: Scope | None = None
        self._call_ended = threading.Event()
        self._idle: set[socket.socket] = set()
        self._last_connection = 0.0
        self._closed = threading.Event()
        self._namespace_ended = threading.Event()
        own = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
        self.proxy_port, self.node_port = (each.getsockname()[1] for each in own)
        self._serve(own, self._closed)

    def variables(self, environment: Mapping[str, str]) -> dict[str, str]:
        """What a server's environment needs, for its connections to come here."""
        options = (
            f"{environment.get('NODE_OPTIONS', '')} --require {json.dumps(str(_NODE_PRELOAD))}"
        )
        return {
            **dict.fromkeys(_PROXY_VARIABLES, f"http://127.0.0.1:{self.proxy_port}"),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), ""),
            **self._authority.variables(environment, self._folder),
            "NODE_OPTIONS": options.strip(),
            "EMPTYHANDED_LISTENER": json.dumps(
                {"port": self.node_port, "folder": str(self._folder)}
            ),
        }

    def serve_namespace(self, sockets: list[socket.socket]) -> None:
        """Take over the sockets of a namespace, in place of the last one's."""
        self._namespace_ended.set()
        self._namespace_ended = threading.Event()
        if sockets:
            self._serve(sockets, self._namespace_ended)

    def pass_everything(self) -> None:
        self._scope = None

    def settle(self) -> None:
        """Wait for start-up's background requests, which would be taken for a tool's."""
        began = time.monotonic()
        while (now := time.monotonic()) < max(self._last_connection, began) + _QUIET_SECONDS:
            if now > began + _LONGEST_SETTLING:
                return
            time.sleep(0.02)

    @contextmanager
    def deciding(self, scope: Scope) -> Iterator[None]:
        self._scope, self._call_ended = scope, threading.Event()
        self.trouble = self.left_early = None
        (self._folder / "fault").write_text(scope.faults[0].kind if scope.faults else "")
        for connection in list(self._idle):  # Or a client would reuse what start-up opened.
            upstream.hang_up(connection)
        try:
            yield
        finally:
            self._scope = Scope([], block=scope.block, allow=scope.allow)
            (self._folder / "fault").write_text("")
            self._call_ended.set()

    def close(self) -> None:
        self._closed.set()
        self._namespace_ended.set()

    def _serve(self, sockets: list[socket.socket], until: threading.Event) -> None:
        threading.Thread(target=self._accept, args=(sockets, until), daemon=True).start()

    def _accept(self, sockets: list[socket.socket], until: threading.Event) -> None:
        with selectors.DefaultSelector() as selector, suppress(OSError):
            for each in sockets:
                selector.register(each, selectors.EVENT_READ, each)
            while not until.is_set():
                for key, _ in selector.select(0.1):
                    if key.data.type == socket.SOCK_DGRAM:
                        self._names.answer_one(key.data)
                        continue
                    connection, _ = key.data.accept()
                    self._last_connection = time.monotonic()
                    threading.Thread(target=self._handle, args=(connection,), daemon=True).start()
        for each in sockets:
            each.close()

    def _handle(self, connection: socket.socket) -> None:
        with connection, suppress(OSError, ValueError, h11.ProtocolError):
            address, port = connection.getsockname()
            is_node = port == self.node_port
            host = self._names.name_of(address)
            if is_node:
                host, port = self._where_node_was_going(connection)
            if (host, port) != ("127.0.0.1", self.proxy_port):
                self._take(connection, (host, port), is_node)
                return
            request, body = _read_request(connection)
            target = request.target.decode()
            if request.method == b"CONNECT":
                url = urlsplit(f"//{target}")
                connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                self._take(connection, (url.hostname or "", url.port or 443), is_node)
            else:
                url = urlsplit(target)
                tls = url.scheme == "https"
                destination = url.hostname or "", url.port or (443 if tls else 80)
                self._answer(connection, destination, request, body, tls=tls, is_node=is_node)

    def _where_node_was_going(self, connection: socket.socket) -> Destination:
        note = self._folder / f"from-{connection.getpeername()[1]}"
        for _ in range(2000):
            with suppress(OSError, ValueError):  # It is not written yet.
                host, port = json.loads(note.read_bytes())
                note.unlink()
                return host, port
            time.sleep(0.005)
        raise OSError("the connection did not come through the preload")

    def _take(self, connection: socket.socket, destination: Destination, is_node: bool) -> None:
        host, port = destination
        raw = OutsideAttempt("socket", "connect", ("refused", "timeout"), host, port)
        scope = self._scope
        if scope is None or any(map(raw.goes_to, scope.allow)):
            self._pass_on(connection, raw)
            return
        connection.settimeout(None if port in _WEB_PORTS else _GREETING_SECONDS)
        try:
            start = connection.recv(16, socket.MSG_PEEK)
        except TimeoutError:
            start = None
        connection.settimeout(None)
        if start == b"":
            return
        if start and start.startswith(_TLS_HANDSHAKE):
            self._take_tls(connection, destination, is_node)
        elif start and _HTTP_START.match(start):
            request, body = _read_request(connection)
            self._answer(connection, destination, request, body, tls=False, is_node=is_node)
        elif fault := self._decide(raw):
            self._drop(connection, fault, is_node)
        else:
            upstream.tunnel(connection, upstream.connect(host, port), lambda: True)

    def _take_tls(self, plain: socket.socket, destination: Destination, is_node: bool) -> None:
        host, scope = destination[0], self._scope
        self.left_early = host  # Until it sends a request. Node refuses a certificate silently.
        try:
            connection = self._authority.context_for(host).wrap_socket(plain, server_side=True)
        except ssl.SSLError as error:
            if scope is self._scope and "ALERT" in str(error):
                self.trouble = f"it does not trust the probe's certificate for {host}"
            return
        with connection:
            try:
                request, body = _read_request(connection)
            except h11.ProtocolError:
                self.trouble = f"what it sent to {host} over TLS is not HTTP/1.1"
                return
            self.left_early = None
            self._answer(connection, destination, request, body, tls=True, is_node=is_node)

    def _pass_on(self, connection: socket.socket, raw: Attempt) -> None:
        """Tunnel a connection of start-up's. It is cut if it is used for what a scope fails."""
        assert raw.port
        self.ports.add(raw.port)

        def may_send() -> bool:
            return not self._decide(raw)

        try:
            far = upstream.connect(raw.host, raw.port)
        except OSError:
            _reset(connection)
            return
        with suppress(OSError):
            connection.settimeout(None if raw.port in _WEB_PORTS else 0.1)
            start = connection.recv(16, socket.MSG_PEEK)
            if self._scope is None and (raw.port in _WEB_PORTS or _HTTP_START.match(start)):
                self._idle.add(connection)
        connection.settimeout(None)
        upstream.tunnel(connection, far, may_send)
        self._idle.discard(connection)

    def _answer(
        self,
        connection: socket.socket,
        destination: Destination,
        request: h11.Request,
        body: bytes,
        *,
        tls: bool,
        is_node: bool,
    ) -> None:
        method, url = request.method.decode(), urlsplit(request.target.decode())
        attempt = OutsideAttempt(**vars(replies.request(method, *destination)), path=url.path)
        if b'"tools/call"' in body:
            self.trouble = (
                "it forwards the call to a remote server, so the fault hit only that link"
            )
        fault = self._decide(attempt)
        if fault and fault.kind in replies.REPLIES:
            connection.sendall(replies.reply_to(fault).on_the_wire(method))
        elif fault:
            self._drop(connection, fault, is_node)
        else:
            headers = [each for each in request.headers if each[0] != b"connection"]
            target = url._replace(scheme="", netloc="").geturl() or "/"
            head = h11.Request(
                method=method, target=target, headers=[*headers, (b"connection", b"close")]
            )
            client = h11.Connection(h11.CLIENT)
            with upstream.connect(*destination, tls=tls) as far:
                for event in (head, h11.Data(body), h11.EndOfMessage()):
                    far.sendall(client.send(event) or b"")
                upstream.copy(far, connection)

    def _decide(self, attempt: Attempt) -> Fault | None:
        with using(State(self._scope)):
            return decide(attempt)

    def _drop(self, connection: socket.socket, fault: Fault, is_node: bool) -> None:
        if fault.kind == "timeout":
            self._call_ended.wait(_NODE_TIMEOUT_SECONDS if is_node else None)
        _reset(connection)


def _reset(connection: socket.socket) -> None:
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def _read_request(connection: socket.socket) -> tuple[h11.Request, bytes]:
    parser = h11.Connection(h11.SERVER)
    request, body = None, b""
    while not isinstance(event := parser.next_event(), h11.EndOfMessage):
        if event is h11.NEED_DATA:
            if parser.they_are_waiting_for_100_continue:
                go_on = h11.InformationalResponse(status_code=100, headers=[])
                connection.sendall(parser.send(go_on))
            parser.receive_data(connection.recv(65536))
        elif isinstance(event, h11.Request):
            request = event
        elif isinstance(event, h11.Data):
            body += event.data
        else:
            raise ConnectionError("the client sent no request")
    assert request
    return request, body
