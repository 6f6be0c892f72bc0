"""Watch a tool's functions as a failure travels up through them."""

import dis
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

from emptyhanded.intercept.scope import Scope, open_scopes
from emptyhanded.knowledge.libraries import UNTRACED

RETURNS = {dis.opmap[name] for name in ("RETURN_VALUE", "RETURN_CONST") if name in dis.opmap}
CONTROL_FLOW = (StopIteration, StopAsyncIteration, GeneratorExit)
_MAX_LINES = 2000  # Of one call of one function. Past that it is a hot loop.
_MAX_RETURNS = 5000


@dataclass
class Segment:
    """What one function did from a failure until the next."""

    rows: list[int]  # The line that was running at the failure, and those that ran after it.
    raised_at: int | None = None  # The line of the first exception that it saw.


@dataclass
class Return:
    """A function that returned after a failure."""

    code: CodeType
    value: Any
    segments: list[Segment]
    failures: int  # How many calls had failed by then.
    arguments: list[Any] | None  # Only if it began after the failure.


@dataclass
class Trace:
    scope: Scope
    returns: list[Return] = field(default_factory=list)
    errors: list[BaseException] = field(default_factory=list)
    ran: bool = False

    @property
    def messages(self) -> set[str]:
        return {str(error) for error in self.errors}


class FrameTracer:
    """The trace function of one frame."""

    def __init__(self, trace: Trace, frame: FrameType) -> None:
        self.trace = trace
        self.failures = trace.scope.failures
        self.segment = Segment([frame.f_lineno])
        self.segments: list[Segment] = []  # Those that began with a failure.
        self.arguments: list[Any] | None = None
        if self.failures:
            names = frame.f_code.co_varnames[: frame.f_code.co_argcount]
            self.arguments = [frame.f_locals.get(name) for name in names]

    def __call__(self, frame: FrameType, event: str, argument: Any) -> "FrameTracer":
        trace = self.trace
        if self.failures != trace.scope.failures:
            self.failures, self.arguments = trace.scope.failures, None
            self.segment = Segment(self.segment.rows[-1:])
            self.segments.append(self.segment)
        if event == "line":
            self.segment.rows.append(frame.f_lineno)
            frame.f_trace_lines = len(self.segment.rows) < _MAX_LINES
        elif not self.failures or (not self.segments and len(trace.returns) >= _MAX_RETURNS):
            pass  # Room is always kept for the functions that the failure passed through.
        elif event == "exception" and not issubclass(argument[0], CONTROL_FLOW):
            self.segment.raised_at = self.segment.raised_at or frame.f_lineno
            frame.f_trace_lines = True
            trace.errors[_MAX_RETURNS:] = [argument[1]]
        elif event == "return" and frame.f_code.co_code[frame.f_lasti] in RETURNS:
            segments = self.segments or [self.segment]
            returned = Return(frame.f_code, argument, segments, self.failures, self.arguments)
            trace.returns.append(returned)
        return self


_traces: dict[Scope, Trace] = {}
_threads: list[int] = []  # Of each call that is being traced.
_lock = threading.Lock()
_earlier_hook: Any = None


def is_traced(frame: FrameType) -> bool:
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    return package not in UNTRACED and frame.f_code.co_name != "<module>"


def on_call(frame: FrameType, event: str, argument: Any) -> Any:
    if not _traces:
        if threading.gettrace() is not on_call:
            sys.settrace(None)  # A pool's thread that has outlived the tracing.
        return None
    if frame.f_trace:  # A coroutine or generator resumes.
        return frame.f_trace
    if not is_traced(frame):
        return None
    trace = next(filter(None, map(_traces.get, open_scopes())), None)
    return trace and FrameTracer(trace, frame)


@contextmanager
def tracing(trace: Trace) -> Iterator[None]:
    """Trace the work of the trace's scope, unless a debugger or coverage is already at it."""
    global _earlier_hook
    if sys.gettrace() not in (None, on_call):
        yield
        return
    thread = threading.get_ident()
    with _lock:
        if not _traces:
            _earlier_hook = threading.gettrace()
            threading.settrace(on_call)
        _traces[trace.scope] = trace
        _threads.append(thread)
    trace.ran = True
    sys.settrace(on_call)
    try:
        yield
    finally:
        with _lock:
            _threads.remove(thread)
            if thread not in _threads:
                sys.settrace(None)
            del _traces[trace.scope]
            if not _traces:
                threading.settrace(_earlier_hook)
