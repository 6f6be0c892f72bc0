"""Watch a tool's functions as a failure travels up through them."""

import dis
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

from emptyhanded.faults.scope import Scope

# These hand a failure on, or are not the user's to mend. Tracing them would only cost time.
_UNTRACED = sys.stdlib_module_names | {
    *("emptyhanded", "pydantic", "typing_extensions", "anyio", "rich", "tenacity", "jsonschema"),
    *("httpx", "httpx2", "httpcore", "httpcore2", "requests", "urllib3", "aiohttp", "botocore"),
    *("redis", "psycopg", "sqlalchemy", "aiosqlite", "opentelemetry", "langsmith", "_pytest"),
    *("mcp", "mcp_types", "fastmcp", "langchain_core", "langgraph", "pydantic_ai"),
}
_RETURNS = {dis.opmap[name] for name in ("RETURN_VALUE", "RETURN_CONST") if name in dis.opmap}
_CONTROL_FLOW = (StopIteration, StopAsyncIteration, GeneratorExit)
_MAX_LINES = 2000  # Of one call of one function. Past that it is a hot loop.
_MAX_RETURNS = 5000


@dataclass
class Return:
    """A function that returned after a failure."""

    code: CodeType
    value: Any
    rows: list[int]  # The line that was running at the failure, and those that ran after it.
    raised_at: int | None  # The line of the first exception that it then saw.
    failures: int  # How many calls had failed by then.
    arguments: list[Any] | None  # Only if it began after the failure.


@dataclass
class Trace:
    scope: Scope
    returns: list[Return] = field(default_factory=list)
    errors: list[BaseException] = field(default_factory=list)

    @property
    def messages(self) -> set[str]:
        return {str(error) for error in self.errors}


class _Watcher:
    """The trace function of one frame."""

    def __init__(self, trace: Trace, frame: FrameType) -> None:
        self.trace = trace
        self.failures = trace.scope.failures
        self.rows = [frame.f_lineno]
        self.raised_at: int | None = None
        self.arguments = None
        if self.failures:
            names = frame.f_code.co_varnames[: frame.f_code.co_argcount]
            self.arguments = [frame.f_locals.get(name) for name in names]

    def __call__(self, frame: FrameType, event: str, argument: Any) -> "_Watcher":
        trace = self.trace
        if self.failures != trace.scope.failures:
            self.failures, self.arguments = trace.scope.failures, None
            if self.raised_at is None:
                del self.rows[:-1]
        if event == "line":
            self.rows.append(frame.f_lineno)
            frame.f_trace_lines = len(self.rows) < _MAX_LINES
        elif not self.failures or len(trace.returns) >= _MAX_RETURNS:
            pass
        elif event == "exception" and not issubclass(argument[0], _CONTROL_FLOW):
            self.raised_at = self.raised_at or frame.f_lineno
            frame.f_trace_lines = True
            trace.errors[_MAX_RETURNS:] = [argument[1]]
        elif event == "return" and frame.f_code.co_code[frame.f_lasti] in _RETURNS:
            trace.returns.append(
                Return(
                    frame.f_code, argument, self.rows, self.raised_at, self.failures, self.arguments
                )
            )
        return self


_current: Trace | None = None


def on_call(frame: FrameType, event: str, argument: Any) -> Any:
    trace = _current
    if trace is None:
        if threading.gettrace() is not on_call:
            sys.settrace(None)  # A pool's thread that has outlived the tracing.
        return None
    if frame.f_trace:  # A coroutine or generator resumes.
        return frame.f_trace
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    if package in _UNTRACED or frame.f_code.co_name == "<module>":
        return None
    return _Watcher(trace, frame)


@contextmanager
def tracing(scope: Scope) -> Iterator[Trace]:
    """Trace this thread and new ones, unless a debugger or coverage is already at it."""
    global _current
    trace = Trace(scope)
    if _current or sys.gettrace() not in (None, on_call):
        yield trace
        return
    for_threads = threading.gettrace()
    _current = trace
    threading.settrace(on_call)
    sys.settrace(on_call)
    try:
        yield trace
    finally:
        sys.settrace(None)
        threading.settrace(for_threads)
        _current = None
