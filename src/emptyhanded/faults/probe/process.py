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
from emptyhanded.faults.probe.rows import Plan, Row
from emptyhanded.intercept.fault import Kind
from emptyhanded.runtime.scrub import excerpt

STARTUP_SECONDS = 120
_SHUTDOWN_SECONDS = 5

# The working directory comes off the path until our own imports are done.
_BOOT = (
    "import sys; sys.path[:] = filter(None, sys.path); "
    "from emptyhanded.faults.probe.worker import main; main()"
)
# Forced failures do not belong in anyone's traces, and an exporter's I/O is not the tool's.
_QUIET = {
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
}


class _LostError(Exception):
    """The worker is of no more use. The message says why."""


class WorkerProcess:
    def __init__(self, plan: Plan) -> None:
        self.alive = True
        self._plan = plan
        self._busy = True
        self._output = None if plan.verbose else tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-c", _BOOT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._output,
            env=os.environ | _QUIET,
            encoding="utf-8",
            start_new_session=True,  # So that whatever it starts can be ended with it.
        )
        self._messages: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def load(self) -> dict[str, str | None]:
        """Import the target. Return its tools, each with the reason to skip it or None."""
        self._send(self._plan.model_dump())
        try:
            message = self._receive(time.monotonic(), max(STARTUP_SECONDS, self._plan.timeout))
        except _LostError as error:
            raise UsageError(f"cannot load `{self._plan.target}`: {error}") from None
        self._busy = False
        if "error" in message:
            raise UsageError(message["error"])
        tools: dict[str, str | None] = message["tools"]
        return tools

    def run(self, tool: str, fault: Kind) -> tuple[Row, set[Kind]]:
        """Return the row, and the faults that fit the I/O which the tool attempted."""
        self._busy = True
        self._send([tool, fault])
        began = time.monotonic()
        fitting: set[Kind] = set()
        try:
            while "row" not in (message := self._receive(began, self._plan.timeout)):
                fitting.update(message["fits"])
        except _LostError as error:
            self.close()
            return Row(tool=tool, fault=fault, verdict="unverified", reason=str(error)), fitting
        self._busy = False
        return Row.model_validate(message["row"]), fitting

    def close(self) -> None:
        if not self.alive:
            return
        self.alive = False
        with suppress(OSError, subprocess.TimeoutExpired):
            if self._process.stdin:
                self._process.stdin.close()
            self._process.wait(0 if self._busy else _SHUTDOWN_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            if hasattr(os, "killpg"):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        if self._output:
            self._output.close()

    def _send(self, message: object) -> None:
        with suppress(OSError):  # If it has died, the next read says so.
            print(json.dumps(message), file=self._process.stdin, flush=True)

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                with suppress(ValueError):  # A site hook may print before the worker starts.
                    self._messages.put(json.loads(line))
        self._messages.put(None)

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
