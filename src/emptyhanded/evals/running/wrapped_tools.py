"""What `@tool` does during an eval: it records the call, and fails or stubs it if asked."""

import functools
import inspect
import logging
import typing
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from emptyhanded.evals.cases.fault import Fault, exception_at_tool
from emptyhanded.evals.running.open_call import OpenCall, place
from emptyhanded.evals.running.recorder import Recorder, current_recorder
from emptyhanded.evals.running.tool_discovery import Toolbox
from emptyhanded.faults.tools.tool import layers
from emptyhanded.runtime import signature
from emptyhanded.runtime.delivery.base import Delivery, Results
from emptyhanded.runtime.listeners import on_result
from emptyhanded.runtime.log import logger
from emptyhanded.runtime.outcome import Declaration
from emptyhanded.runtime.results import Empty, Err
from emptyhanded.runtime.watching import Failure
from emptyhanded.runtime.wrappers import intercept, wrap_async, wrap_sync

Body = Callable[..., Any]

_AS_RESULT = Results(lambda: None)


@dataclass(eq=False)
class Run:
    """What holds for the whole process while a suite runs."""

    toolbox: Toolbox
    stubs: Mapping[str, Any]
    serial: bool
    ports: Collection[int] = ()  # Those of its `Server`s.
    active: set[Recorder] = field(default_factory=set)
    _failures: dict[tuple[int, Fault], tuple[Declaration, Err]] = field(default_factory=dict)

    def failure(self, declared: Declaration, fault: Fault) -> Err:
        """What the wrapper makes of the fault's exception. It is the same each time."""
        key = id(declared), fault  # A callable object may not be hashable. Keeping it keeps its id.
        if key not in self._failures:
            error = typing.cast(Exception, exception_at_tool(fault))
            self._failures[key] = declared, declared.raised(error, (), {})
        return self._failures[key][1]

    def owner_of_stray(self, tool: str, whence: str) -> Recorder | None:
        """The trial of a call that does not say whose it is. Only a serial run can know."""
        active = list(self.active)
        if self.serial:
            return active[0] if active else None
        for each in active:
            each.invalid = (
                f"`{tool}` was called {whence}, so the call cannot be attributed. "
                "Run with a concurrency of 1"
            )
        return None


_runs: list[Run] = []


def current_run() -> Run | None:
    return next(iter(_runs[-1:]), None)


@contextmanager
def trace_wrapped_tools(run: Run) -> Iterator[None]:
    # The interceptor stays for good, so that an abandoned thread never reaches a real side effect.
    intercept(_INTERCEPTOR)
    if _outside_trials not in logger.filters:
        logger.filters.insert(0, _outside_trials)
    _runs.append(run)
    stop_listening = on_result(_note_caught)
    try:
        yield
    finally:
        stop_listening()
        _runs.remove(run)


def _note_caught(tool: str, result: Any, failures: Sequence[Failure]) -> None:
    """Mark the calls in which `watch=True` turned a swallow back into an error."""
    swallowed = [failure for failure in failures if failure.swallowed]
    if swallowed and result.status == "error" and (recorder := current_recorder()):
        dropped = next(filter(None, (failure.dropped_at for failure in swallowed)), None)
        for call in recorder.enclosing():
            call.was_caught, call.dropped_at = True, dropped and place(*dropped)


def _outside_trials(record: logging.LogRecord) -> bool:
    """Drop the wrapper's log records during a trial, whose trace already has each failure."""
    recorder = current_recorder()
    return recorder is None or recorder.closed


class _Call:
    """One call of a wrapped tool: what runs in place of the body, and what is recorded."""

    def __init__(self, declared: Declaration, args: Any, kwargs: Any) -> None:
        self._declared = declared
        self.body: Body = declared.function
        self.injected: Err | None = None
        self._open: OpenCall | None = None
        self._may_fall_back = False
        run, recorder = owner_of(declared.name)
        if run is None or (recorder is None and not _runs and not declared.side_effects):
            return
        name = run.toolbox.renamed.get(id(declared), declared.name)
        stubbed = name in run.stubs
        if recorder:
            arguments = _named(declared.function, args, kwargs)
            self._open = OpenCall(recorder, name, arguments, _code(declared.function))
            self._open.record.stubbed = stubbed
            no_body = stubbed or declared.side_effects
            if fault := recorder.due_at_tool(
                self._open, ("tool", "auto") if no_body else ("tool",)
            ):
                self._inject(run, fault)
                return
            self._may_fall_back = not no_body
        if stubbed:
            stub = run.stubs[name]
            self.body = stub if callable(stub) else lambda *_, **__: stub
        elif declared.side_effects:
            problem = (
                f"`{name}` has side effects, so an eval does not run it. "
                f'Give it a stub: Suite(stubs={{"{name}": ...}})'
            )
            self.body = _raising(PermissionError(problem))
            if recorder:
                recorder.invalid = problem

    def finish(self, result: Any) -> Any:
        if (call := self._open) is None:
            return result
        if self._may_fall_back and (fault := call.recorder.due_at_tool(call, ("auto",))):
            result = call.recorder.run.failure(self._declared, fault)
        call.returned(result)
        return result

    def fail(self, error: BaseException) -> None:
        if self._open:
            self._open.raised(error)

    def _inject(self, run: Run, fault: Fault) -> None:
        if fault.kind == "empty":
            payload = signature.payload_type(self._declared.function)
            kind = typing.get_origin(payload) or payload
            self.body = lambda *_, **__: Empty(kind() if kind in (list, dict, tuple, set) else None)
        elif fault.kind == "exception":  # It may be one that the wrapper lets through.
            self.body = _raising(exception_at_tool(fault))
        else:
            self.injected = run.failure(self._declared, fault)


class _Interceptor:
    def call(self, declared: Declaration, delivery: Delivery, args: Any, kwargs: Any) -> Any:
        call = _Call(declared, args, kwargs)
        if call.injected is not None:
            return delivery.deliver(call.finish(call.injected))
        try:
            result = wrap_sync(call.body, declared, _AS_RESULT, direct=True)(*args, **kwargs)
        except BaseException as error:
            call.fail(error)
            raise
        if inspect.iscoroutine(result):
            return self._finish(call, result, delivery)
        return delivery.deliver(call.finish(result))

    async def call_async(
        self, declared: Declaration, delivery: Delivery, args: Any, kwargs: Any
    ) -> Any:
        call = _Call(declared, args, kwargs)
        if call.injected is not None:
            return delivery.deliver(call.finish(call.injected))

        async def body(*args: Any, **kwargs: Any) -> Any:
            value = call.body(*args, **kwargs)
            return await value if inspect.isawaitable(value) else value

        pending = wrap_async(body, declared, _AS_RESULT, direct=True)(*args, **kwargs)
        return await self._finish(call, pending, delivery)

    async def _finish(self, call: _Call, pending: Any, delivery: Delivery) -> Any:
        try:
            result = await pending
        except BaseException as error:
            call.fail(error)
            raise
        return delivery.deliver(call.finish(result))


_INTERCEPTOR = _Interceptor()


def owner_of(tool: str) -> tuple[Run | None, Recorder | None]:
    """The run whose stubs apply to this call, and the trial that it belongs to."""
    if recorder := current_recorder():
        return recorder.run, None if recorder.closed else recorder
    run = current_run()
    if run is None:
        return None, None
    return run, run.owner_of_stray(tool, "from a thread that no case started")


def _raising(error: BaseException) -> Body:
    def body(*args: Any, **kwargs: Any) -> Any:
        raise error

    return body


def _code(function: Any) -> CodeType | None:
    return getattr([*layers(function)][-1], "__code__", None)


def _named(function: Body, args: Any, kwargs: Any) -> dict[str, Any]:
    try:
        positional, defaults = _parameters(function)
    except (TypeError, ValueError, NameError):  # It cannot be hashed, or has no signature.
        positional, defaults = (), {}
    named = dict(zip(positional, args, strict=False))
    if len(args) > len(positional):
        named["args"] = args[len(positional) :]
    named.update(kwargs)
    return named | {name: value for name, value in defaults.items() if name not in named}


@functools.lru_cache(maxsize=1024)
def _parameters(function: Body) -> tuple[tuple[str, ...], dict[str, Any]]:
    parameters = inspect.signature(function).parameters.values()
    return (
        tuple(each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD),
        {each.name: each.default for each in parameters if each.default is not each.empty},
    )
