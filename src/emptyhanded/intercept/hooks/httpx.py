"""httpx and httpx2, at their network transports."""

from importlib import import_module
from types import ModuleType
from typing import Any

from emptyhanded.intercept.fault import Fault
from emptyhanded.intercept.hooks import replies
from emptyhanded.intercept.hooks.errors import connection_refused, timed_out
from emptyhanded.intercept.hooks.responses import observe_json, reading
from emptyhanded.intercept.observing import (
    Request,
    by_status,
    http_request,
    observe_calls,
    observe_errors,
)
from emptyhanded.intercept.patches import Patches
from emptyhanded.intercept.scope import decide, injecting, passing

_DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}


def install(patches: Patches, httpx: ModuleType) -> None:
    @patches.wrap(httpx.HTTPTransport, "handle_request")
    def handle(original: Any, transport: Any, request: Any) -> Any:
        if fault := _fault_for(request):
            return _fail(httpx, request, fault, str(timed_out()), str(connection_refused()))
        with passing():
            return original(transport, request)

    @patches.wrap(httpx.AsyncHTTPTransport, "handle_async_request")
    async def handle_async(original: Any, transport: Any, request: Any) -> Any:
        if fault := _fault_for(request):
            # Real I/O lets other tasks run, and can be cancelled. httpx depends on anyio.
            await import_module("anyio.lowlevel").checkpoint()
            # The real async timeout has no message, which trips code that tests `str(error)`.
            return _fail(httpx, request, fault, "", "All connection attempts failed")
        with passing():
            return await original(transport, request)


def _fault_for(request: Any) -> Fault | None:
    url = request.url
    default_port = _DEFAULT_PORTS.get(url.scheme)
    if not injecting() or not default_port:  # httpx itself rejects a URL with no scheme.
        return None
    return decide(replies.request(request.method, url.host, url.port or default_port))


def _fail(httpx: ModuleType, request: Any, fault: Fault, timeout: str, refusal: str) -> Any:
    if fault.kind == "timeout":
        raise httpx.ReadTimeout(timeout, request=request)
    if fault.kind == "refused":
        raise httpx.ConnectError(refusal, request=request) from connection_refused()
    reply = replies.reply_to(fault)
    return httpx.Response(
        reply.status.value,
        headers=reply.headers,
        stream=httpx.ByteStream(reply.body_for(request.method)),
        extensions={"http_version": b"HTTP/1.1", "reason_phrase": reply.status.phrase.encode()},
    )


def observe(patches: Patches, httpx: ModuleType) -> None:
    def describe(transport: Any, request: Any) -> Request:
        url = request.url
        body = request.content if isinstance(request.stream, httpx.ByteStream) else request.stream
        port = url.port or _DEFAULT_PORTS.get(url.scheme)
        return http_request(request.method, url.host, port, url.raw_path, body)

    conclude = by_status("status_code")
    observe_calls(patches, httpx.HTTPTransport, "handle_request", describe, conclude)
    observe_calls(patches, httpx.AsyncHTTPTransport, "handle_async_request", describe, conclude)
    for name in ("read", "aread"):
        observe_calls(patches, httpx.Response, name, reading, None)
    observe_json(patches, httpx.Response, "status_code")
    observe_errors(patches, httpx.TransportError, "http")  # While a stream is iterated.
