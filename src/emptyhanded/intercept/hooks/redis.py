"""redis-py, sync and async, at the connection: below the client's retries."""

import sys
from types import ModuleType
from typing import Any

from emptyhanded.intercept.hooks.errors import connection_refused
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
