"""aiohttp, at its connector: the real protocol parses a reply from a scripted transport."""

import asyncio
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

from emptyhanded.intercept.hooks import replies
from emptyhanded.intercept.hooks.errors import connection_refused
from emptyhanded.intercept.hooks.responses import observe_json, reading
from emptyhanded.intercept.observing import (
    Request,
    by_status,
    http_request,
    observe_calls,
)
from emptyhanded.intercept.patches import Patches
from emptyhanded.intercept.scope import decide, injecting, passing


class _ScriptedTransport(asyncio.Transport):
    """Discards what is written, and answers the first write."""

    def __init__(self, protocol: asyncio.Protocol, answer: Callable[[], None]) -> None:
        super().__init__()
        self._loop = asyncio.get_running_loop()
        self._protocol = protocol
        self._answer: Callable[[], None] | None = answer
        self._closing = False

    def write(self, data: object) -> None:
        if self._answer:
            self._loop.call_soon(self._answer)
            self._answer = None

    def close(self) -> None:
        if not self._closing and not self._loop.is_closed():
            self._loop.call_soon(self._protocol.connection_lost, None)
        self._closing = True

    abort = close

    def is_closing(self) -> bool:
        return self._closing

    def get_write_buffer_size(self) -> int:
        return 0


def install(patches: Patches, aiohttp: ModuleType) -> None:
    @patches.wrap(aiohttp.BaseConnector, "connect")
    async def connect(original: Any, connector: Any, req: Any, traces: Any, timeout: Any) -> Any:
        fault = injecting() and decide(replies.request(req.method, req.url.host, req.url.port))
        if not fault:
            with passing():
                return await original(connector, req, traces, timeout)
        await asyncio.sleep(0)
        if fault.kind == "refused":
            refused = connection_refused()
            raise aiohttp.ClientConnectorError(req.connection_key, refused) from refused
        protocol = connector._factory()
        if fault.kind == "timeout":
            answer = partial(protocol.set_exception, _timeout(aiohttp, timeout))
        else:
            reply = replies.reply_to(fault).on_the_wire(req.method)
            answer = partial(protocol.data_received, reply)
        protocol.connection_made(_ScriptedTransport(protocol, answer))
        loop = asyncio.get_running_loop()
        return aiohttp.connector.Connection(connector, req.connection_key, protocol, loop)

    @patches.wrap(aiohttp.ClientRequest, "send")
    async def send(original: Any, *args: Any, **kwargs: Any) -> Any:
        with passing():
            return await original(*args, **kwargs)


def _timeout(aiohttp: ModuleType, timeout: Any) -> Exception:
    """Which of the session's limits runs out first decides the exception."""
    if timeout.sock_read and timeout.sock_read < (timeout.total or float("inf")):
        error_type = getattr(aiohttp, "SocketTimeoutError", aiohttp.ServerTimeoutError)
        error: Exception = error_type("Timeout on reading data from socket")
        return error
    return asyncio.TimeoutError()


def observe(patches: Patches, aiohttp: ModuleType) -> None:
    observe_calls(patches, aiohttp.ClientSession, "_request", _describe, by_status("status"))
    observe_calls(patches, aiohttp.ClientResponse, "read", reading, None)
    observe_json(patches, aiohttp.ClientResponse, "status")


def _describe(session: Any, method: str, str_or_url: Any, **options: Any) -> Request:
    url = session._build_url(str_or_url)
    path = url.raw_path_qs, repr(options.get("params"))
    body = options.get("json") or options.get("data")
    if isinstance(body, dict | list):
        body = repr(body)
    return http_request(method.upper(), url.host, url.port, path, body)
