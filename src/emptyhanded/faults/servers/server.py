"""A server that is probed by its launch command.

Every server first starts with the Python preload, and with its connections passed on. If that
preload then reports, the hooks do the work. If not, the server starts again in a namespace.
"""

import os
import re
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from emptyhanded._text import printable
from emptyhanded._usage import UsageError
from emptyhanded.faults.preload.channel import Channel, Message, Request
from emptyhanded.faults.probe.rows import Plan
from emptyhanded.faults.probe.session import (
    NO_TELEMETRY,
    Observation,
    ToolInfo,
    Trial,
    instructions_for,
)
from emptyhanded.faults.recording.messages import CallRecord, Instructions
from emptyhanded.faults.recording.sites import SiteScope
from emptyhanded.faults.servers import isolation
from emptyhanded.faults.servers.connection import Connection, LostError, RefusedHandshakeError
from emptyhanded.faults.servers.listener import Listener
from emptyhanded.faults.servers.secrets import Secrets
from emptyhanded.faults.tools import mcp_client
from emptyhanded.faults.verdicts.replies import judge_reply
from emptyhanded.faults.verdicts.values import ValueJudge
from emptyhanded.intercept.fault import Kind

# These run the server somewhere else, where its calls would be neither failed nor held back.
_ELSEWHERE = ("docker", "podman", "nerdctl", "kubectl", "ssh", "wsl")
_NAMED_PORT = re.compile(r"(?::|port\W+)(\d{2,5})\b", re.IGNORECASE)
_MOST_PORTS = 32
_LINES_SHOWN = 20


class Server:
    def __init__(self, plan: Plan) -> None:
        assert plan.launch
        self.alive = False
        self.first_fault: Kind = "timeout"
        self.isolation: str | None = None
        self._plan, self._launch = plan, plan.launch
        self._secrets = Secrets(plan.launch)
        self._environment = os.environ | plan.launch.environment | NO_TELEMETRY
        self._check_command()
        self._folder = tempfile.TemporaryDirectory(prefix="eh-", ignore_cleanup_errors=True)
        self._scratch = Path(self._folder.name).resolve()
        self._listener = Listener(self._scratch)
        self._variables = self._listener.variables(self._environment)
        self._channel = Channel(self._on_call, serving=self._on_serving, progress=self._on_progress)
        self._era = "legacy"  # First, since an old SDK crashes at a request that it does not know.
        self._is_python: bool | None = None
        self._ports: list[int] = []
        self._acting: set[str] = set()
        self._borrows_package = False
        self._instructions: Instructions | None = None
        self._seen = Observation()

    def start(self) -> list[ToolInfo]:
        try:
            tools = self._open()
            if not self._is_python and self.isolation is None:
                self._is_python, self.first_fault = False, "refused"
                tools = self._open_in_namespace() or self._open()
        except LostError as error:
            lines = self._secrets.scrubbed(self._connection.output()).strip().splitlines()
            shown = "".join(f"\n  {line[:300]}" for line in lines[-_LINES_SHOWN:])
            said = f" It printed:{shown}" if shown else " It printed nothing."
            why = self._secrets.scrubbed(str(error))
            raise UsageError(f"`{self._plan.target}` did not start: {why}.{said}") from None
        if self._borrows_package:
            raise UsageError(
                f"`{self._plan.target}` imports emptyhanded, which is not installed in its own "
                "environment, so it starts only under the probe. Install emptyhanded there."
            )
        self._listener.settle()
        self.isolation = isolation.describe(
            self._plan,
            is_python=bool(self._is_python),
            has_namespace=bool(self._ports),
            has_own_files=self._connection.has_own_files,
        )
        return [self._info(tool) for tool in tools]

    def run(self, trial: Trial) -> Observation:
        instructions = instructions_for(self._plan, trial, str(self._scratch / "files"))
        seen = self._seen = Observation()
        self._instructions = replace(instructions, on_done=self._on_done)
        outside = SiteScope(instructions, lambda **news: self._on_progress(news))
        try:
            with self._listener.deciding(outside):
                seconds, hide = self._plan.timeout, self._secrets.hide
                reply = self._connection.call(trial.tool, trial.arguments, seconds, hide)
        except LostError as error:
            self.stop()
            return Observation(lost=seen.lost or str(error), fits=seen.fits)
        record = seen.record
        from_outside = outside.summary()
        if (
            from_outside.calls
            and not record.own_hits
            and (from_outside.own_hits or not record.calls)
        ):
            record = from_outside
        record.result = record.error = None
        for name in ("calls", "messages", "own_error"):
            setattr(record, name, self._secrets.hide(getattr(record, name)))
        trouble = reply.disturbed or self._listener.trouble
        if not record.calls and (host := self._listener.left_early):
            trouble = f"it connected to {host}, but may not trust the probe's certificate"
        reply = replace(reply, disturbed=self._secrets.hide(trouble))
        answer = judge_reply(reply, ValueJudge(trial.arguments, record.messages))
        return Observation(answer=answer, record=record, fits=seen.fits)

    def stop(self) -> None:
        if not self.alive:
            return
        self.alive = False
        self._connection.kill()
        if self._plan.verbose:
            for line in self._secrets.scrubbed(self._connection.output()).splitlines():
                print(printable(line), file=sys.stderr)
        self._connection.close()

    def close(self) -> None:
        self.stop()
        self._channel.close()
        self._listener.close()
        self._folder.cleanup()

    def _check_command(self) -> None:
        program, folder = self._launch.command[0], self._launch.folder or "."
        if Path(program).stem.lower() in _ELSEWHERE:
            raise UsageError(
                f"`{program}` runs the server out of the probe's reach, so its tools would act "
                "for real. Give the command that runs the server itself."
            )
        if not Path(folder).is_dir():
            raise UsageError(f"the folder of `{self._plan.target}`, {folder}, does not exist.")
        path = str(Path(folder, program).absolute()) if Path(program).name != program else program
        if not shutil.which(path, path=self._environment.get("PATH")):
            raise UsageError(f"cannot find the program `{self._secrets.scrubbed(program)}`.")

    def _open(self) -> list[dict[str, Any]]:
        self.stop()
        self._listener.pass_everything()
        environment = self._environment | self._variables
        if self._is_python is not False:
            before = {name: self._environment.get(name) for name in self._variables}
            environment = self._channel.environment(environment, restore=before)
        self._connection = Connection(
            self._launch, environment, self._scratch, self._ports, self._listener.serve_namespace
        )
        self.alive = True
        try:
            return self._connection.open(self._era)
        except RefusedHandshakeError:
            if self._era != "legacy":
                raise
        self._era = "auto"
        return self._open()

    def _open_in_namespace(self) -> list[dict[str, Any]] | None:
        """Return None where the system forbids one, or the server does not start in it."""
        if sys.platform != "linux":
            return None
        settings = (f"{name}={value}" for name, value in self._environment.items())
        named = _NAMED_PORT.findall(" ".join([*self._launch.command, *settings]))
        named += filter(str.isdecimal, self._launch.command)
        listener = self._listener
        ports = [listener.proxy_port, listener.node_port, 80, 443, *listener.ports]
        ports += [port for port in map(int, named) if 0 < port < 2**16]
        self._ports = list(dict.fromkeys(ports))[:_MOST_PORTS]
        try:
            return self._open()
        except LostError:  # noqa: EH106 - the report says that there was no namespace
            self._ports = []
            return None

    def _info(self, tool: dict[str, Any]) -> ToolInfo:
        return ToolInfo(
            name=tool["name"],
            parameters=tool["inputSchema"],
            description=tool.get("description") or "",
            side_effects=mcp_client.writes(tool) or tool["name"] in self._acting,
            read_only=mcp_client.is_read_only(tool),
        )

    def _on_serving(self, message: Message) -> None:
        self._is_python = True
        self._acting.update(message["side_effects"])
        self._borrows_package = message["borrows_package"]

    def _on_call(self, request: Request) -> Instructions | None:
        return self._instructions

    def _on_done(self, record: CallRecord) -> None:
        if not self._seen.record.own_hits:  # A call that asks for input comes in several rounds.
            self._seen.record = record

    def _on_progress(self, message: Message) -> None:
        self._seen.fits.update(message.get("fits", ()))
        if lost := message.get("lost"):
            self._seen.lost = lost
            self._connection.kill()
