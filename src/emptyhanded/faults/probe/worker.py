"""The process in which the user's code runs. It answers the runner in lines of JSON."""

import json
import os
import pkgutil
import queue
import sys
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO

from emptyhanded._usage import UsageError
from emptyhanded.faults.probe.rows import Plan
from emptyhanded.faults.probe.session import Trial, instructions_for
from emptyhanded.faults.probe.trial import info_of, observe
from emptyhanded.faults.tools import factories, target
from emptyhanded.faults.tools.discovery import UNDECLARED, Found, find_tools, is_one_tool
from emptyhanded.faults.tools.loop import Loop
from emptyhanded.faults.tools.tool import Tool
from emptyhanded.faults.tracing import tracer
from emptyhanded.faults.tracing.exceptions import describe
from emptyhanded.intercept.fault import Fault
from emptyhanded.intercept.hooks import installed
from emptyhanded.intercept.hooks.dotted import patched_at

STOP = "stop\n"


def main() -> None:
    # The user's code may read and print, so the conversation moves off the standard streams.
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    plan, overlay = json.loads(requests.readline())
    sys.path.insert(0, str(Path.cwd()))
    sys.argv = [plan["target"]]
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, lines), daemon=True).start()
    # Both come before the import, so as to reach the connections and threads that it starts.
    threading.settrace(tracer.on_call)
    with installed():
        with closing(Loop()) as loop:
            Worker(Plan.model_validate(plan), overlay, loop, answers).serve(lines)
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)  # An exit handler or a leftover thread could do the I/O that was held back.


def _listen(requests: TextIO, lines: "queue.SimpleQueue[str]") -> None:
    for line in requests:
        lines.put(line)
    os._exit(1)  # The runner was killed, and so cannot end a tool that hangs.


class Worker:
    def __init__(self, plan: Plan, overlay: str, loop: Loop, answers: TextIO) -> None:
        self._plan = plan
        self._overlay = overlay
        self._loop = loop
        self._answers = answers
        self._lock = threading.RLock()
        self._raising: list[Fault] = []

    def serve(self, lines: "queue.SimpleQueue[str]") -> None:
        try:
            tools = self._start()
        except UsageError as error:
            self._send(error=str(error))
            return
        for line in iter(lines.get, STOP):
            trial = Trial.model_validate(json.loads(line))
            instructions = instructions_for(self._plan, trial, self._overlay)
            if trial.fault == "exception":
                instructions = replace(instructions, faults=self._raising)
            try:
                seen = observe(
                    tools[trial.tool], trial.arguments, instructions, self._loop, self._send
                )
                self._send(seen=seen.model_dump(mode="json"))
            except BaseException as error:
                self._send(lost=f"it ended with {describe(error)}")
                return

    def _send(self, **message: Any) -> None:
        with self._lock:
            # A schema holds the defaults of its parameters, which may be any objects.
            print(json.dumps(message, default=lambda _: "…"), file=self._answers, flush=True)

    def _start(self) -> dict[str, Tool]:
        plan = self._plan
        loaded = target.load(plan.target)
        context = plan.context and target.load(plan.context)
        try:
            for path, error in plan.raising.items():
                aim: dict[str, Any] = {"at": path, "nth": plan.nth, "once": plan.once}
                self._raising.append(Fault("exception", error=_exception(error), **aim))
                with patched_at(path):
                    pass  # A path that cannot be patched is better reported now.
        except ValueError as error:
            raise UsageError(f"--raise: {error}") from None
        try:
            if factories.is_factory(loaded):
                loaded = factories.build(loaded, self._loop) or []
            found = self._find(loaded, context)
        except (Exception, SystemExit) as error:
            problem = describe(error)
            raise UsageError(f"cannot get the tools of `{plan.target}`: {problem}") from None
        infos = [info_of(tool) for tool in found.tools.values()]
        for info in infos:
            info.doubt = found.doubts.get(info.name)
            info.is_tool = info.doubt != UNDECLARED
            info.is_named = is_one_tool(loaded)
        self._send(tools=[info.model_dump() for info in infos])
        return found.tools

    def _find(self, loaded: Any, context: Any) -> Found:
        found = find_tools(loaded, self._loop, context)
        if isinstance(loaded, ModuleType) and not found.registered:
            factory = factories.find_factory(loaded)
            if built := factory and factories.build(factory, self._loop):
                return find_tools(built, self._loop, context)
        return found


def _exception(path: str) -> Any:
    try:
        return pkgutil.resolve_name(path if "." in path or ":" in path else f"builtins.{path}")
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot find `{path}`: {error}") from None
