"""Tell callbacks and OpenTelemetry how each call ended."""

import functools
import importlib
import inspect
import sys
from collections.abc import Callable
from typing import Any

from emptyhanded.runtime.log import logger
from emptyhanded.runtime.results import Empty, Err, Ok
from emptyhanded.runtime.watching import Failure, optional

Listener = Callable[[str, Ok[Any] | Empty | Err, tuple[Failure, ...]], object]

callbacks: dict[object, Listener] = {}
# Frameworks import OpenTelemetry's API whether it is used or not. Only the SDK records anything.
OPENTELEMETRY = "opentelemetry.sdk"


def on_result(callback: Listener) -> Callable[[], None]:
    """Call `callback(name, result, failures)` after each call of any tool.

    `failures` holds the I/O that failed, if the tool is watched. Returns a function that removes
    the callback.
    """
    if not callable(callback) or inspect.iscoroutinefunction(callback):
        raise TypeError(f"on_result() takes a plain function, not {callback!r}.")
    key = object()
    callbacks[key] = callback

    def remove() -> None:
        callbacks.pop(key, None)

    return remove


def announce(name: str, result: Ok[Any] | Empty | Err, failures: tuple[Failure, ...]) -> None:
    telemetry = [_tell_opentelemetry] if OPENTELEMETRY in sys.modules else []
    for callback in [*telemetry, *callbacks.values()]:
        try:
            with optional():
                callback(name, result, failures)
        except Exception:
            logger.exception("A listener failed on the result of tool %s, and is ignored.", name)


def _tell_opentelemetry(
    name: str, result: Ok[Any] | Empty | Err, failures: tuple[Failure, ...]
) -> None:
    swallowed = [failure for failure in failures if failure.swallowed]
    outcome = "swallowed" if swallowed else result.status
    attributes = {"gen_ai.tool.name": name, "emptyhanded.outcome": outcome}
    _counter().add(1, attributes)
    trace = importlib.import_module("opentelemetry.trace")
    span = trace.get_current_span()
    if not span.is_recording():
        return
    span.set_attribute("emptyhanded.outcome", outcome)
    if isinstance(result, Err):
        span.set_attribute("error.type", result.kind)
        span.set_status(trace.Status(trace.StatusCode.ERROR, f"{name} failed ({result.kind})"))


@functools.cache
def _counter() -> Any:
    meter = importlib.import_module("opentelemetry.metrics").get_meter("emptyhanded")
    return meter.create_counter(
        "emptyhanded.tool.calls", unit="{call}", description="Tool calls, by outcome."
    )
