"""redis-py, sync and async, at the connection: below the client's retries."""

import sys
from types import ModuleType
from typing import Any

from emptyhanded.intercept.hooks.errors import connection_refused
from emptyhanded.intercept.observing import Request, address, fingerprint_of, observe_calls
from emptyhanded.intercept.patches import Patches
from emptyhanded.intercept.scope import Attempt, decide, injecting, passing


def install(patches: Patches, module: ModuleType) -> None:
    def guard(name: str, opening: bool) -> None:
        @patches.wrap(module.AbstractConnection, name)
        def guarded(original: Any, connection: Any, *args: Any, **kwargs: Any) -> Any:
            idle = opening and connection._sock
            if not idle and (error := _failure(connection, opening)):
                raise error
            with passing():
                return original(connection, *args, **kwargs)

    guard(_connect_method(module), opening=True)
    guard("send_packed_command", opening=False)


def install_async(patches: Patches, module: ModuleType) -> None:
    def guard(name: str, opening: bool) -> None:
        @patches.wrap(module.AbstractConnection, name)
        async def guarded(original: Any, connection: Any, *args: Any, **kwargs: Any) -> Any:
            idle = opening and connection.is_connected
            if not idle and (error := _failure(connection, opening)):
                raise error
            with passing():
                return await original(connection, *args, **kwargs)

    guard(_connect_method(module), opening=True)
    guard("send_packed_command", opening=False)


def _connect_method(module: ModuleType) -> str:
    newer = "connect_check_health"
    return newer if hasattr(module.AbstractConnection, newer) else "connect"


def _failure(connection: Any, opening: bool) -> Exception | None:
    if not injecting():
        return None
    attempt = Attempt(
        "redis",
        "connect" if opening else "command",
        ("refused", "timeout", "db_error"),
        getattr(connection, "host", None) or getattr(connection, "path", ""),
        getattr(connection, "port", None),
        opening=opening,
    )
    if not (fault := decide(attempt)):
        return None
    errors: Any = sys.modules["redis.exceptions"]
    if fault.kind == "refused":
        error: Exception = errors.ConnectionError(connection._error_message(connection_refused()))
    elif fault.kind == "timeout":
        error = errors.TimeoutError(f"Timeout reading from {attempt.target}")
    else:
        error = errors.ResponseError("internal error")
    return error


def observe(patches: Patches, module: ModuleType) -> None:
    """Above the client's own retries, and the errors that it expects while it connects."""
    observe_calls(patches, module.Redis, "execute_command", _describe_command)
    observe_calls(patches, module.Pipeline, "immediate_execute_command", _describe_command)
    observe_calls(patches, module.PubSub, "parse_response", _describe_listening, None)
    observe_calls(patches, module.Pipeline, "execute", _describe_pipeline, remember=True)


def observe_cluster(patches: Patches, module: ModuleType) -> None:
    observe_calls(patches, module.RedisCluster, "execute_command", _describe_command)


def _describe_command(client: Any, *words: Any, **_: Any) -> Request:
    return Request("redis", "command", _server(client), fingerprint_of(words))


def _describe_pipeline(pipeline: Any, *_: Any, **__: Any) -> Request:
    commands = [words[:2] for words, _ in pipeline.command_stack]  # Not the values: those are long.
    return Request("redis", "pipeline", _server(pipeline), fingerprint_of(commands))


def _describe_listening(listener: Any, *_: Any, **__: Any) -> Request:
    return Request("redis", "listen", _server(listener))


def _server(client: Any) -> str:
    pool = getattr(client, "connection_pool", None)  # A cluster has none.
    options = getattr(pool, "connection_kwargs", {})
    return address(options.get("host") or options.get("path", ""), options.get("port"))
