"""Pass a connection on to where it was going, as start-up and allowed hosts need."""

import base64
import http.client
import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

_CONNECT_SECONDS = 30
_LOOPBACK = ("localhost", "127.", "::1")


def connect(host: str, port: int, *, tls: bool = False) -> socket.socket:
    """Connect, through the user's own proxy if there is one."""
    connection = http.client.HTTPConnection(host, port, _CONNECT_SECONDS)
    proxy = getproxies().get("https")
    if proxy and not host.startswith(_LOOPBACK) and not proxy_bypass(host):
        url = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
        login = base64.b64encode(unquote(f"{url.username}:{url.password}").encode()).decode()
        headers = {"Proxy-Authorization": f"Basic {login}"} if url.username else {}
        connection = http.client.HTTPConnection(url.hostname or "", url.port, _CONNECT_SECONDS)
        connection.set_tunnel(host, port, headers)
    connection.connect()
    far: socket.socket = connection.sock
    far.settimeout(None)
    return ssl.create_default_context().wrap_socket(far, server_hostname=host) if tls else far


def tunnel(near: socket.socket, far: socket.socket, may_send: Callable[[], bool]) -> None:
    """Copy both ways until either end closes, or `may_send` refuses what the near end sent."""
    with far:
        threading.Thread(target=copy, args=(far, near), daemon=True).start()
        copy(near, far, may_send)


def copy(
    source: socket.socket, target: socket.socket, may_send: Callable[[], bool] = lambda: True
) -> None:
    with suppress(OSError):
        while (data := source.recv(65536)) and may_send():
            target.sendall(data)
    hang_up(target)


def hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
