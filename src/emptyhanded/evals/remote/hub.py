"""The eval's end of the control channel."""

import atexit
import dataclasses
import functools
import secrets
import shutil
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emptyhanded.evals._util import describe, resolved, shown_path
from emptyhanded.evals.remote.mcp_client import hook_mcp_clients
from emptyhanded.evals.remote.messages import Visit, fault_to_json
from emptyhanded.evals.results.schema import adapter
from emptyhanded.evals.running.recorder import Recorder
from emptyhanded.evals.running.wrapped_tools import current_run
from emptyhanded.faults.preload.channel import Channel, Message
from emptyhanded.faults.preload.link import VARIABLE
from emptyhanded.intercept.scope import Attempt, Scope, State, to_hand_over, using
from emptyhanded.runtime.render import to_plain

_ENTRY = "emptyhanded.evals.remote.entry:start"
_ELSEWHERE = "in another process, by a request that does not name its trial"


@dataclass
class _Ticket:
    recorder: Recorder
    tools: list[str]  # Those that are running on the client's side, and so enclose the call.
    visit: Visit | None = None


class Hub:
    """Answers other processes. It listens only from when the first of them is started."""

    def __init__(self) -> None:
        self._channel: Channel | None = None
        self._lock = threading.Lock()
        self._tickets: dict[str, _Ticket] = {}
        self._visits: dict[str, tuple[Recorder, _Ticket | None]] = {}

    def environment(self, base: Mapping[str, str]) -> dict[str, str]:
        return self.listen().environment(base, label=str(_address_file()), entry=_ENTRY)

    def listen(self) -> Channel:
        with self._lock:
            if self._channel is None:
                self._channel = Channel(
                    names=lambda message: self._names(),
                    join=self._join,
                    aim=self._aim,
                    due=self._due,
                    stub=self._stub,
                    leave=self._leave,
                    ticket=self._ticket_for_child,
                    collect=self._collect_for_child,
                )
                _address_file().write_text(self._channel.environment({})[VARIABLE])
            return self._channel

    def close(self) -> None:
        if self._channel:
            _address_file().unlink(missing_ok=True)
            self._channel.close()

    def issue_ticket(self, recorder: Recorder) -> str | None:
        if self._channel is None:
            return None
        return self._new_ticket(recorder, sorted(to_hand_over().tools))

    def collect(self, ticket: str) -> Visit | None:
        return self._tickets.pop(ticket).visit

    def _new_ticket(self, recorder: Recorder, tools: list[str]) -> str:
        name = secrets.token_hex(8)
        self._tickets[name] = _Ticket(recorder, tools)
        return name

    def _names(self) -> Message:
        run = current_run()
        tools = sorted(run.toolbox.plain | run.toolbox.wrapped) if run else []
        return {"tools": tools, "stubs": list(run.stubs if run else ())}

    def _join(self, message: Message) -> Message:
        """Say which trial a call belongs to, if any."""
        ticket, run = self._tickets.get(message["ticket"]), current_run()
        recorder: Recorder | None = None
        if ticket:
            ticket.visit, recorder = Visit(), ticket.recorder
        elif run and not message["ticket"]:
            recorder = run.owner_of_stray(message["tool"], _ELSEWHERE)
        if recorder is None or recorder.closed:
            return self._names()
        visit = secrets.token_hex(8)
        self._visits[visit] = recorder, ticket
        return self._names() | {
            "visit": visit,
            "faults": list(map(fault_to_json, recorder.declared)),
            "enclosing": ticket.tools if ticket else [],
        }

    def _aim(self, message: Message) -> int | None:
        recorder, _ = self._visits[message["visit"]]
        with using(State(tools=frozenset(message["tools"]))):
            return Scope.aim(recorder, Attempt(**message["attempt"]), peek=message["peek"])

    def _due(self, message: Message) -> int | None:
        recorder, _ = self._visits[message["visit"]]
        return recorder.count_call(message["tools"], message["depths"], message["fitting"])

    def _stub(self, message: Message) -> Message:
        run = current_run()
        try:
            stub = (run.stubs if run else {})[message["tool"]]
            value = stub(*message["args"], **message["kwargs"]) if callable(stub) else stub
            return {"value": to_plain(resolved(value))}
        except Exception as error:
            return {"error": describe(error)}

    def _leave(self, message: Message) -> None:
        recorder, ticket = self._visits.pop(message["visit"])
        if recorder.closed:
            return
        visit: Visit = adapter(Visit).validate_python(message["seen"])
        recorder.invalid = recorder.invalid or visit.invalid
        for index, depth in enumerate(visit.fired):
            recorder.fired[index] = depth or recorder.fired[index]
        for call in visit.calls:
            call.turn = recorder.turn
            if place := call.location:
                call.location = dataclasses.replace(place, filename=shown_path(place.filename))
            if not ticket:
                recorder.add(call)
        if ticket:
            ticket.visit = visit

    def _ticket_for_child(self, message: Message) -> str:
        recorder, _ = self._visits[message["visit"]]
        return self._new_ticket(recorder, message["tools"])

    def _collect_for_child(self, message: Message) -> Any:
        visit = self.collect(message["ticket"])
        return visit and adapter(Visit).dump_python(visit, mode="json")


_hubs: list[Hub] = []


@contextmanager
def reaching_other_processes() -> Iterator[Hub]:
    """Inside this, a Python MCP server that is started over stdio joins the eval."""
    if _hubs:  # The command opened it before importing the suite, which may start servers.
        yield _hubs[0]
        return
    with ExitStack() as stack:
        _hubs.append(hub := Hub())
        stack.callback(_hubs.clear)
        stack.callback(hub.close)
        stack.enter_context(hook_mcp_clients(hub))
        if _address_file.cache_info().currsize:  # An earlier run's server may be alive still.
            hub.listen()
        yield hub


@functools.cache
def _address_file() -> Path:
    """Holds the open channel's port and token, for a server that outlives the run that began it."""
    folder = tempfile.mkdtemp(prefix="emptyhanded-")  # Only this user can read it.
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder, "channel.json")
