"""Applying rewrites in rounds, until none is left that may be applied.

Each round is planned from the code as it then is, so a tool is wrapped only once nothing beneath
it swallows, and a second run finds nothing to do.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from emptyhanded.lint.catalogue import ERROR_AS_SUCCESS, WRAP_CODES
from emptyhanded.lint.findings import Edit
from emptyhanded.lint.fix.dead_code import without_dead_code
from emptyhanded.lint.fix.safety import Plan, Safety
from emptyhanded.lint.index.model import Function
from emptyhanded.lint.project.link import Caller, Project
from emptyhanded.lint.project.workspace import File
from emptyhanded.lint.source.parse import parse, without_warnings
from emptyhanded.lint.source.text import Source, UncheckedError, room_to_recurse

_MAX_REWRITES = 100  # Each takes a round, so this also ends a rewrite that never settles.

Key = tuple[File, int]  # A function, in a form that outlasts edits to its file.


@dataclass
class FixResult:
    project: Project  # As it is after the edits.
    originals: dict[File, bytes] = field(default_factory=dict)  # Of the files that changed.
    raising: Counter[Key] = field(default_factory=Counter)  # The swallows fixed in each.
    wrapped: dict[Key, None] = field(default_factory=dict)
    above: dict[Key, None] = field(default_factory=dict)  # Tools over what now raises.
    refused: dict[File, str] = field(default_factory=dict)

    def function(self, key: Key) -> Function:
        return self.project.function(*key)

    def exposed(self) -> Iterator[tuple[Function, list[Caller]]]:
        """Yield each function that now raises, with the calls that no wrapper stands over."""
        plan = Plan(self.project)
        covered = {tool for tool in self.project.tools if plan.is_wrapped(tool)}
        with room_to_recurse():
            for function in map(self.function, self.raising):
                if not plan.is_contained(function, covered):
                    yield (
                        function,
                        list(plan.exposed(function, covered)) or self.project.callers(function),
                    )

    def unfinished(self) -> Iterator[tuple[Function, str]]:
        """Yield each tool where the new exception does not reach a wrapper, and why."""
        plan = Plan(self.project)
        with room_to_recurse():
            for tool in map(self.function, self.above):
                if not plan.is_wrapped(tool):
                    reason = plan.wrap_safety(tool)[1] or "its file was left alone"
                    yield tool, f"not wrapped, because {reason}"
                elif any(
                    (each.code, each.function, each.is_suppressed)
                    == (ERROR_AS_SUCCESS, tool.number, False)
                    for each in self.project.file_of(tool).findings
                ):
                    yield tool, "its own handler returns the error as a success (EH205)"


def apply_fixes(project: Project, *, unsafe: bool) -> FixResult:
    """Change the files' `data`, not the disk. The result's project takes this one's place."""
    allowed = (Safety.SAFE, Safety.UNSAFE) if unsafe else (Safety.SAFE,)
    result, workspace, files = FixResult(project), project.workspace, project.files
    while True:
        plan = Plan(result.project)
        with room_to_recurse():
            raises = dict(_raises(plan, allowed))
            wraps = dict(_wraps(plan, allowed, result.above, raises))
        result.project.remember()
        workspace.cache.is_saving = False  # The edits may never reach the disk.
        changed = _apply(result, raises, wraps)
        if not changed:
            return result
        with room_to_recurse():
            _note_tools_above(result, plan)
        result.project.discard()
        workspace.index(changed)
        result.project = Project(workspace, files)


def _note_tools_above(result: FixResult, plan: Plan) -> None:
    for tool in plan.tools:
        beneath = chain(plan.project.swallows.of(tool), plan.project.swallows.suspected(tool))
        is_new = _key(plan, tool) not in result.above
        if is_new and any(_key(plan, reach.function) in result.raising for reach in beneath):
            result.above[_key(plan, tool)] = None


def _key(plan: Plan, function: Function) -> Key:
    return plan.project.file_of(function), function.number


def _raises(plan: Plan, allowed: Sequence[Safety]) -> Iterator[tuple[Key, Sequence[Edit]]]:
    """Take each function's last swallow first: a handler can only go once those after it have."""
    for function, findings in plan.wanted.items():
        for finding in sorted(findings, key=lambda each: each.span, reverse=True):
            if finding.rewrite and plan.swallow_safety(function, finding)[0] in allowed:
                yield _key(plan, function), finding.rewrite.edits
                break


def _wraps(
    plan: Plan, allowed: Sequence[Safety], above: dict[Key, None], raises: dict[Key, Sequence[Edit]]
) -> Iterator[tuple[Key, Sequence[Edit]]]:
    for tool in sorted(plan.tools, key=lambda each: each.line):
        key = file, number = _key(plan, tool)
        own = [f for f in file.findings if f.function == number and not f.is_suppressed]
        codes = {finding.code for finding in own} & file.codes
        is_asked = key in above or bool(codes & {*WRAP_CODES, ERROR_AS_SUCCESS})
        if (
            not is_asked
            or plan.project.swallows.of(tool)
            or any(plan.project.swallows.suspected(tool))
        ):
            continue
        if plan.wrap_safety(tool)[0] not in allowed:
            continue
        # A tool that returns the new exception as text would keep the error flag from being set.
        errors = [
            f.rewrite
            for f in own
            if f.code == ERROR_AS_SUCCESS and f.rewrite and not f.rewrite.by_hand
        ]
        if errors and Safety.UNSAFE in allowed and (key in above or ERROR_AS_SUCCESS in codes):
            above[key] = None
            raises[key] = errors[-1].edits
        elif key in above or codes & WRAP_CODES:
            yield key, file.wraps[number].edits


def _apply(
    result: FixResult, raises: dict[Key, Sequence[Edit]], wraps: dict[Key, Sequence[Edit]]
) -> list[File]:
    by_file: dict[File, dict[Key, Sequence[Edit]]] = defaultdict(dict)
    taken: dict[File, set[int]] = defaultdict(set)
    for key, edits in (*raises.items(), *wraps.items()):
        file = key[0]
        if result.raising[key] >= _MAX_REWRITES:
            result.refused[file] = f"one function needs more than {_MAX_REWRITES} rewrites"
        # An outer function's edit may move an inner one, which then waits for the next round.
        function = result.function(key)
        lines = range(function.first_line, function.last_line + 1)
        if edits and taken[file].isdisjoint(lines) and file not in result.refused:
            by_file[file][key] = edits
            taken[file].update(lines)
    changed = []
    for file, chosen in by_file.items():
        if _rewrite(result, file, [e for edits in chosen.values() for e in edits]):
            changed.append(file)
            result.raising.update(key for key in chosen if key in raises)
            result.wrapped.update(dict.fromkeys(key for key in chosen if key in wraps))
    return changed


def _rewrite(result: FixResult, file: File, edits: Sequence[Edit]) -> bool:
    before, data = file.source, file.data or b""
    try:
        if before.encoded() != data:
            raise ValueError("its encoding does not give back the same bytes")
        after = without_dead_code(before, before.edited(edits), file.path)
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
