"""`emptyhanded fix`"""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from emptyhanded._text import counted, printable
from emptyhanded.cli import lint_options
from emptyhanded.cli.places import shown_path
from emptyhanded.cli.progress import progress_if_slow
from emptyhanded.lint.fix.apply import FixResult, apply_fixes
from emptyhanded.lint.fix.disk import fix_on_disk
from emptyhanded.lint.fix.patch import patch
from emptyhanded.lint.fix.safety import Safety
from emptyhanded.lint.garbage import collector_off
from emptyhanded.lint.project.run import Entry, entries, load
from emptyhanded.lint.project.workspace import File

_MOST_CALLERS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    lint_options.add_arguments(parser)
    parser.add_argument("--diff", action="store_true", help="print a patch, and write nothing")
    parser.add_argument(
        "--unsafe-fixes",
        action="store_true",
        help="also make a function raise when it has callers that are not wrapped tools",
    )


@collector_off(keeps_much=True)
def run(args: argparse.Namespace) -> int:
    request = lint_options.request_from(args)
    left_alone: dict[Path, str] = {}
    with progress_if_slow() as request.progress:
        if args.diff:
            result = apply_fixes(load(request), unsafe=args.unsafe_fixes)
        else:
            result, left_alone = fix_on_disk(request, unsafe=args.unsafe_fixes)
        remaining = entries(result.project)
    if args.diff:
        _print_patch(result)
    refused = result.refused.items()
    left_alone |= {file.path: reason for file, reason in refused if file not in result.originals}
    unfinished = {file.path: reason for file, reason in refused if file in result.originals}
    lines = [
        *_changes(result, is_preview=args.diff),
        *_exposed(result),
        *_unfinished(result),
        *(f"Left {shown_path(path)} alone: {reason}." for path, reason in left_alone.items()),
        *(f"Fixed only part of {shown_path(path)}: {why}." for path, why in unfinished.items()),
        *_remaining(remaining),
    ]
    print(*map(printable, lines), sep="\n", file=sys.stderr if args.diff else sys.stdout)
    return 1 if remaining or left_alone or unfinished or (args.diff and result.originals) else 0


def _print_patch(result: FixResult) -> None:
    paths = {file: file.path.resolve() for file in result.originals}
    base = Path.cwd().resolve()
    if not all(path.is_relative_to(base) for path in paths.values()):
        base = Path(os.path.commonpath([path.parent for path in paths.values()]))
        print(printable(f"The patch's paths start from {base}."), file=sys.stderr)
    for file in sorted(paths, key=lambda each: each.path):
        data = patch(paths[file].relative_to(base), result.originals[file], file.data or b"")
        if sys.stdout.isatty():
            rows = data.decode(errors="replace").replace("\r\n", "\n").split("\n")
            print(*map(printable, rows[:-1]), sep="\n")
        else:
            sys.stdout.buffer.write(data)


def _place(file: File, line: int) -> str:
    return f"{shown_path(file.path)}:{file.label(line)}"


def _changes(result: FixResult, *, is_preview: bool) -> Iterator[str]:
    if not result.originals:
        checked = sum(file.is_checked and not file.is_unchecked for file in result.project.files)
        yield f"Checked {counted(checked, 'file')} and changed none."
        return
    files = counted(len(result.originals), "file")
    swallows, tools = (
        counted(result.raising.total(), "swallow"),
        counted(len(result.wrapped), "tool"),
    )
    verb = "Would change" if is_preview else "Changed"
    yield f"{verb} {files}: {swallows} made to raise, {tools} wrapped."
    if any(_imports(file.data) > _imports(before) for file, before in result.originals.items()):
        yield "Wrapped tools import emptyhanded at run time: add it to your project's dependencies."


def _imports(data: bytes | None) -> int:
    return (data or b"").count(b"import emptyhanded")


def _exposed(result: FixResult) -> Iterator[str]:
    project = result.project
    exposed = list(result.exposed())
    if exposed:
        yield from ("", "These now raise. Check that their callers are ready for it:")
    for function, edges in sorted(exposed, key=lambda e: (project.file_of(e[0]).path, e[0].line)):
        place = _place(project.file_of(function), function.line)
        yield f"  {place}: {function.qualified_name}{'' if edges else ' (no known caller)'}"
        for caller, line, _ in edges[:_MOST_CALLERS]:
            name = caller.qualified_name if caller.parent else "the module itself"
            yield f"      from {_place(project.file_of(caller), line)}: {name}"
        if edges[_MOST_CALLERS:]:
            yield f"      and {len(edges) - _MOST_CALLERS:,} more, direct or not"


def _unfinished(result: FixResult) -> Iterator[str]:
    left = list(result.unfinished())
    if left:
        yield from ("", "These tools will now see an exception, and no wrapper will:")
    for tool, reason in left:
        place = _place(result.project.file_of(tool), tool.line)
        yield f"  {place}: {tool.qualified_name}: {reason}"


def _remaining(remaining: list[Entry]) -> Iterator[str]:
    by_hand = [entry for entry in remaining if entry.safety is Safety.BY_HAND]
    if by_hand:
        yield from ("", f"{counted(len(by_hand), 'finding')} to fix by hand:")
    for entry in by_hand:
        finding = entry.finding
        advice = (
            f"{finding.rewrite.advice}. Not done, because {entry.obstacle}"
            if finding.rewrite
            else finding.message
        )
        yield f"  {_place(entry.file, finding.span.start.line)}: {finding.code} {advice}"
    if unsafe := sum(entry.safety is Safety.UNSAFE for entry in remaining):
        yield ""
        yield f"{counted(unsafe, 'finding')} left, where other callers may see the exception."
        yield "`--unsafe-fixes` takes those too; add `--diff` to look first."
