"""The process in which the user's code runs. It answers the runner in lines of JSON."""

import json
import logging
import os
import pkgutil
import sys
import threading
import time
from contextlib import closing
from pathlib import Path
from typing import Any, TextIO

from emptyhanded._usage import UsageError, did_you_mean
from emptyhanded.faults.probe.arguments import make_arguments, optional_extras, parse_argument
from emptyhanded.faults.probe.rows import Plan, Row
from emptyhanded.faults.probe.trial import run_trial
from emptyhanded.faults.tools import target
from emptyhanded.faults.tools.discovery import Found, find_tools, is_one_tool
from emptyhanded.faults.tools.loop import Loop
from emptyhanded.faults.tools.tool import Tool
from emptyhanded.faults.tracing import tracer
from emptyhanded.faults.tracing.exceptions import describe
from emptyhanded.intercept.fault import Fault, Kind
from emptyhanded.intercept.hooks import installed
from emptyhanded.intercept.hooks.dotted import patched_at
from emptyhanded.intercept.scope import Attempt, Scope, catch_all

_MAX_FAILURES = 500


def main() -> None:
    # The user's code may read and print, so the conversation moves off the standard streams.
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    plan = Plan.model_validate(json.loads(requests.readline()))
    sys.path.insert(0, str(Path.cwd()))
    sys.argv = [plan.target]
    threading.Thread(target=_die_with, args=(os.getppid(),), daemon=True).start()
    # Both come before the import, so as to reach the connections and threads that it starts.
    threading.settrace(tracer.on_call)
    with installed():
        with closing(Loop()) as loop:
            Worker(plan, loop, answers).serve(requests)
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)  # An exit handler or a leftover thread could do the I/O that was held back.


def _die_with(parent: int) -> None:
    """A runner that is killed cannot end a tool that hangs."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


class Worker:
    def __init__(self, plan: Plan, loop: Loop, answers: TextIO) -> None:
        self._plan = plan
        self._loop = loop
        self._answers = answers
        self._lock = threading.RLock()
        self._raising: list[Fault] = []

    def serve(self, requests: TextIO) -> None:
        try:
            found = self._start()
            self._send(tools=self._choose(found))
        except UsageError as error:
            self._send(error=str(error))
            return
        if not self._plan.verbose:
            # Nobody would read it, forced failures should page nobody, and tracebacks are slow.
            logging.disable()
        for line in requests:
            name, kind = json.loads(line)
            try:
                self._send(row=self._try(found.tools[name], kind).model_dump())
            except BaseException as error:
                self._send(lost=f"it ended with {describe(error)}")
                return

    def _send(self, **message: Any) -> None:
        with self._lock:
            print(json.dumps(message), file=self._answers, flush=True)

    def _start(self) -> Found:
        plan = self._plan
        loaded = target.load(plan.target)
        context = plan.context and target.load(plan.context)
        try:
            for path, error in plan.raising.items():
                self._raising.append(self._fault("exception", at=path, error=_exception(error)))
                with patched_at(path):
                    pass  # A path that cannot be patched is better reported now.
        except ValueError as error:
            raise UsageError(f"--raise: {error}") from None
        try:
            found = find_tools(loaded, self._loop, context)
        except (Exception, SystemExit) as error:
            problem = describe(error)
            raise UsageError(f"cannot get the tools of `{plan.target}`: {problem}") from None
        if is_one_tool(loaded):  # Then the target has named it.
            plan.tools = plan.tools or list(found.tools)
        return found

    def _choose(self, found: Found) -> dict[str, str | None]:
        """Return the tools to report on, each with the reason to skip it or None."""
        plan = self._plan
        for name in plan.tools:
            if name not in found.tools:
                hint = did_you_mean(name, found.tools)
                raise UsageError(f"`{plan.target}` has no tool `{name}`.{hint}")
        known = [
            spelling
            for tool in found.tools.values()
            for name in tool.schema.get("properties", {})
            for spelling in (name, f"{tool.name}.{name}")
        ]
        for name in plan.arguments:
            if name not in known:
                raise UsageError(f"--arg: no tool takes `{name}`.{did_you_mean(name, known)}")
        return {name: self._reason_to_skip(found, name) for name in plan.tools or found.tools}

    def _reason_to_skip(self, found: Found, name: str) -> str | None:
        tool = found.tools[name]
        if not self._plan.tools:
            doubt = "marked as having side effects" if tool.side_effects else found.doubts.get(name)
            if doubt:
                return f"{doubt}; name it with --tool to run it"
        for parameter in tool.unusable.keys() - self._given(tool).keys():
            return f"no `{parameter}: {tool.unusable[parameter]}` can be made; bind it in a partial"
        return None

    def _given(self, tool: Tool) -> dict[str, Any]:
        typed = self._plan.arguments
        return {
            name: parse_argument(text, name, tool.schema)
            for name in tool.schema.get("properties", {})
            if (text := typed.get(f"{tool.name}.{name}", typed.get(name))) is not None
        }

    def _fault(self, kind: Kind, **aim: Any) -> Fault:
        return Fault(kind, nth=self._plan.nth, once=self._plan.once, **aim)

    def _try(self, tool: Tool, kind: Kind) -> Row:
        given = self._given(tool)
        least = make_arguments(tool.schema) | given
        row = self._trial(tool, kind, least)
        for extra in optional_extras(tool.schema) if not row.calls else ():
            if (fuller := self._trial(tool, kind, least | extra | given)).calls:
                return fuller
        return row

    def _trial(self, tool: Tool, kind: Kind, arguments: dict[str, Any]) -> Row:
        plan = self._plan
        reported: set[Kind] = set()

        def report(attempt: Attempt) -> None:
            if scope.failures == _MAX_FAILURES:
                self._send(lost=f"it was still retrying after {_MAX_FAILURES} failed calls")
            # At once, since the tool may never return.
            aimed = plan.host is None or attempt.goes_to(plan.host)
            if aimed and not reported.issuperset(attempt.fits):
                reported.update(attempt.fits)
                self._send(fits=attempt.fits)

        faults = self._raising if kind == "exception" else [self._fault(kind, host=plan.host)]
        scope = Scope(faults, block=not plan.let_through, allow=plan.allow, on_attempt=report)
        catch_all(scope)
        try:
            return run_trial(tool, arguments, scope, self._loop)
        finally:
            # Work that the tool left behind must not do for real what was just refused.
            catch_all(Scope([], block=not plan.let_through, allow=plan.allow))


def _exception(path: str) -> Any:
    try:
        return pkgutil.resolve_name(path if "." in path or ":" in path else f"builtins.{path}")
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot find `{path}`: {error}") from None
