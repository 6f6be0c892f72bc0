"""What `fix` says it did, what to check afterwards, and what it left."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from emptyhanded._text import counted
from emptyhanded.cli.places import shown_path
from emptyhanded.lint.catalogue import ERROR_AS_SUCCESS, SWALLOW_CODES
from emptyhanded.lint.fix.apply import Change, FixResult, own_findings
from emptyhanded.lint.fix.safety import WRAPPING_IS_OFF, Plan, Safety
from emptyhanded.lint.index.model import Function, Scope
from emptyhanded.lint.project.run import Entry
from emptyhanded.lint.project.workspace import File

_MOST_CALLERS = 10
_MOST_TESTS = 30
_CHANGES = {
    Change.RAISE: ("swallow", "made to raise"),
    Change.FLAG: ("error message", "given the error flag"),
    Change.WRAP: ("tool", "wrapped"),
    Change.OPTIONAL: ("side call", "marked optional"),
}


def summary(
    result: FixResult,
    remaining: Sequence[Entry],
    left_alone: Mapping[Path, str],
    *,
    is_preview: bool,
) -> Iterator[str]:
    plan = Plan(result.project)
    yield from _changes(result, is_preview=is_preview)
    for path, reason in left_alone.items():
        yield f"Left {shown_path(path)} alone: {reason}."
    for file, reason in result.refused.items():
        name = shown_path(file.path)
        yield (
            f"Fixed only part of {name}: {reason}."
            if file in result.originals
            else f"Left {name} alone: {reason}."
        )
    yield from _section(
        "These now raise. Check that their callers are ready for it:", _exposed(result, plan)
    )
    yield from _section(
        "These tools will now see an exception, and no wrapper will:", _unwrapped(result, plan)
    )
    yield from _section(
        "These tools will return the failure as text, with the error flag unset. To set it, run "
        f"`fix --unsafe-fixes --extend-select {ERROR_AS_SUCCESS}`:",
        _unflagged(result, plan),
    )
    yield from _section(
        "These tests call changed code. Any that expects the old empty result will fail:",
        _tests(result, plan),
    )
    yield from _remaining(remaining)


def _section(title: str, lines: Iterator[str]) -> list[str]:
    found = list(lines)
    return ["", title, *found] if found else []


def _place(file: File, line: int) -> str:
    return f"{shown_path(file.path)}:{file.label(line)}"


def _named(plan: Plan, function: Function) -> str:
    return f"  {_place(plan.project.file_of(function), function.line)}: {function.qualified_name}"


def _changes(result: FixResult, *, is_preview: bool) -> Iterator[str]:
    if not result.originals:
        checked = sum(file.is_checked and not file.is_unchecked for file in result.project.files)
        yield f"Checked {counted(checked, 'file')} and changed none."
        return
    done = [
        f"{counted(count, noun)} {what}"
        for change, (noun, what) in _CHANGES.items()
        if (count := result.changes[change].total())
    ]
    verb = "Would change" if is_preview else "Changed"
    yield f"{verb} {counted(len(result.originals), 'file')}: {', '.join(done)}."
    if any(_imports(file.data) > _imports(before) for file, before in result.originals.items()):
        yield "Wrapped tools import emptyhanded at run time: add it to your project's dependencies."
        yield "For a fix with no new dependency, use `--no-wrap`."


def _imports(data: bytes | None) -> int:
    return (data or b"").count(b"import emptyhanded")


def _exposed(result: FixResult, plan: Plan) -> Iterator[str]:
    project = result.project
    for key in sorted(result.changes[Change.RAISE], key=lambda key: (key[0].path, key[1])):
        function = result.function(key)
        route = plan.routes.in_full(function)
        if not route.doubt:
            continue
        yield f"{_named(plan, function)}: {route.doubt}"
        calls = list(dict.fromkeys((call.scope, call.line) for call in route.calls))
        for caller, line in calls[:_MOST_CALLERS]:
            name = caller.qualified_name if caller.parent else "the module itself"
            yield f"      from {_place(project.file_of(caller), line)}: {name}"
        if calls[_MOST_CALLERS:]:
            yield f"      and {len(calls) - _MOST_CALLERS:,} more, direct or not"


def _unwrapped(result: FixResult, plan: Plan) -> Iterator[str]:
    for tool in map(result.function, result.unguarded):
        if not plan.routes.is_wrapped(tool):
            reason = plan.wrap_safety(tool)[1] or "its file was left alone"
            yield f"{_named(plan, tool)}: not wrapped, because {reason}"


def _unflagged(result: FixResult, plan: Plan) -> Iterator[str]:
    for function in map(result.function, result.passing):
        findings = own_findings(result.project, function)
        if any(f.code == ERROR_AS_SUCCESS and plan.guarded_calls(function, f) for f in findings):
            yield _named(plan, function)


def _tests(result: FixResult, plan: Plan) -> Iterator[str]:
    """Those that call a changed function come first, then those that call its callers."""
    changed = [key for counts in result.changes.values() for key in counts]
    found: dict[tuple[File, Scope], None] = {}
    for key in dict.fromkeys([*changed, *result.passing]):
        for file, scope in plan.routes.callers.tests(result.function(key)):
            while isinstance(scope.parent, Function):
                scope = scope.parent
            found[file, scope] = None
    named = {file for file, scope in found if scope.parent}
    tests = [(file, scope) for file, scope in found if scope.parent or file not in named]
    for file, scope in tests[:_MOST_TESTS]:
        name = f"::{scope.qualified_name.replace('.', '::')}" if scope.parent else ""
        yield f"  {shown_path(file.path)}{name}"
    for file, count in Counter(file for file, _ in tests[_MOST_TESTS:]).most_common():
        yield f"  and {count:,} more in {shown_path(file.path)}"


def _remaining(remaining: Sequence[Entry]) -> Iterator[str]:
    unwrapped = [entry for entry in remaining if entry.obstacle == WRAPPING_IS_OFF]
    others = [entry for entry in remaining if entry.obstacle != WRAPPING_IS_OFF]
    if by_hand := [entry for entry in others if entry.safety is Safety.BY_HAND]:
        yield from ("", f"{counted(len(by_hand), 'finding')} to fix by hand:")
        yield from _findings(by_hand, "Not done, because")
    if unsafe := [entry for entry in others if entry.safety is Safety.UNSAFE]:
        count = counted(len(unsafe), "finding")
        yield from (
            "",
            f"{count} left, where a fix may change more than what happens in an outage:",
        )
        yield from _findings(unsafe, "Unsafe, because")
        yield "`--unsafe-fixes` takes those too; add `--diff` to look first."
    if unwrapped:
        codes = ",".join(sorted({entry.finding.code for entry in unwrapped}))
        yield ""
        count = counted(len(unwrapped), "finding")
        yield f"{count} left that only the wrapper would fix. To do without it, ignore {codes}."


def _findings(found: Sequence[Entry], because: str) -> Iterator[str]:
    """A tool's finding that only repeats the reason of the swallow beneath it is counted."""
    reasons = tuple({e.obstacle for e in found if e.finding.code in SWALLOW_CODES})
    own = [e for e in found if e.finding.code in SWALLOW_CODES or not e.obstacle.endswith(reasons)]
    for entry in own:
        finding = entry.finding
        rewrite = finding.rewrite
        advice = f"{rewrite.advice}. {because} {entry.obstacle}" if rewrite else finding.message
        yield f"  {_place(entry.file, finding.span.start.line)}: {finding.code} {advice}"
    if len(own) < len(found):
        yield f"  and {len(found) - len(own):,} in the tools above these"
