"""The code that runs on every call.

Delivery happens outside each `except`, so that what it raises does not carry the original
exception, and its secrets, into a framework's hands.
"""

import sys
import threading
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Protocol

from emptyhanded.runtime import listeners
from emptyhanded.runtime.delivery.base import Delivery
from emptyhanded.runtime.emptiness import is_plainly_data
from emptyhanded.runtime.errors import is_signal
from emptyhanded.runtime.listeners import OPENTELEMETRY
from emptyhanded.runtime.outcome import PLAIN_TYPES, AnyResult, Declaration
from emptyhanded.runtime.watching import Watch


class _LastLoop(threading.local):
    """Before Python 3.12, asking for the running loop costs a system call: a third of our time."""

    loop: Any = None

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _LastLoop, ()  # cloudpickle takes a wrapper's globals with it.


_last = _LastLoop()


class Interceptor(Protocol):
    """Takes over every call, as an eval does to record it, fail it or stub it."""

    def call(self, declared: Declaration, delivery: Delivery, args: Any, kwargs: Any) -> Any: ...

    async def call_async(
        self, declared: Declaration, delivery: Delivery, args: Any, kwargs: Any
    ) -> Any: ...


_interceptor: Interceptor | None = None


def intercept(interceptor: Interceptor) -> None:
    global _interceptor
    _interceptor = interceptor


def wrap_sync(
    function: Callable[..., Any], declared: Declaration, delivery: Delivery, *, direct: bool = False
) -> Callable[..., Any]:
    may_hurry, deliver_data = not declared.has_own_predicate(), delivery.data
    is_watched = bool(declared.watch)

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if _interceptor is not None and not direct:
            return _interceptor.call(declared, delivery, args, kwargs)
        watch = Watch().begin() if is_watched else None
        try:
            value = function(*args, **kwargs)
            needs_result = (
                listeners.callbacks
                or OPENTELEMETRY in sys.modules
                or (watch and watch.has_failures)
            )
            if may_hurry and not needs_result and is_plainly_data(value):
                return deliver_data(value)
            if type(value) not in PLAIN_TYPES and isinstance(value, Awaitable):
                finish = wrap_async(
                    lambda *_, **__: value, declared, delivery, direct=True, begun=watch
                )
                return finish(*args, **kwargs)
            result = declared.returned(value, args, kwargs, watch)
        except Exception as error:
            if is_signal(error):
                raise
            result = declared.raised(error, args, kwargs, watch)
        finally:
            if watch is not None:
                watch.end()
        return _conclude(declared, delivery, result, watch)

    return wrapper


def wrap_async(
    function: Callable[..., Awaitable[Any]],
    declared: Declaration,
    delivery: Delivery,
    *,
    direct: bool = False,
    begun: Watch | None = None,
) -> Callable[..., Coroutine[Any, Any, Any]]:
    """`begun` is the watch of a plain function that has returned an awaitable."""
    from asyncio import current_task, get_running_loop  # Slow, and sync programs never need it.

    may_hurry, deliver_data = not declared.has_own_predicate(), delivery.data
    is_watched = bool(declared.watch)

    async def wrapper(*args: Any, **kwargs: Any) -> Any:
        if _interceptor is not None and not direct:
            return await _interceptor.call_async(declared, delivery, args, kwargs)
        try:
            task: Any = _last.loop and current_task(_last.loop)
            if task is None:
                _last.loop, task = get_running_loop(), current_task()
            cancellations = task.cancelling()
        except (RuntimeError, AttributeError):  # Another event loop, or Python 3.10
            task = None
        watch = (begun or Watch()).begin() if is_watched else None
        try:
            value = await function(*args, **kwargs)
            needs_result = (
                listeners.callbacks
                or OPENTELEMETRY in sys.modules
                or (watch and watch.has_failures)
            )
            if may_hurry and not needs_result and is_plainly_data(value):
                return deliver_data(value)
            result = declared.returned(value, args, kwargs, watch)
            if result.status == "empty" and task and task.cancelling() > cancellations:
                result = declared.swallowed_cancellation()
        except Exception as error:
            if is_signal(error):
                raise
            result = declared.raised(error, args, kwargs, watch)
        finally:
            if watch is not None:
                watch.end()
        return _conclude(declared, delivery, result, watch)

    return wrapper


def _conclude(
    declared: Declaration, delivery: Delivery, result: AnyResult, watch: Watch | None
) -> Any:
    if listeners.callbacks or OPENTELEMETRY in sys.modules:
        listeners.announce(declared.name, result, watch.failures() if watch else ())
    return delivery.deliver(result)
