"""The runner's handle on a worker process, which may hang, exit or crash at any moment."""

import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from typing import Any

from emptyhanded._usage import UsageError
from emptyhanded.faults.probe.rows import Plan
from emptyhanded.faults.probe.session import (
    NO_TELEMETRY,
    STARTUP_SECONDS,
    Observation,
    ToolInfo,
    Trial,
)
from emptyhanded.faults.probe.worker import STOP
from emptyhanded.intercept.fault import Kind
from emptyhanded.runtime.scrub import excerpt

_SHUTDOWN_SECONDS = 5

# The working directory comes off the path until our own imports are done.
_BOOT = (
    "import sys; sys.path[:] = filter(None, sys.path); "
    "from emptyhanded.faults.probe.worker import main; main()"
)


_Messages = queue.SimpleQueue[dict[str, Any] | None]


class _LostError(Exception):
    """The worker is of no more use. The message says why."""


def _read(process: subprocess.Popen[str], messages: _Messages) -> None:
    assert process.stdout
    with process.stdout as lines:
        for line in lines:
            with suppress(ValueError):  # A site hook may print before the worker starts.
                messages.put(json.loads(line))
    messages.put(None)


class WorkerProcess:
    first_fault: Kind = "timeout"
    isolation: str | None = None

    def __init__(self, plan: Plan) -> None:
        self.alive = False
        self._plan = plan

    def start(self) -> list[ToolInfo]:
        plan = self._plan
        self._output = None if plan.verbose else tempfile.TemporaryFile()  # noqa: SIM115
        self._overlay = tempfile.TemporaryDirectory(prefix="emptyhanded-")
        self._process = subprocess.Popen(
            [sys.executable, "-c", _BOOT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._output,
            env=os.environ | NO_TELEMETRY,
            encoding="utf-8",
            start_new_session=True,  # So that whatever it starts can be ended with it.
        )
        self.alive = self._busy = True
        self._messages: _Messages = queue.SimpleQueue()
        threading.Thread(target=_read, args=(self._process, self._messages), daemon=True).start()
        self._send(json.dumps([plan.model_dump(), self._overlay.name]) + "\n")
        try:
            message = self._receive(time.monotonic(), max(STARTUP_SECONDS, plan.timeout))
        except _LostError as error:
            raise UsageError(f"cannot load `{plan.target}`: {error}") from None
        self._busy = False
        if "error" in message:
            raise UsageError(message["error"])
        return [ToolInfo.model_validate(tool) for tool in message["tools"]]

    def run(self, trial: Trial) -> Observation:
        self._busy = True
        self._send(json.dumps(trial.model_dump()) + "\n")
        began = time.monotonic()
        fitting: set[Kind] = set()
        try:
            while "seen" not in (message := self._receive(began, self._plan.timeout)):
                fitting.update(message["fits"])
        except _LostError as error:
            self.stop()
            return Observation(lost=str(error), fits=fitting)
        self._busy = False
        return Observation.model_validate(message["seen"])

    def stop(self) -> None:
        if not self.alive:
            return
        self.alive = False
        if not self._busy:
            self._send(STOP)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_SHUTDOWN_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            if hasattr(os, "killpg"):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        for stream in filter(None, [self._process.stdin, self._output]):
            with suppress(OSError):
                stream.close()
        self._overlay.cleanup()

    close = stop

    def _send(self, line: str) -> None:
        with suppress(OSError):  # If it has died, the next read says so.
            print(line, end="", file=self._process.stdin, flush=True)

    def _receive(self, began: float, seconds: float) -> dict[str, Any]:
        try:
            message = self._messages.get(timeout=max(began + seconds - time.monotonic(), 0))
        except queue.Empty:
            raise _LostError(f"it was still running after {seconds:g} s (--timeout)") from None
        if message is None:
            raise _LostError(self._how_it_ended())
        if "lost" in message:
            raise _LostError(message["lost"])
        return message

    def _how_it_ended(self) -> str:
        try:
            status = self._process.wait(_SHUTDOWN_SECONDS)
        except subprocess.TimeoutExpired:
            return "it closed the probe's pipe"
        ending = f"exited with status {status}"
        if status < 0:
            ending = f"crashed ({signal.strsignal(-status)})"
        return f"its process {ending}{self._last_words()}"

    def _last_words(self) -> str:
        if not self._output:
            return ""
        self._output.seek(max(self._output.seek(0, os.SEEK_END) - 4096, 0))
        lines = self._output.read().decode(errors="replace").strip().splitlines()
        return f", having last printed: {excerpt(lines[-1], 200)}" if lines else ""
