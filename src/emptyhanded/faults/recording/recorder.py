"""Arm the faults, trace the call, and say what happened."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from emptyhanded.faults.recording import overlay
from emptyhanded.faults.recording.messages import CallRecord, Instructions
from emptyhanded.faults.recording.sites import Progress, SiteScope
from emptyhanded.faults.tracing import blame
from emptyhanded.faults.tracing.exceptions import describe
from emptyhanded.faults.tracing.tracer import Trace, tracing
from emptyhanded.faults.verdicts.values import ValueJudge
from emptyhanded.intercept import hooks
from emptyhanded.intercept.injection import armed
from emptyhanded.intercept.scope import Scope, catch_all, open_scopes
from emptyhanded.runtime.listeners import on_result
from emptyhanded.runtime.results import BaseResult, Err
from emptyhanded.runtime.watching import Failure

_MAX_MESSAGE = 2000
_HOOKS = str(Path(hooks.__file__).parent)


class Recorder:
    def __init__(
        self,
        instructions: Instructions,
        arguments: dict[str, Any],
        progress: Progress | None = None,
    ) -> None:
        self._instructions = instructions
        self._arguments = arguments
        self._scope = SiteScope(instructions, progress)
        self._trace = Trace(self._scope)
        self._caught: list[blame.Location] = []

    @contextmanager
    def running(self) -> Iterator[None]:
        instructions = self._instructions
        if instructions.quiet:
            # Nobody would read it, forced failures should page nobody, and tracebacks are slow.
            logging.disable()
        if instructions.overlay:
            overlay.start_afresh(instructions.overlay)
        with ExitStack() as stack:
            if instructions.owns_process:
                catch_all(self._scope)
                # Work that the tool leaves behind must not do for real what was just refused.
                after = Scope([], block=instructions.block, allow=instructions.allow)
                stack.callback(catch_all, after)
            stack.callback(on_result(self._note_caught))
            stack.enter_context(armed(self._scope))
            stack.enter_context(tracing(self._trace))
            yield

    def record(self) -> CallRecord:
        record, trace = self._scope.summary(), self._trace
        record.traced = trace.ran
        record.caught = self._caught
        record.own_error = next(map(describe, filter(_is_our_bug, trace.errors)), None)
        record.blind_spots = hooks.blind_spots()
        with armed(Scope([], block=True)):  # Looking at a lazy value can run a query.
            record.messages = sorted(_encodable(message) for message in trace.messages)
            if record.own_hits:
                judge = ValueJudge(self._arguments, trace.messages)
                record.drops = blame.find_drops(trace, judge)
                # Watching has only a function's own name, where the trace has its class too.
                traced = {(line.filename, line.row): line for line in record.drops}
                record.caught = [traced.get((at.filename, at.row), at) for at in self._caught]
                record.handler = blame.find_handler(trace, judge)
        return record

    def _note_caught(self, name: str, result: BaseResult, failures: tuple[Failure, ...]) -> None:
        if isinstance(result, Err) and self._scope in open_scopes():
            lines = (each.dropped_at or each.called_at for each in failures if each.swallowed)
            self._caught += [blame.Location(*line) for line in lines if line]


def _is_our_bug(error: BaseException) -> bool:
    """No fault is one of these classes, but a hook raises them if a library surprises it."""
    frames = traceback.extract_tb(error.__traceback__)
    if not (frames and isinstance(error, AssertionError | AttributeError | NameError | TypeError)):
        return False
    return frames[-1].filename.startswith(_HOOKS) and not frames[-1].filename.endswith("dotted.py")


def _encodable(message: str) -> str:
    return message[:_MAX_MESSAGE].encode(errors="backslashreplace").decode()
