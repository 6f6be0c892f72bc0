"""subprocess, asyncio's subprocesses and `os.system`. A real process stands in for the program."""

import asyncio
import inspect
import os
import subprocess
import sys
import traceback
from types import ModuleType
from typing import Any

from emptyhanded.intercept.fault import Fault
from emptyhanded.intercept.hooks import programs
from emptyhanded.intercept.observing import (
    Describe,
    Observer,
    Request,
    fingerprint_of,
    observe_calls,
)
from emptyhanded.intercept.patches import Patches
from emptyhanded.intercept.scope import Attempt, decide, injecting
from emptyhanded.knowledge.libraries import ASK_ABOUT_THE_MACHINE

# Not 1, which grep, diff and their like use for a true "nothing found".
_EXIT_STATUS = 2
_FAIL = f"import sys; print('error: operation failed', file=sys.stderr); sys.exit({_EXIT_STATUS})"
# It lives long enough to be killed, then ends as timeout(1) does for a caller that only polls.
_STALL = "import sys, time; time.sleep(2); sys.exit(124)"
_STALLED = "_emptyhanded_stalled"


def install(patches: Patches, module: ModuleType) -> None:
    @patches.wrap(module.Popen, "__init__")
    def start(original: Any, process: Any, args: Any, *rest: Any, **kwargs: Any) -> None:
        if not (fault := _fault_for(args, can_stall=True)):
            original(process, args, *rest, **kwargs)
            return
        call = inspect.signature(original).bind(process, args, *rest, **kwargs)
        script = _STALL if fault.kind == "timeout" else _FAIL
        stand_in = [sys.executable, "-I", "-S", "-c", script]
        call.arguments.update(args=stand_in, executable=None, shell=False, env=None)
        original(*call.args, **call.kwargs)
        process.args = args
        setattr(process, _STALLED, fault.kind == "timeout")

    @patches.wrap(module.Popen, "communicate")
    def communicate(original: Any, process: Any, input: Any = None, timeout: Any = None) -> Any:
        _expire(process, timeout)
        return original(process, input, timeout)

    @patches.wrap(module.Popen, "wait")
    def wait(original: Any, process: Any, timeout: Any = None) -> Any:
        _expire(process, timeout)
        return original(process, timeout)

    async def wait_async(original: Any, process: Any, *args: Any, **kwargs: Any) -> Any:
        popen = process._transport.get_extra_info("subprocess")
        if getattr(popen, "__dict__", {}).pop(_STALLED, False):
            raise asyncio.TimeoutError  # As from the `wait_for` that a caller puts around this.
        return await original(process, *args, **kwargs)

    patches.wrap(asyncio.subprocess.Process, "communicate")(wait_async)
    patches.wrap(asyncio.subprocess.Process, "wait")(wait_async)

    @patches.wrap(os, "system")
    def system(original: Any, command: Any) -> Any:
        fails = _fault_for(command, can_stall=False)
        return original(f"exit {_EXIT_STATUS}" if fails else command)


def _expire(process: Any, timeout: float | None) -> None:
    if not vars(process).pop(_STALLED, False):
        return
    if timeout is not None:
        raise subprocess.TimeoutExpired(process.args, timeout)
    process.kill()  # With no limit it would wait for ever, so it sees the program killed.


def _fault_for(command: Any, *, can_stall: bool) -> Fault | None:
    if not injecting() or _is_incidental():
        return None
    program = programs.name_of(command)
    if can_stall:
        return decide(Attempt("subprocess", "run", ("nonzero_exit", "timeout"), program))
    return decide(Attempt("subprocess", "run", ("nonzero_exit",), program))


def _is_incidental() -> bool:
    frames = traceback.walk_stack(sys._getframe())
    return any(frame.f_globals.get("__name__") in ASK_ABOUT_THE_MACHINE for frame, _ in frames)


def observe(patches: Patches, module: ModuleType) -> None:
    def starting(process: Any, args: Any, *_: Any, **__: Any) -> Request:
        return _describe(args)

    def waiting(process: Any, *_: Any, **__: Any) -> Request:
        return _describe(_command_of(process))

    def waited(watching: Observer, describe: Describe, process: Any, result: Any) -> None:
        if process.returncode is not None:
            _report_exit(watching, _command_of(process), process.returncode)

    def ran(watching: Observer, describe: Describe, command: Any, status: int) -> None:
        code = os.waitstatus_to_exitcode(status) if os.name == "posix" else status
        _report_exit(watching, command, code)

    observe_calls(patches, module.Popen, "__init__", starting, None)
    observe_calls(patches, module.Popen, "poll", waiting, waited)
    for process in (module.Popen, asyncio.subprocess.Process):
        for name in ("communicate", "wait"):
            observe_calls(patches, process, name, waiting, waited)
    observe_calls(patches, os, "system", _describe, ran)


def _command_of(process: Any) -> Any:
    if isinstance(process, asyncio.subprocess.Process):
        process = vars(process)["_transport"].get_extra_info("subprocess")
    return process.args


def _describe(command: Any) -> Request:
    return Request("subprocess", "run", programs.name_of(command), fingerprint_of(command))


def _report_exit(watching: Observer, command: Any, status: int) -> None:
    if programs.has_failed(command, status):
        watching.failed(_describe(command), status)
    elif watching.has_failures:
        watching.succeeded(_describe(command))
