"""Choose the tools, and run their trials so that no row depends on another."""

from collections.abc import Callable
from os.path import isdir
from typing import Any

from emptyhanded._usage import UsageError, did_you_mean
from emptyhanded.faults.probe import arguments
from emptyhanded.faults.probe.examination import Examination, Phase, Step, first_site
from emptyhanded.faults.probe.rows import SIDE_EFFECTS, Plan, Row, Run
from emptyhanded.faults.probe.session import Observation, Session, ToolInfo

# Told the tools done, the tools in all, and what runs next.
Progress = Callable[[int, int, str], None]


def probe(plan: Plan, session: Session, progress: Progress) -> Run:
    try:
        progress(0, 0, f"loading {plan.target}")
        tools = _chosen(session.start(), plan)
        rows: dict[str, list[Row]] = {tool.name: _skipped(tool, plan) for tool in tools}
        examinations = [
            Examination(tool, plan, _candidates(tool, plan), session.first_fault)
            for tool in tools
            if not rows[tool.name]
        ]
        rows |= _Runner(session, examinations, progress, restart=plan.restart).run()
    finally:
        session.close()
    in_order = [row for tool in tools for row in rows[tool.name]]
    return Run(plan=plan, rows=in_order, isolation=session.isolation)


def _chosen(tools: list[ToolInfo], plan: Plan) -> list[ToolInfo]:
    by_name = {tool.name: tool for tool in tools}
    for name in plan.tools:
        if name not in by_name:
            raise UsageError(f"`{plan.target}` has no tool `{name}`.{did_you_mean(name, by_name)}")
    known = [
        spelling
        for tool in tools
        for name in tool.parameters.get("properties", {})
        for spelling in (name, f"{tool.name}.{name}")
    ]
    for name in plan.arguments:
        if name not in known:
            raise UsageError(f"--arg: no tool takes `{name}`.{did_you_mean(name, known)}")
    return [by_name[name] for name in plan.tools or by_name]


def _skipped(tool: ToolInfo, plan: Plan) -> list[Row]:
    """The rows of a tool that must not run, or none."""
    reasons = [tool.hidden] if tool.hidden else []
    if not (plan.tools or tool.is_named):
        reasons += [SIDE_EFFECTS] if tool.side_effects else []
        reasons += [f"{tool.doubt}; name it with --tool to run it"] if tool.doubt else []
    for name in tool.unusable.keys() - _given(tool, plan).keys():
        reasons.append(f"no `{name}: {tool.unusable[name]}` can be made; bind it in a partial")
    if not reasons:
        return []
    row = Row(
        tool=tool.name, fault=None, verdict="skipped", reason=reasons[0], is_tool=tool.is_tool
    )
    return [row.model_copy(update={"fault": fault}) for fault in plan.faults] or [row]


def _given(tool: ToolInfo, plan: Plan) -> dict[str, Any]:
    typed = plan.arguments
    return {
        name: arguments.parse_argument(text, name, tool.parameters)
        for name in tool.parameters.get("properties", {})
        if (text := typed.get(f"{tool.name}.{name}", typed.get(name))) is not None
    }


def _candidates(tool: ToolInfo, plan: Plan) -> list[dict[str, Any]]:
    schema = arguments.documented(tool.parameters, tool.description)
    least, given = arguments.make_arguments(schema), _given(tool, plan)
    extras = [*arguments.quoted_choices(schema), *arguments.optional_extras(schema)]
    if tool.read_only and plan.launch:  # Only a tool that changes nothing is shown a real folder.
        words = (word.rpartition("=")[2] for word in reversed(plan.launch.command[1:]))
        if folder := next(filter(isdir, words), None):
            least |= arguments.with_folder(schema, folder)
        else:
            extras.append(arguments.with_folder(schema, "."))
    return [least | extra | given for extra in [{}, *filter(None, extras)]]


class _Runner:
    def __init__(
        self, session: Session, tools: list[Examination], progress: Progress, *, restart: bool
    ) -> None:
        self._always_restart = restart
        self._keeps_state = False  # A failure was seen to change the route of a later trial.
        self._session = session
        self._progress = progress
        self._steps = {each.tool.name: each.steps() for each in tools}
        self._next = {name: next(steps) for name, steps in self._steps.items()}
        self._rows: dict[str, list[Row]] = {}
        self._did_io: set[str] = set()  # In this process.
        self._ever_did_io: set[str] = set()

    def run(self) -> dict[str, list[Row]]:
        while self._next:
            phase = min(step.phase for step in self._next.values())
            due = [name for name, step in self._next.items() if step.phase == phase]
            # A tool that does no I/O leaves the process as it was, so those go first.
            due.sort(key=lambda name: name in self._ever_did_io)
            finished = [self._advance(name, phase) for name in due]
            if not all(finished):
                self._session.stop()
        return self._rows

    def _advance(self, name: str, phase: Phase) -> bool:
        """Run the tool's steps of this phase. Return False if the next needs a new process."""
        while (step := self._next.get(name)) and step.phase == phase:
            doing = f"probing {name}: {step.trial.fault or 'healthy'}"
            self._progress(len(self._rows), len(self._steps), doing)
            if not self._session.alive:
                self._session.start()
                self._did_io.clear()
            if self._did_io and self._needs_new_process(step):
                return False
            seen = self._session.run(step.trial)
            is_spoilt = not seen.lost and self._may_be_spoilt(step, seen)
            if seen.record.calls:
                self._did_io.add(name)
                self._ever_did_io.add(name)
            if is_spoilt:
                return False
            try:
                self._next[name] = self._steps[name].send(seen)
            except StopIteration as done:
                self._rows[name] = done.value
                del self._next[name]
        return True

    def _needs_new_process(self, step: Step) -> bool:
        """A tool's first trial has no earlier one of its own to be checked against."""
        self._keeps_state |= step.needs_new_process
        is_first = step.trial.tool not in self._ever_did_io
        return self._always_restart or step.needs_new_process or (self._keeps_state and is_first)

    def _may_be_spoilt(self, step: Step, seen: Observation) -> bool:
        """Whether a cache or a circuit breaker that an earlier trial filled may have answered."""
        missed = not seen.record.calls or (step.should_fire and not seen.record.own_hits)
        if step.trial.tool not in self._did_io:
            return missed and bool(self._did_io) and step.phase < Phase.HEALTHY_REPLIES
        began = first_site(seen)
        strayed = bool(step.first_site and began and began != step.first_site)
        self._keeps_state |= strayed
        return missed or strayed
