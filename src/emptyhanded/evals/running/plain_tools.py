"""A trace function that sees unwrapped tools being called, and failures being dropped."""

import dis
import inspect
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from emptyhanded.evals.running.bound_tools import names_of
from emptyhanded.evals.running.open_call import OpenCall
from emptyhanded.evals.running.recorder import Recorder, current_recorder
from emptyhanded.evals.running.tool_discovery import Toolbox, is_library
from emptyhanded.faults.tracing.tracer import CONTROL_FLOW, RETURNS, FrameTracer
from emptyhanded.knowledge.frameworks import TOOL_METHODS

_RAISES = {dis.opmap["RERAISE"], dis.opmap["RAISE_VARARGS"]}
_SUSPENDS = inspect.CO_COROUTINE | inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR
_is_skipped: dict[Any, bool] = {}  # By module.
_strays: tuple[Toolbox, Callable[[str], Recorder | None]] | None = None


@contextmanager
def trace_plain_tools(toolbox: Toolbox) -> Iterator[None]:
    """Trace the threads that start from here on. Each trial traces its own thread."""
    _is_skipped.update(dict.fromkeys(toolbox.modules, False))
    before = threading.gettrace()
    threading.settrace(on_call)
    try:
        yield
    finally:
        threading.settrace(before)


def adopt_strays(toolbox: Toolbox, owner_of: Callable[[str], Recorder | None]) -> None:
    """In another process, no trial encloses a call. From now on, ask whose each one is."""
    global _strays
    _strays = toolbox, owner_of


def _owner_of_stray(frame: FrameType) -> Recorder | None:
    if _strays is None:
        return None
    toolbox, owner_of = _strays
    name = _name_of(frame)
    return owner_of(name) if name in toolbox.plain else None


def _name_of(frame: FrameType) -> str:
    name = frame.f_code.co_name
    return str(getattr(frame.f_locals.get("self"), "name", name)) if name in TOOL_METHODS else name


def on_call(frame: FrameType, event: str, argument: Any) -> Any:
    module = frame.f_globals.get("__name__")
    if (is_skipped := _is_skipped.get(module)) is None:
        is_skipped = _is_skipped[module] = is_library(frame.f_globals)
    if is_skipped and frame.f_code.co_name not in TOOL_METHODS:
        return None
    if frame.f_trace:  # A coroutine or generator resumes.
        return frame.f_trace
    recorder = current_recorder() or _owner_of_stray(frame)
    if recorder is None or recorder.closed or frame.f_code.co_name == "<module>":
        return None
    if is_skipped:
        return _framework_tool(frame, recorder) if recorder.run.toolbox.by_name else None
    tool = _tool_in(frame, recorder)
    call = None
    if tool:
        is_installed = "-packages" in frame.f_code.co_filename
        call = OpenCall(recorder, tool, _arguments(frame), frame.f_code, is_relay=is_installed)
    calls = recorder.enclosing() if recorder.declared and recorder.open else []
    # The outermost call is the one that the model sees, and so the one that is blamed.
    blame = FrameTracer(calls[0].trace, frame) if calls else None
    return _ToolFrame(call, blame) if call else blame


def _tool_in(frame: FrameType, recorder: Recorder) -> str | None:
    toolbox, name = recorder.run.toolbox, _name_of(frame)
    candidates = toolbox.by_code.get(frame.f_code) if toolbox.by_code else None
    if candidates and frame.f_code.co_name not in TOOL_METHODS:
        name, *others = names = names_of(frame, candidates)
        if others:
            recorder.invalid = (
                f"`{'` and `'.join(names)}` run the same function with the same values, so their "
                "calls cannot be told apart. List them by name, as in Suite(tools=[...])"
            )
    is_named = name in toolbox.plain or any(fault.tool == name for fault in recorder.declared)
    if not is_named or frame.f_code in toolbox.agent:
        return None
    # Under its own wrapper, or in a recursion, it is not called anew.
    return None if any(call.record.tool == name for call in recorder.enclosing()) else name


def _arguments(frame: FrameType) -> dict[str, Any]:
    names, extra, keywords, values = inspect.getargvalues(frame)
    named = {name: values.get(name) for name in names}
    if extra and values.get(extra):
        named[extra] = values[extra]
    return named | (values.get(keywords, {}) if keywords else {})


def _framework_tool(frame: FrameType, recorder: Recorder) -> "_ToolFrame | None":
    """Trace a framework's tool object, where no function has the name that was listed."""
    tool = _tool_in(frame, recorder)
    if tool is None or tool not in recorder.run.toolbox.by_name:
        return None
    keywords = inspect.getargvalues(frame).keywords  # These hold the model's arguments.
    arguments = dict(frame.f_locals.get(keywords, {})) if keywords else {}
    return _ToolFrame(OpenCall(recorder, tool, arguments, None, is_relay=True), None)


class _ToolFrame:
    """The trace function of an unwrapped tool's own frame."""

    def __init__(self, call: OpenCall, blame: FrameTracer | None) -> None:
        self._call, self._blame = call, blame
        self._error: BaseException | None = None
        self._unwinding = False
        self._yielded: list[Any] = []

    def __call__(self, frame: FrameType, event: str, argument: Any) -> "_ToolFrame":
        if self._blame:
            self._blame(frame, event, argument)
        if event == "exception":
            self._unwinding = argument[0] is GeneratorExit or argument[0] not in CONTROL_FLOW
            self._error = argument[1] if self._unwinding else self._error
        elif event == "line":
            self._unwinding = False
        elif event == "return" and self._call in self._call.recorder.open:
            self._leave(frame, argument)
        return self

    def _leave(self, frame: FrameType, value: Any) -> None:
        """Python reports a return, a raise and a suspension alike, as "return"."""
        code = frame.f_code
        instruction, is_generator = (
            code.co_code[frame.f_lasti],
            code.co_flags & inspect.CO_GENERATOR,
        )
        if instruction in RETURNS:
            if code.co_flags & inspect.CO_ASYNC_GENERATOR:
                value = iter(())  # Its items cannot be told from its waits.
            self._call.returned(self._yielded if is_generator else value)
        elif self._unwinding or instruction in _RAISES or not code.co_flags & _SUSPENDS:
            self._call.raised(self._error or sys.exc_info()[1] or RuntimeError())
        elif is_generator:
            self._yielded.append(value)
