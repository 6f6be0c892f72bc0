"""Applying rewrites in rounds, until none is left that may be applied.

Each round is planned from the code as it then is, so a tool is wrapped only once nothing beneath
it swallows, and a second run finds nothing to do.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from emptyhanded.lint.catalogue import ERROR_AS_SUCCESS, REACHES_SWALLOW, WRAP_CODES
from emptyhanded.lint.findings import Edit, Finding
from emptyhanded.lint.fix.dead_code import without_dead_code
from emptyhanded.lint.fix.safety import Plan, Safety
from emptyhanded.lint.index.model import Function
from emptyhanded.lint.project.link import Project
from emptyhanded.lint.project.workspace import File
from emptyhanded.lint.source.parse import parse, without_warnings
from emptyhanded.lint.source.text import Source, UncheckedError, room_to_recurse

_MAX_REWRITES = 100  # Each takes a round, so this also ends a rewrite that never settles.

Key = tuple[File, int]  # A function, in a form that outlasts edits to its file.


class Change(Enum):
    RAISE = auto()
    FLAG = auto()  # A tool's own handler sets the error flag.
    OPTIONAL = auto()  # A side call is marked, ahead of the wrapper that watches it.
    WRAP = auto()


class Step(NamedTuple):
    change: Change
    function: Function
    edits: Sequence[Edit]


@dataclass
class FixResult:
    project: Project  # As it is after the edits.
    originals: dict[File, bytes] = field(default_factory=dict)  # Of the files that changed.
    changes: dict[Change, Counter[Key]] = field(default_factory=lambda: defaultdict(Counter))
    passing: dict[Key, None] = field(default_factory=dict)  # What a new exception goes through.
    unguarded: dict[Key, None] = field(default_factory=dict)  # Tools that now need the wrapper.
    refused: dict[File, str] = field(default_factory=dict)

    def function(self, key: Key) -> Function:
        return self.project.function(*key)

    def key(self, function: Function) -> Key:
        return self.project.file_of(function), function.number


def apply_fixes(project: Project, *, unsafe: bool) -> FixResult:
    """Change the files' `data`, not the disk. The result's project takes this one's place."""
    allowed = (Safety.SAFE, Safety.UNSAFE) if unsafe else (Safety.SAFE,)
    result, workspace, files = FixResult(project), project.workspace, project.files
    while True:
        plan = Plan(result.project)
        with room_to_recurse():
            steps = [*_raises(plan, allowed), *_at_tools(plan, allowed, result)]
            routes = {
                step: plan.routes.in_full(step.function)
                for step in steps
                if step.change in (Change.RAISE, Change.FLAG)
            }
        result.project.remember()
        workspace.cache.is_saving = False  # The edits may never reach the disk.
        done = _apply(result, steps)
        if not done:
            return result
        for route in (routes[step] for step in done if step in routes):
            result.passing |= dict.fromkeys(map(result.key, route.functions))
            result.unguarded |= dict.fromkeys(map(result.key, route.unguarded))
        changed = list({result.project.file_of(step.function): None for step in done})
        result.project.discard()
        workspace.index(changed)
        result.project = Project(workspace, files)


def own_findings(project: Project, function: Function) -> list[Finding]:
    findings = project.file_of(function).findings
    return [
        each for each in findings if each.function == function.number and not each.is_suppressed
    ]


def _raises(plan: Plan, allowed: Sequence[Safety]) -> Iterator[Step]:
    """Take each function's last swallow first: a handler can only go once those after it have."""
    for function, findings in plan.wanted.items():
        for finding in sorted(findings, key=lambda each: each.span, reverse=True):
            if finding.rewrite and plan.swallow_safety(function, finding)[0] in allowed:
                yield Step(Change.RAISE, function, finding.rewrite.edits)
                break


def _at_tools(plan: Plan, allowed: Sequence[Safety], result: FixResult) -> Iterator[Step]:
    passing = set(map(result.function, result.passing))
    for tool in sorted(plan.tools, key=lambda each: each.line):
        if step := _flag(plan, allowed, tool, passing):
            yield step
        elif _wants_wrapper(plan, allowed, tool, result):
            wrap = plan.project.file_of(tool).wraps[tool.number]
            is_watched = any("watch=True" in edit.content for edit in wrap.edits)
            side_calls = plan.watching.outlook(tool).side_calls if is_watched else {}
            for function, blocks in side_calls.items():
                edits = plan.watching.marked_optional(function, blocks)
                yield Step(Change.OPTIONAL, function, tuple(edits))
            if not side_calls:
                yield Step(Change.WRAP, tool, wrap.edits)


def _flag(
    plan: Plan, allowed: Sequence[Safety], tool: Function, passing: set[Function]
) -> Step | None:
    """A tool that returns the new exception as text would leave the error flag unset."""
    file = plan.project.file_of(tool)
    is_part_of_chain = tool in passing and file.may_wrap and REACHES_SWALLOW in file.codes
    if not (is_part_of_chain or ERROR_AS_SUCCESS in file.codes):
        return None
    for finding in reversed(own_findings(plan.project, tool)):
        if finding.code != ERROR_AS_SUCCESS or finding.rewrite is None:
            continue
        if ERROR_AS_SUCCESS not in file.codes and not plan.guarded_calls(tool, finding):
            continue
        if plan.flag_safety(tool, finding, passing)[0] in allowed:
            return Step(Change.FLAG, tool, finding.rewrite.edits)
    return None


def _wants_wrapper(
    plan: Plan, allowed: Sequence[Safety], tool: Function, result: FixResult
) -> bool:
    """Where the framework reports exceptions, it adds only a meaning for empty, or for a write."""
    file, key = plan.project.file_of(tool), result.key(tool)
    wrap = file.wraps.get(tool.number)
    if wrap is None or not wrap.edits:
        return False
    is_asked = any(
        each.code in WRAP_CODES & file.codes for each in own_findings(plan.project, tool)
    )
    writes = key in result.passing and any("side_effects=" in edit.content for edit in wrap.edits)
    if not (is_asked or writes or key in result.unguarded) or plan.beneath(tool):
        return False
    safety = plan.wrap_safety(tool)[0]
    # The exception was let through on the promise of this wrapper.
    return safety in allowed or (key in result.unguarded and safety is not Safety.BY_HAND)


def _apply(result: FixResult, steps: Sequence[Step]) -> list[Step]:
    """Return the steps that were taken."""
    by_file: dict[File, list[Step]] = defaultdict(list)
    taken: dict[File, set[int]] = defaultdict(set)
    for step in steps:
        key = file, _ = result.key(step.function)
        if result.changes[step.change][key] >= _MAX_REWRITES:
            result.refused[file] = f"one function needs more than {_MAX_REWRITES} rewrites"
        # An outer function's edit may move an inner one, which then waits for the next round.
        lines = range(step.function.first_line, step.function.last_line + 1)
        if step.edits and taken[file].isdisjoint(lines) and file not in result.refused:
            by_file[file].append(step)
            taken[file].update(lines)
    done = []
    for file, chosen in by_file.items():
        if _rewrite(result, file, [edit for step in chosen for edit in step.edits]):
            done += chosen
    for step in done:
        result.changes[step.change][result.key(step.function)] += 1
    return done


def _rewrite(result: FixResult, file: File, edits: Sequence[Edit]) -> bool:
    before, data = file.source, file.data or b""
    try:
        if before.encoded() != data:
            raise ValueError("its encoding does not give back the same bytes")
        after = without_dead_code(before, before.edited(edits), file, result.project.files)
        _verify(before, after)
        file.data = after.encoded()
    except (ValueError, SyntaxError, UncheckedError) as error:
        result.refused[file] = f"it could not be rewritten safely: {error}"
        return False
    result.originals.setdefault(file, data)
    return file.data != data


def _verify(before: Source, after: Source) -> None:
    try:
        _compile(after)
    except SyntaxError:
        try:
            _compile(before)
        except SyntaxError:
            parse(after)  # Its syntax is newer than this Python, so libcst has to judge.
        else:
            raise


def _compile(source: Source) -> None:
    with without_warnings():
        compile("\n".join(source.lines), "<fixed>", "exec", dont_inherit=True)
