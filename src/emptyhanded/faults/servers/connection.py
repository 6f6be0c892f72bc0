"""One life of a server's process, and the SDK's client on its standard streams."""

import asyncio
import json
import logging
import os
import socket
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.shared.exceptions import MCPError
from mcp.types import CONNECTION_CLOSED, REQUEST_TIMEOUT

from emptyhanded.faults.probe.rows import Launch
from emptyhanded.faults.probe.session import STARTUP_SECONDS
from emptyhanded.faults.servers import upstream
from emptyhanded.faults.tools import mcp_client
from emptyhanded.faults.tools.loop import Loop
from emptyhanded.faults.verdicts.replies import Reply

_LAUNCHER = str(Path(__file__).with_name("launcher.py"))
_MOST_SOCKETS = 64
_MOST_OUTPUT = 64_000

# The SDK logs a traceback for each stray line that a server prints, and that could hold a secret.
# asyncio logs one for the call that Ctrl-C abandons.
for _name in ("mcp", "asyncio"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


class LostError(Exception):
    """The server is of no more use. The message says why."""


class RefusedHandshakeError(LostError):
    """The server is running, but speaks another era of the protocol."""


class Connection:
    """Starts the server when it is opened.

    Args:
        ports: If any, the server gets a network namespace in which only these are listened on.
        on_sockets: Is given the sockets of that namespace.
    """

    def __init__(
        self,
        launch: Launch,
        environment: dict[str, str],
        scratch: Path,
        ports: list[int],
        on_sockets: Callable[[list[socket.socket]], None],
    ) -> None:
        self.has_own_files = False
        self._loop = Loop()
        self._caller = mcp_client.Caller()
        self._status = scratch / "status"
        self._status.unlink(missing_ok=True)
        self._output = tempfile.TemporaryFile("a+", errors="replace")  # noqa: SIM115
        self._sockets: list[socket.socket] = []
        command = launch.command
        if os.name == "posix":  # On Windows, the SDK's job object ends the children.
            (address := scratch / "control").unlink(missing_ok=True)
            self._sockets.append(socket.create_server(str(address), family=socket.AF_UNIX))
            threading.Thread(target=self._meet_launcher, args=(on_sockets,), daemon=True).start()
            settings = {"control": str(address), "scratch": str(scratch), "ports": ports}
            command = [sys.executable, "-I", "-S", _LAUNCHER, json.dumps(settings), *command]
        self._parameters = StdioServerParameters(
            command=command[0], args=command[1:], env=environment, cwd=launch.folder
        )

    def open(self, era: str) -> list[dict[str, Any]]:
        """Return the server's tools."""
        client = Client(
            stdio_client(self._parameters, self._output),
            mode=era,
            read_timeout_seconds=STARTUP_SECONDS,
            cache=None,
            **self._caller.callbacks,
        )
        self._client = None
        try:
            self._client = self._loop.enter(client)
            # A result that breaks its own schema still reaches the model in many clients.
            client.session.validate_tool_result = _accept  # type: ignore[method-assign]
            return self._loop.wait(mcp_client.list_tools(client.list_tools))
        except Exception as error:
            while inner := getattr(error, "exceptions", None):
                error = inner[0]
            if isinstance(error, MCPError) and error.code == REQUEST_TIMEOUT:
                raise LostError(f"it gave no answer in {STARTUP_SECONDS} s") from None
            if _is_closed(error):
                raise LostError(self._how_it_ended()) from None
            is_handshake = isinstance(error, MCPError) and self._client is None
            raise (RefusedHandshakeError if is_handshake else LostError)(str(error)) from None

    def call(
        self, tool: str, arguments: dict[str, Any], seconds: float, clean: Callable[[Any], Any]
    ) -> Reply:
        assert self._client
        pending = self._caller.call(self._client.call_tool(tool, arguments), clean, _is_closed)
        try:
            return self._loop.wait(asyncio.wait_for(pending, seconds))
        except asyncio.TimeoutError:
            raise LostError(f"it was still running after {seconds:g} s (--timeout)") from None
        except MCPError:
            raise LostError(self._how_it_ended()) from None

    def output(self) -> str:
        """The end of what it has printed to standard error."""
        size = self._output.seek(0, os.SEEK_END)
        self._output.seek(max(size - _MOST_OUTPUT, 0))
        text = self._output.read()
        return text.partition("\n")[2] if size > _MOST_OUTPUT else text

    def kill(self) -> None:
        for each in self._sockets:
            upstream.hang_up(each)

    def close(self) -> None:
        self.kill()
        with suppress(Exception):  # The client complains of a server that has gone.
            self._loop.close()
        for each in self._sockets:
            each.close()
        self._output.close()

    def _meet_launcher(self, on_sockets: Callable[[list[socket.socket]], None]) -> None:
        with suppress(OSError, ValueError):
            control, _ = self._sockets[0].accept()
            self._sockets.append(control)
            report, descriptors, _, _ = socket.recv_fds(control, 1024, _MOST_SOCKETS)
            self.has_own_files = json.loads(report).get("files", False)
            on_sockets([socket.socket(fileno=descriptor) for descriptor in descriptors])

    def _how_it_ended(self) -> str:
        status = self._status.read_text() if self._status.exists() else ""
        return f"its process exited with status {status}" if status else "its process ended"


def _is_closed(error: Exception) -> bool:
    """Servers use this code too, for errors of their own."""
    has_code = isinstance(error, MCPError) and error.code == CONNECTION_CLOSED
    return has_code and str(error) == "Connection closed"


async def _accept(*result: Any, **options: Any) -> None:
    pass
