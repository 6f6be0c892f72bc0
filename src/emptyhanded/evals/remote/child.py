"""In another process: record each tool call for the trial that it belongs to."""

import dataclasses
import functools
import json
import os
import sys
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from emptyhanded.evals.remote.mcp_client import hook_mcp_clients, take_result
from emptyhanded.evals.remote.messages import TICKET, Visit, fault_from_json
from emptyhanded.evals.results.schema import adapter
from emptyhanded.evals.running.open_call import OpenCall
from emptyhanded.evals.running.plain_tools import adopt_strays, on_call, trace_plain_tools
from emptyhanded.evals.running.recorder import Recorder
from emptyhanded.evals.running.tool_discovery import Toolbox
from emptyhanded.evals.running.wrapped_tools import Run, trace_wrapped_tools
from emptyhanded.faults.preload.link import VARIABLE, Link
from emptyhanded.faults.preload.mcp_server import hook_tool_calls
from emptyhanded.intercept.hooks.dotted import patched_at
from emptyhanded.intercept.scope import Attempt, State, to_hand_over, using
from emptyhanded.runtime.render import to_plain

SERVED = "EMPTYHANDED_SERVED"  # Set for a `Server`, whose tools need not be behind MCP.

_for_good = ExitStack()


def take_part(link: Link) -> None:
    run = _RemoteRun(link)
    hook_tool_calls(run.serve_call)  # First, since it sets a trace function that ours replaces.
    _for_good.enter_context(trace_wrapped_tools(run))
    _for_good.enter_context(trace_plain_tools(run.toolbox))
    _for_good.enter_context(hook_mcp_clients(run))
    if os.environ.get(SERVED):
        run.learn(run.ask("names"))
        adopt_strays(run.toolbox, run.owner_of_stray)
        sys.settrace(on_call)


class _RemoteRun(Run):
    def __init__(self, link: Link) -> None:
        super().__init__(Toolbox(), {}, serial=True)
        self._link = link
        self._address_file = Path(json.loads(os.environ[VARIABLE])["label"])
        self._preload = {name: os.environ[name] for name in (VARIABLE, "PYTHONPATH")}

    def ask(self, kind: str, /, **fields: Any) -> Any:
        return self._link.ask(kind, **fields)

    def learn(self, names: dict[str, Any] | None) -> None:
        if names:
            self.toolbox.plain = self.toolbox.by_name = self.toolbox.elsewhere = set(names["tools"])
            self.stubs = {name: functools.partial(self._stub, name) for name in names["stubs"]}

    def owner_of_stray(self, tool: str, whence: str = "") -> Recorder | None:
        return self._join(tool, None)

    async def serve_call(
        self, parameters: dict[str, Any], http: Any, proceed: Callable[[], Awaitable[Any]]
    ) -> Any:
        """Run one `tools/call` of an MCP server."""
        name = str(parameters.get("name"))
        recorder = self._join(name, (parameters.get("_meta") or {}).get(TICKET))
        if recorder is None:
            return await proceed()
        sys.settrace(on_call)
        with using(State(tools=recorder.enclosing_elsewhere)):
            call = OpenCall(recorder, name, parameters.get("arguments") or {}, None)
            try:
                result = await proceed()
            except BaseException as error:
                call.raised(error)
                raise
            take_result(call, result)
            return result

    def environment(self, base: Mapping[str, str]) -> dict[str, str]:
        ours = self._preload["PYTHONPATH"].split(os.pathsep)[0]
        folders = filter(None, [ours, base.get("PYTHONPATH")])
        return {**base, **self._preload, "PYTHONPATH": os.pathsep.join(folders)}

    def issue_ticket(self, recorder: Recorder) -> str | None:
        assert isinstance(recorder, _RemoteRecorder)
        ticket: str | None = recorder.ask("ticket", tools=sorted(to_hand_over().tools))
        return ticket

    def collect(self, ticket: str) -> Visit | None:
        seen = self.ask("collect", ticket=ticket)
        return adapter(Visit).validate_python(seen) if seen else None

    def _join(self, tool: str, ticket: str | None) -> "_RemoteRecorder | None":
        answer = self.ask("join", tool=tool, ticket=ticket)
        if answer is None:  # That run is over, and a later one may have a channel of its own.
            with suppress(OSError, ValueError):
                address = json.loads(self._address_file.read_text())
                self._link = Link(address["port"], address["token"], "")
                answer = self.ask("join", tool=tool, ticket=ticket)
        self.learn(answer)
        if not answer or "visit" not in answer:
            return None
        try:
            return _RemoteRecorder(self, answer)
        except (ImportError, AttributeError, ValueError) as error:
            problem = f"the process that runs `{tool}` cannot set up a fault: {error}"
            self.ask("leave", visit=answer["visit"], seen={"invalid": problem})
            return None

    def _stub(self, tool: str, /, *args: Any, **kwargs: Any) -> Any:
        answer = self.ask("stub", tool=tool, args=to_plain(args), kwargs=to_plain(kwargs))
        if answer is None or "error" in answer:
            raise RuntimeError(f"the stub of `{tool}` failed: {answer and answer['error']}")
        return answer["value"]


class _RemoteRecorder(Recorder):
    """Lasts for one outermost call. The eval's own recorder says which faults are due."""

    def __init__(self, run: _RemoteRun, joined: dict[str, Any]) -> None:
        super().__init__(tuple(map(fault_from_json, joined["faults"])), run)
        self.ask = functools.partial(run.ask, visit=joined["visit"])
        self.enclosing_elsewhere = frozenset(joined["enclosing"])
        self._fitting: set[str] = set()
        with ExitStack() as patches:
            for fault in self.faults:
                if fault.at:
                    patches.enter_context(patched_at(fault.at))
            self._patches = patches.pop_all()

    def count_attempt(self, attempt: Attempt, peek: bool) -> int | None:
        self._fitting.update(attempt.fits)
        if not any(fault.kind in attempt.fits for fault in self.faults):
            return None
        fields = {each.name: getattr(attempt, each.name) for each in dataclasses.fields(Attempt)}
        index: int | None = self.ask(
            "aim", attempt=fields, tools=sorted(to_hand_over().tools), peek=peek
        )
        return index

    def count_call(
        self, tools: Collection[str], depths: Collection[str], fitting: Collection[str]
    ) -> int | None:
        index: int | None = self.ask(
            "due", tools=list(tools), depths=list(depths), fitting=list(fitting)
        )
        return index

    def call_ended(self) -> None:
        if self.open or self.closed:
            return
        self.closed = True
        self._patches.close()
        for call in self.calls:
            if (place := call.location) and Path(place.filename).exists():
                # The eval may be in another folder.
                filename = str(Path(place.filename).absolute())
                call.location = dataclasses.replace(place, filename=filename)
        visit = Visit(self.calls, self.fired, self._fitting, self.invalid)
        self.ask("leave", seen=adapter(Visit).dump_python(visit, mode="json"))
