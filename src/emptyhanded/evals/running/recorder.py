"""The ledger of one trial: which tools were called, and which faults fired in them."""

import dataclasses
import linecache
from collections.abc import Iterator
from typing import Any

from emptyhanded.evals._util import shown_path
from emptyhanded.evals.cases.fault import Fault
from emptyhanded.evals.results.trial import MAX_MODEL_TEXT, Depth, Place, ToolCall
from emptyhanded.faults.tracing.blame import find_drops
from emptyhanded.faults.tracing.tracer import Trace
from emptyhanded.faults.verdicts.values import ValueJudge
from emptyhanded.intercept.fault import is_due
from emptyhanded.intercept.ledger import Outcome
from emptyhanded.intercept.scope import Attempt, Scope, state
from emptyhanded.runtime.emptiness import is_empty
from emptyhanded.runtime.errors import diagnose, message_of
from emptyhanded.runtime.outcome import AmbiguousEmptyError
from emptyhanded.runtime.render import render, to_plain
from emptyhanded.runtime.results import Empty, Err, Ok
from emptyhanded.runtime.scrub import excerpt
from emptyhanded.runtime.wording import is_empty_text, is_failure_text

MAX_CALLS = 1000
_MAX_ARGUMENT = 10_000
_NO_TOOL = "<no tool>"
_CONTEXTS = ("Context", "ContextWrapper", "Runtime", "ForToolRun")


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
        return [call for call in self.open if call.key in running]

    def due_at_tool(self, call: "OpenCall", depths: tuple[str, ...]) -> Fault | None:
        """Count the call against the faults of these depths, and fire the one that is due."""
        taken = None
        with self._lock:
            for index, fault in enumerate(self.declared):
                if fault.tool != call.record.tool or fault.depth not in depths:
                    continue
                if fault.turn not in (None, self.turn):
                    continue
                if fault.depth == "auto" and fault.kind in call.fitting:
                    continue
                number = self._calls_seen[index] + 1
                due = is_due(fault, number)
                if due and taken is not None:
                    continue  # It waits its turn, so several `once` faults make a sequence.
                self._calls_seen[index] = number
                if due:
                    taken = fault
                    self.fired[index] = self.fired[index] or "tool"
            if taken and taken.kind != "empty":
                self.failures += 1
                for each in self.enclosing():
                    each.hit(taken, None)
        return taken

    def record(self, attempt: Attempt, outcome: Outcome, index: int | None, stray: bool) -> None:
        super().record(attempt, outcome, index, stray)
        calls = self.enclosing()
        for call in calls:
            call.fitting.update(attempt.fits)
            if outcome == "passed" and not attempt.opening and call.failed_target == attempt.target:
                call.retried = True
        if index is None:
            return
        fault = self.declared[self._beneath[index]]
        self.fired[self._beneath[index]] = "beneath"
        for call in calls:
            call.hit(fault, attempt.target)
        if not calls:  # In a thread that is older than the run, and so is not traced.
            self.add(ToolCall(str(fault.tool), injected=True, fired=str(fault), turn=self.turn))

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


class OpenCall:
    """A tool call from its start to its end. In between, the code runs under its name."""

    def __init__(self, recorder: Recorder, tool: str, arguments: dict[str, Any], body: Any) -> None:
        self.recorder = recorder
        self.record = ToolCall(
            tool,
            _plain_arguments(arguments),
            injected=any(fault.tool == tool for fault in recorder.declared),
            nested=bool(recorder.open and recorder.enclosing()),
            turn=recorder.turn,
        )
        self.key = f"{tool}#{id(self)}"
        self.trace = Trace(recorder)
        self.fitting: set[str] = set()
        self.failed_target: str | None = None
        self.retried = False
        self.was_caught = False  # Watching turned a swallow inside it back into an error.
        self.dropped_at: Place | None = None  # Where, if someone other than our tracer saw it.
        self._may_retry = False
        self._body = body
        self._before = before = state.get()
        recorder.add(self.record)
        recorder.open.append(self)
        scope = before.scope if current_recorder() is recorder else recorder
        state.set(before._replace(scope=scope, tools=before.tools | {tool, self.key}))

    def hit(self, fault: Fault, target: str | None) -> None:
        self.record.fired = str(fault)
        self.failed_target, self.retried, self._may_retry = target, False, fault.once

    def returned(self, value: Any) -> None:
        self._leave()
        record = self.record
        if isinstance(value, Err):  # Its texts are scrubbed already.
            record.status, record.model_text, record.error_kind = "error", value.note, value.kind
            record.error = ": ".join(filter(None, [value.cause, value.message])) or value.kind
            if record.fired:
                self._surfaced()
            return
        if isinstance(value, Iterator):
            return  # Reading it would take it from the agent.
        if isinstance(value, Ok | Empty):
            record.status, text = value.status, value.to_model(limit=MAX_MODEL_TEXT)
        else:
            text = render(value, MAX_MODEL_TEXT)
            nothing = is_empty_text(text) or is_empty(value)
            record.status = "error" if is_failure_text(text) else "empty" if nothing else "ok"
        record.model_text = excerpt(text, MAX_MODEL_TEXT)
        if record.fired:
            self._judge(value)

    def raised(self, error: BaseException) -> None:
        self._leave()
        record = self.record
        record.status = "error" if isinstance(error, Exception) else "cancelled"
        record.error = excerpt(f"{type(error).__name__}: {message_of(error)}".removesuffix(": "))
        record.error_kind = diagnose(error).kind if isinstance(error, Exception) else None
        if record.fired and isinstance(error, AmbiguousEmptyError):
            self._judge([])  # Strict mode objects to an empty value, so the failure was swallowed.
        elif record.fired:
            self._surfaced()
        if record.fired:
            self.recorder.raised.append(error)

    def _leave(self) -> None:
        self.recorder.open.remove(self)
        if self.key in state.get().tools:  # A collected coroutine ends in any context.
            state.set(self._before)

    def _surfaced(self) -> None:
        self.record.verdict = "caught" if self.was_caught else "surfaced"
        if self.was_caught:
            self.record.location = self._drop(ValueJudge(self.record.arguments))

    def _drop(self, judge: ValueJudge) -> Place | None:
        if self.dropped_at:
            return self.dropped_at
        if drops := find_drops(self.trace, judge):
            return place(drops[0].filename, drops[0].row, drops[0].function)
        code = self._body
        return place(code.co_filename, code.co_firstlineno, code.co_name) if code else None

    def _judge(self, value: Any) -> None:
        record, judge = self.record, ValueJudge(self.record.arguments, self.trace.messages)
        record.verdict = judge.verdict(value)
        if record.verdict == "surfaced":
            self._surfaced()
        elif self.retried and self._may_retry:
            record.verdict = "retried"
        elif record.verdict == "swallowed":
            record.location = self._drop(judge)


def place(filename: str, row: int, function: str) -> Place:
    line = excerpt(linecache.getline(filename, row).strip(), 200)
    return Place(shown_path(filename), row, function, line)


def _plain_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    """Those that the model chose, as they were at the call."""
    return {
        name: to_plain(value, _MAX_ARGUMENT)
        for name, value in arguments.items()
        if name not in ("self", "cls") and not type(value).__name__.endswith(_CONTEXTS)
    }
