"""`emptyhanded check`"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Sequence

from emptyhanded._usage import UsageError
from emptyhanded.cli import check_output, lint_options
from emptyhanded.cli.lint_options import counted
from emptyhanded.lint.catalogue import RULES
from emptyhanded.lint.project.plan import Safety
from emptyhanded.lint.project.pool import collect_rarely
from emptyhanded.lint.project.run import Entry, entries, load
from emptyhanded.lint.project.workspace import File


def add_arguments(parser: argparse.ArgumentParser) -> None:
    lint_options.add_arguments(parser)
    parser.add_argument(
        "--stdin-filename", metavar="PATH", help="check standard input as if it were this file"
    )
    output = parser.add_argument_group("output")
    output.add_argument(
        "--output-format",
        choices=("full", "concise", "json"),
        default="full",
        help="full (the default) shows the source and a rewrite; json has ruff's shape",
    )
    output.add_argument("--statistics", action="store_true", help="only count findings by rule")
    output.add_argument("--exit-zero", action="store_true", help="exit 0 even with findings")


def run(args: argparse.Namespace) -> int:
    stdin_filename = args.stdin_filename or ("-" if "-" in args.paths else None)
    if stdin_filename and set(args.paths) - {"-"}:
        raise UsageError("standard input cannot be checked together with other paths")
    collect_rarely()
    project = load(lint_options.request_from(args, stdin_filename))
    found = entries(project)
    is_json = args.output_format == "json"
    if args.statistics:
        _print_statistics(found, is_json=is_json)
    elif is_json:
        print(json.dumps([check_output.as_json(entry) for entry in found], indent=2))
    else:
        check_output.print_entries(found, is_full=args.output_format == "full")
    checked = [file for file in project.files if file.is_checked]
    print(*_summary(checked, found), sep="\n", file=sys.stderr if is_json else sys.stdout)
    return 1 if found and not args.exit_zero else 0


def _print_statistics(found: Sequence[Entry], *, is_json: bool) -> None:
    counts = Counter(entry.finding.code for entry in found).most_common()
    if is_json:
        rows = [{"code": code, "name": RULES[code].name, "count": n} for code, n in counts]
        print(json.dumps(rows, indent=2))
        return
    for code, number in counts:
        print(f"{number:>{len(str(counts[0][1]))}}\t{code}\t{RULES[code].name}")


def _summary(files: Sequence[File], found: Sequence[Entry]) -> list[str]:
    if not files:
        return ["Checked no files: all that were named are excluded."]
    unchecked = sum(file.is_unchecked for file in files)
    verdict = counted(len(found), "finding") if found else "no findings"
    lines = [f"Checked {counted(len(files) - unchecked, 'file')}: {verdict}."]
    if unchecked:
        lines.append(f"{counted(unchecked, 'file')} could not be checked (EH001).")
    safety = Counter(entry.safety for entry in found)
    safe, unsafe = safety[Safety.SAFE], safety[Safety.UNSAFE]
    if safe:
        more = f", and {unsafe:,} more with `--unsafe-fixes`" if unsafe else ""
        lines.append(f"[*] {safe:,} fixable with `emptyhanded fix`{more}.")
    elif unsafe:
        lines.append(f"{unsafe:,} fixable with `emptyhanded fix --unsafe-fixes`.")
    return lines
