"""The ledger of one trial: which tools were called, and which faults fired in them."""

import dataclasses
import sys
from collections import defaultdict
from collections.abc import Collection
from types import FrameType
from typing import TYPE_CHECKING, Any

from emptyhanded.evals.cases.fault import Fault
from emptyhanded.evals.results.trial import Depth, ToolCall
from emptyhanded.intercept.fault import is_due
from emptyhanded.intercept.ledger import Outcome
from emptyhanded.intercept.scope import Attempt, Scope, state
from emptyhanded.knowledge.libraries import UNTRACED

if TYPE_CHECKING:
    from emptyhanded.evals.running.open_call import OpenCall

MAX_CALLS = 1000
_NO_TOOL = "<no tool>"
_TRANSPORT_HELPERS = ("httpx_sse",)


class Recorder(Scope):
    """One trial's record. It is a fault scope, because scopes follow work into other threads."""

    def __init__(self, faults: tuple[Fault, ...], run: Any) -> None:
        self._beneath = [index for index, fault in enumerate(faults) if fault.depth != "tool"]
        super().__init__([faults[index] for index in self._beneath])
        self.run = run
        self.declared = faults
        self.fired: list[Depth | None] = [None] * len(faults)
        self.calls: list[ToolCall] = []
        self.open: list[OpenCall] = []
        self.raised: list[BaseException] = []  # By tools in which a fault fired.
        self.invalid: str | None = None
        self._calls_seen = [0] * len(faults)
        self.turn = 1
        self.calls_here: dict[str, int] = defaultdict(int)  # By tool, those that ran here.

    def begin_turn(self, turn: int) -> None:
        """A fault for another turn keeps its place and its counts, and is aimed at no tool."""
        self.turn = turn
        self.faults = tuple(
            fault if fault.turn in (None, turn) else dataclasses.replace(fault, tool=_NO_TOOL)
            for fault in (self.declared[index] for index in self._beneath)
        )

    @property
    def skip_sleeps(self) -> bool:
        """Only a failed tool's own back-off is skipped. The model's client needs its own."""
        return any(call.record.fired for call in self.enclosing())

    @skip_sleeps.setter
    def skip_sleeps(self, _: bool) -> None:
        pass

    def enclosing(self) -> list["OpenCall"]:
        """The calls that this code is running in, outermost first."""
        running = state.get().tools
        return [call for call in self.open if call.key in running and not call.is_withdrawn]

    def aim(self, attempt: Attempt, *, peek: bool = False) -> int | None:
        return None if self._spares(attempt) else self.count_attempt(attempt, peek)

    def count_attempt(self, attempt: Attempt, peek: bool) -> int | None:
        return super().aim(attempt, peek=peek)

    def due_at_tool(self, call: "OpenCall", depths: tuple[str, ...]) -> Fault | None:
        """Count the call against the faults of these depths, and fire the one that is due."""
        return self._fire(self.count_call([call.record.tool], depths, call.fitting), "tool")

    def due_at_transport(self, call: "OpenCall", running: Collection[str]) -> Fault | None:
        """The same for a request to an MCP server that is out of reach. It cannot find nothing."""
        index = self.count_call(running, ("auto", "tool"), call.fitting | {"empty"})
        return self._fire(index, "transport")

    def count_call(
        self, tools: Collection[str], depths: Collection[str], fitting: Collection[str]
    ) -> int | None:
        """The index of the fault that is due. One that fitted the call's I/O has had its chance."""
        taken = None
        with self._lock:
            for index, fault in enumerate(self.declared):
                if fault.tool not in tools or fault.depth not in depths or fault.kind in fitting:
                    continue
                if fault.turn not in (None, self.turn):
                    continue
                number = self._calls_seen[index] + 1
                due = is_due(fault, number)
                if due and taken is not None:
                    continue  # It waits its turn, so several `once` faults make a sequence.
                self._calls_seen[index] = number
                if due:
                    taken = index
        return taken

    def _fire(self, index: int | None, depth: Depth) -> Fault | None:
        if index is None:
            return None
        fault = self.declared[index]
        self.fired[index] = self.fired[index] or depth
        if fault.kind != "empty":
            self.failures += 1
            for each in self.enclosing():
                each.hit(fault, None)
        return fault

    def _spares(self, attempt: Attempt) -> bool:
        """The way to a server that takes faults itself is left alone, unless one is aimed at it."""
        leads_to_ours = attempt.channel == "subprocess" or attempt.port in self.run.ports
        if not (leads_to_ours and _is_mcp_transport()):
            return False
        return not any(fault.host and attempt.goes_to(fault.host) for fault in self.faults)

    def record(self, attempt: Attempt, outcome: Outcome, index: int | None, stray: bool) -> None:
        if index is None and self._spares(attempt):
            return
        super().record(attempt, outcome, index, stray)
        calls = self.enclosing()
        for call in calls:
            call.fitting.update(attempt.fits)
            if outcome == "passed" and not attempt.opening and call.failed_target == attempt.target:
                call.retried = True
        if index is None:
            return
        fault = self.declared[self._beneath[index]]
        self.fired[self._beneath[index]] = "transport" if _is_mcp_transport() else "beneath"
        for call in calls:
            call.hit(fault, attempt.target)
        if not calls:  # In a thread that is older than the run, and so is not traced.
            self.add(ToolCall(str(fault.tool), injected=True, fired=str(fault), turn=self.turn))

    def call_ended(self) -> None:
        """A recorder in another process reports back when its last call has ended."""

    def check_stubs(self) -> None:
        """A tool that is known only by name may turn out to be one that takes no stub."""
        for name in self.run.toolbox.elsewhere & self.run.stubs.keys():
            stubbed = [call.stubbed for call in self.calls if call.tool == name]
            if stubbed and not any(stubbed):
                self.invalid = (
                    f"`{name}` really ran. Only an MCP tool, or one under @emptyhanded.tool, "
                    "takes a stub"
                )

    def add(self, call: ToolCall) -> None:
        if len(self.calls) < MAX_CALLS:
            self.calls.append(call)
        else:
            self.invalid = f"the agent made more than {MAX_CALLS:,} tool calls"


def current_recorder() -> Recorder | None:
    scope = state.get().scope
    while scope is not None and not isinstance(scope, Recorder):
        scope = scope.parent
    return scope


def _is_mcp_transport() -> bool:
    """Whether the I/O under way is an MCP client's own, and not that of a tool."""
    frame: FrameType | None = sys._getframe() if "mcp" in sys.modules else None
    while frame:
        module = str(frame.f_globals.get("__name__"))
        package = module.partition(".")[0]
        if package == "mcp":
            return not module.startswith("mcp.server")
        if package not in UNTRACED and package not in _TRANSPORT_HELPERS:
            return False
        frame = frame.f_back
    return False
