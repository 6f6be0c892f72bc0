"""urllib3, and its fork urllib3-future, which niquests installs under the same name."""

import http.client
from types import ModuleType
from typing import Any

from emptyhanded.intercept.hooks import http_client
from emptyhanded.intercept.hooks.responses import observe_json, reading
from emptyhanded.intercept.observing import (
    Request,
    by_status,
    fingerprint_of,
    http_request,
    observe_calls,
    observe_errors,
)
from emptyhanded.intercept.patches import Patches
from emptyhanded.intercept.scope import passing


def install(patches: Patches, urllib3: ModuleType) -> None:
    patches.wrap(urllib3.connection.HTTPConnection, "connect")(http_client.connect)
    patches.wrap(urllib3.connection.HTTPSConnection, "connect")(http_client.connect)
    if issubclass(urllib3.connection.HTTPConnection, http.client.HTTPConnection):
        return

    # The fork does not use http.client. It picks its protocol anew for each socket.
    @patches.wrap(urllib3.connection.HTTPConnection, "request")
    def request(
        original: Any, connection: Any, method: str, url: str, *args: Any, **kwargs: Any
    ) -> Any:
        if scripted := http_client.failing_socket(connection, method, url):
            connection.close()
            connection.sock, connection._svn = scripted, None
        with passing():
            return original(connection, method, url, *args, **kwargs)


def observe(patches: Patches, urllib3: ModuleType) -> None:
    def describe(pool: Any, method: str, url: str, body: Any = None, *_: Any, **__: Any) -> Request:
        return http_request(method, *http_client.destination(pool, url), url, body)

    observe_calls(patches, urllib3.HTTPConnectionPool, "urlopen", describe, by_status("status"))
    if pool := getattr(urllib3, "AsyncHTTPConnectionPool", None):
        observe_calls(patches, pool, "urlopen", describe, by_status("status"))
    observe_calls(patches, urllib3.HTTPResponse, "read", reading, None)
    observe_errors(patches, urllib3.exceptions.ProtocolError, "http")  # A broken chunk.


def observe_requests(patches: Patches, library: ModuleType) -> None:
    observe_json(patches, library.Response, "status_code", lambda response: response.raw)


def observe_botocore(patches: Patches, module: ModuleType) -> None:
    """Above its retries and redirects. Its errors also tell a 400 that means "no such thing"."""

    def describe(client: Any, operation_name: str, api_params: Any) -> Request:
        host = client.meta.endpoint_url.partition("://")[2].partition("/")[0].rpartition("@")[2]
        return Request("http", operation_name, host, fingerprint_of(host, api_params))

    observe_calls(patches, module.BaseClient, "_make_api_call", describe)
