"""The parent's end of the control channel: on loopback, and only for holders of its token."""

import hmac
import itertools
import json
import os
import secrets
import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emptyhanded.faults.preload.link import VARIABLE
from emptyhanded.faults.recording.messages import CallRecord, Instructions
from emptyhanded.intercept.scope import passing

_SITE = str(Path(__file__).with_name("site"))
_MCP_ENTRY = "emptyhanded.faults.preload.mcp_server:start"
_TOKEN_SECONDS = 5

Message = dict[str, Any]


@dataclass(frozen=True)
class Request:
    """A tool call that a preloaded MCP server is about to run."""

    label: str
    pid: int
    tool: str
    arguments: dict[str, Any]
    meta: dict[str, Any]
    headers: dict[str, str]


class Channel:
    """Answers preloaded processes until it is closed.

    Args:
        handler: Says what to do with each tool call. None leaves the call alone.
        others: What answers each further kind of message, given its fields. An MCP server sends
            `serving` as it lists its tools, and `progress` during a call.
    """

    def __init__(
        self,
        handler: Callable[[Request], Instructions | None] = lambda request: None,
        **others: Callable[[Message], Any],
    ) -> None:
        self._handler = handler
        self._answerers = {"call": self._on_call, "done": self._on_done, **others}
        self._token = secrets.token_hex(32)
        self._numbers = itertools.count()
        self._running: dict[int, Instructions] = {}
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = [self._listener]
        self.port: int = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def environment(
        self,
        base: Mapping[str, str],
        *,
        label: str = "",
        entry: str = _MCP_ENTRY,
        restore: Mapping[str, str | None] | None = None,
    ) -> dict[str, str]:
        """Add the preload to a child's environment. It calls `entry` with its `Link`.

        Python code in the child sees the values in `restore`, and compiled code those in `base`.
        """
        settings = {"port": self.port, "token": self._token, "label": label, "entry": entry}
        settings["restore"] = restore or {}
        folders = filter(None, [_SITE, base.get("PYTHONPATH")])
        return {**base, VARIABLE: json.dumps(settings), "PYTHONPATH": os.pathsep.join(folders)}

    def close(self) -> None:
        for each in list(self._sockets):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)  # This wakes the thread that waits on it.
            each.close()

    def __enter__(self) -> "Channel":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                self._sockets.append(connection)
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        with suppress(OSError), passing(), connection, connection.makefile("rb") as lines:
            expected = f"{self._token}\n".encode()
            connection.settimeout(_TOKEN_SECONDS)
            if hmac.compare_digest(lines.readline(len(expected)), expected):
                connection.settimeout(None)
                for line in lines:
                    message = json.loads(line)
                    answerer = self._answerers.get(message.pop("kind"))
                    answer = answerer(message) if answerer else None
                    connection.sendall(json.dumps(answer).encode() + b"\n")
        self._sockets.remove(connection)

    def _on_call(self, message: Message) -> Message | None:
        instructions = self._handler(Request(**message))
        if instructions is None:
            return None
        number = next(self._numbers)
        self._running[number] = instructions
        return {"number": number, "instructions": instructions.to_json()}

    def _on_done(self, message: Message) -> None:
        if on_done := self._running.pop(message["number"]).on_done:
            on_done(CallRecord.model_validate(message["record"]))
