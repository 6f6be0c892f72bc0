"""The options of `emptyhanded fix`, and running it."""

import argparse
import os
import sys
from pathlib import Path

from emptyhanded._text import printable
from emptyhanded._usage import UsageError
from emptyhanded.cli import lint_options
from emptyhanded.cli.fix.summary import summary
from emptyhanded.cli.progress import progress_if_slow
from emptyhanded.lint.fix.apply import FixResult, apply_fixes
from emptyhanded.lint.fix.disk import fix_on_disk
from emptyhanded.lint.fix.patch import patch
from emptyhanded.lint.garbage import collector_off
from emptyhanded.lint.project.run import entries, load
from emptyhanded.lint.source.text import room_to_recurse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    lint_options.add_arguments(parser)
    parser.add_argument("--diff", action="store_true", help="print a patch, and write nothing")
    parser.add_argument(
        "--unsafe-fixes",
        action="store_true",
        help="also apply fixes that may change more than what happens in an outage",
    )
    parser.add_argument(
        "--wrap",
        action=argparse.BooleanOptionalAction,
        help="whether to add @emptyhanded.tool to tools; with --no-wrap, swallows only raise, and "
        "your project gains no dependency (default: the `wrap` setting, or yes)",
    )


@collector_off(keeps_much=True)
def run(args: argparse.Namespace) -> int:
    request = lint_options.request_from(args)
    request.wrap = args.wrap
    left_alone: dict[Path, str] = {}
    with progress_if_slow() as request.progress:
        if args.diff:
            result = apply_fixes(load(request), unsafe=args.unsafe_fixes)
        else:
            result, left_alone = fix_on_disk(request, unsafe=args.unsafe_fixes)
        remaining = entries(result.project)
    if args.diff:
        _print_patch(result)
    with room_to_recurse():
        lines = list(summary(result, remaining, left_alone, is_preview=args.diff))
    print(*map(printable, lines), sep="\n", file=sys.stderr if args.diff else sys.stdout)
    is_unfinished = remaining or left_alone or result.refused
    return 1 if is_unfinished or (args.diff and result.originals) else 0


def _print_patch(result: FixResult) -> None:
    paths = {file: file.path.resolve() for file in result.originals}
    base = _base(list(paths.values()))
    if base != Path.cwd().resolve():
        print(printable(f"The patch's paths start from {base}."), file=sys.stderr)
    for file in sorted(paths, key=lambda each: each.path):
        data = patch(paths[file].relative_to(base), result.originals[file], file.data or b"")
        if sys.stdout.isatty():
            rows = data.decode(errors="replace").replace("\r\n", "\n").split("\n")
            print(*map(printable, rows[:-1]), sep="\n")
        else:
            sys.stdout.buffer.write(data)


def _base(paths: list[Path]) -> Path:
    here = Path.cwd().resolve()
    if all(path.is_relative_to(here) for path in paths):
        return here
    if len({path.drive for path in paths}) > 1:
        raise UsageError("one patch cannot span two drives; run `fix --diff` for each")
    return Path(os.path.commonpath([path.parent for path in paths]))
