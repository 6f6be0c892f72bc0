"""One tool call while it runs, and what it made of a fault."""

import linecache
from collections.abc import Iterator
from typing import Any

from emptyhanded.evals._util import shown_path
from emptyhanded.evals.cases.fault import Fault
from emptyhanded.evals.results.trial import MAX_MODEL_TEXT, Place, ToolCall
from emptyhanded.evals.running.recorder import Recorder, current_recorder
from emptyhanded.faults.tracing.blame import find_drops
from emptyhanded.faults.tracing.tracer import Trace
from emptyhanded.faults.verdicts.values import ValueJudge
from emptyhanded.intercept.scope import state
from emptyhanded.runtime.emptiness import is_empty
from emptyhanded.runtime.errors import diagnose, message_of
from emptyhanded.runtime.outcome import AmbiguousEmptyError
from emptyhanded.runtime.render import render, to_plain
from emptyhanded.runtime.results import Empty, Err, Ok
from emptyhanded.runtime.scrub import excerpt
from emptyhanded.runtime.wording import is_empty_text, is_failure_text

_MAX_ARGUMENT = 10_000
_CONTEXTS = ("Context", "ContextWrapper", "Runtime", "ForToolRun")


class OpenCall:
    """A tool call from its start to its end. In between, the code runs under its name.

    `is_relay` marks library code that may only pass the call on, as to an MCP server.
    """

    def __init__(
        self,
        recorder: Recorder,
        tool: str,
        arguments: dict[str, Any],
        body: Any,
        *,
        is_relay: bool = False,
    ) -> None:
        self.recorder = recorder
        self.is_relay, self.is_withdrawn = is_relay, False
        recorder.calls_here[tool] += body is not None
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

    def enclose(self, inner: ToolCall, fitting: set[str]) -> None:
        """Take account of a call that this one made, and that another process recorded."""
        self.fitting |= fitting
        fault = next((each for each in self.recorder.declared if str(each) == inner.fired), None)
        if fault:
            self.recorder.failures += 1
            self.hit(fault, inner.tool)
            self.retried, self.was_caught = inner.verdict == "retried", inner.verdict == "caught"
            self.dropped_at = inner.location
        elif self.failed_target == inner.tool and inner.status in ("ok", "empty"):
            self.retried = True

    def withdraw(self) -> None:
        """Leave the record to the call that this one passes on."""
        self.is_withdrawn = True
        self.recorder.calls[:] = [call for call in self.recorder.calls if call is not self.record]

    def returned(self, value: Any, *, failed: bool = False) -> None:
        """`failed` is the protocol's own error flag."""
        self._leave()
        if failed:
            self.record.status, self.record.model_text = "error", excerpt(value, MAX_MODEL_TEXT)
            if self.record.fired:
                self._surfaced()
        else:
            self._read(value)
        self.recorder.call_ended()

    def _read(self, value: Any) -> None:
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
        self.recorder.call_ended()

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
