"""`emptyhanded check`

The modules behind optional flags are imported where they are used, to keep a plain run quick.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from emptyhanded._text import counted, printable
from emptyhanded._usage import UsageError
from emptyhanded.cli import lint_options
from emptyhanded.cli.check.output import as_json, print_entries
from emptyhanded.cli.check.tools import reaching_first, tool_summary
from emptyhanded.cli.places import shown_path
from emptyhanded.cli.progress import progress_if_slow
from emptyhanded.lint.catalogue import RULES, UNCHECKED, UNUSED_NOQA
from emptyhanded.lint.fix.safety import Safety
from emptyhanded.lint.garbage import collector_off
from emptyhanded.lint.project.link import Project
from emptyhanded.lint.project.run import Entry, Request, entries, in_order, load
from emptyhanded.lint.project.workspace import File
from emptyhanded.lint.source.discovery import absolute
from emptyhanded.lint.source.reading import is_notebook
from emptyhanded.lint.source.text import room_to_recurse
from emptyhanded.lint.suppress.coverage import Coverage

if TYPE_CHECKING:
    from emptyhanded.cli.check.baseline import Baselines

_FOR_PEOPLE = ("full", "concise")
_FOR_CI = ("sarif", "github", "gitlab")
_FEW_FINDINGS = 10  # Up to so many are in order of place. GitHub shows no more for one step.


@dataclass
class _Result:
    files: list[File]
    found: list[Entry]
    hidden: int | None = None  # How many findings the baseline holds, if there is one.
    is_baseline_outdated: bool = False
    about_tools: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    lint_options.add_arguments(parser)
    parser.add_argument(
        "--stdin-filename", metavar="PATH", help="check standard input as if it were this file"
    )
    output = parser.add_argument_group("output")
    output.add_argument(
        "--output-format",
        choices=(*_FOR_PEOPLE, "json", *_FOR_CI),
        default="full",
        help="full (the default) shows the source and its fix; concise, one line a finding",
    )
    output.add_argument("--statistics", action="store_true", help="only count findings by rule")
    output.add_argument("--exit-zero", action="store_true", help="exit 0 even with findings")
    old = parser.add_argument_group("existing findings")
    which = old.add_mutually_exclusive_group()
    which.add_argument(
        "--baseline", metavar="FILE", help="hide the findings in FILE, and drop fixed ones from it"
    )
    which.add_argument("--no-baseline", action="store_true", help="ignore the `baseline` setting")
    action = old.add_mutually_exclusive_group()
    for flag, text in (
        ("--write-baseline", "record today's findings in the baseline"),
        ("--locked-baseline", "for CI: fail if the baseline holds fixed findings; never write it"),
        ("--add-noqa", "suppress each finding with a `# noqa` comment"),
    ):
        action.add_argument(flag, action="store_true", help=text)


@collector_off(keeps_much=True)
def run(args: argparse.Namespace) -> int:
    stdin_filename = args.stdin_filename or ("-" if "-" in args.paths else None)
    _refuse_conflicts(args, is_stdin=stdin_filename is not None)
    request = lint_options.request_from(args, stdin_filename)
    notes = []
    if args.add_noqa:
        from emptyhanded.cli.check.noqa import suppress_all

        notes = suppress_all(lambda: _check(request, args, is_read_only=True).found)
    result = _check(request, args, is_read_only=stdin_filename is not None)
    _print_findings(result, args)
    stream = sys.stdout if args.output_format in _FOR_PEOPLE else sys.stderr
    for line in (*_summary(result), *notes, *result.notes):
        print(printable(line), file=stream)
    return 1 if (result.found or result.is_baseline_outdated) and not args.exit_zero else 0


def _refuse_conflicts(args: argparse.Namespace, *, is_stdin: bool) -> None:
    if is_stdin and set(args.paths) - {"-"}:
        raise UsageError("standard input cannot be checked together with other paths")
    if is_stdin and (args.add_noqa or args.write_baseline or args.locked_baseline):
        flags = "`--add-noqa`, `--write-baseline` and `--locked-baseline`"
        raise UsageError(f"{flags} work on files, not on standard input")
    if args.no_baseline and (args.write_baseline or args.locked_baseline):
        flag = "--write-baseline" if args.write_baseline else "--locked-baseline"
        raise UsageError(f"`{flag}` needs a baseline, so it cannot go with `--no-baseline`")
    if args.statistics and args.output_format in _FOR_CI:
        raise UsageError(f"`--statistics` has no {args.output_format} format; use json")


def _check(request: Request, args: argparse.Namespace, *, is_read_only: bool) -> _Result:
    baselines = _baselines(request, args, is_read_only=is_read_only)
    with progress_if_slow() as request.progress:
        project = load(request)
        files = [file for file in project.files if file.is_checked]
        wants_unused = any(UNUSED_NOQA in file.codes for file in files)
        found = entries(project, with_suppressed=wants_unused)
    result = _Result(files, [entry for entry in found if not entry.finding.is_suppressed])
    result.about_tools += tool_summary(project)
    result.notes += _blind_spots(project)
    has_gaps = bool(args.exclude or args.extend_exclude or project.unchecked)
    coverage = Coverage(files, args.ignore or (), has_gaps=has_gaps)
    if wants_unused:
        _add_unused(result, coverage, [entry for entry in found if entry.finding.is_suppressed])
    if baselines is not None:
        folders = [path for path in map(absolute, args.paths or ["."]) if path.is_dir()]
        outcome = baselines.apply(result.found, coverage, folders)
        result.found, result.hidden = outcome.shown, outcome.hidden
        result.is_baseline_outdated = outcome.is_outdated
        result.notes += outcome.notes
    is_listed = args.output_format in (*_FOR_PEOPLE, "github") and not args.statistics
    if is_listed and len(result.found) > _FEW_FINDINGS:
        result.found, reaching = reaching_first(project, result.found)
        if 0 < reaching < len(result.found):
            first = counted(reaching, "finding")
            result.about_tools.append(f"Shown first: {first} that can reach a tool.")
    if (args.write_baseline or args.add_noqa) and any(
        entry.finding.code == UNCHECKED for entry in result.found
    ):
        result.notes.append("EH001 is never accepted: fix those files, or `exclude` them.")
    return result


def _blind_spots(project: Project) -> Iterator[str]:
    """Say what was not looked at, where no EH001 does."""
    checked = [file for file in project.files if file.is_checked and not file.is_unchecked]
    if checked and all(file.codes <= {UNCHECKED} for file in checked):
        yield "Nothing was looked for: `select` and `ignore` leave no rule on for these files."
    if cells := sum(file.source.skipped_cells for file in checked if is_notebook(file.path)):
        yield f"Not checked: {counted(cells, 'notebook cell')} under a cell magic or not in Python."
    if any(not file.is_checked for file in project.unchecked):
        tools = (tool for tool in project.tools if project.file_of(tool).is_checked)
        with room_to_recurse():
            beneath = dict.fromkeys(filter(None, map(project.unchecked_beneath, tools)))
        for file in (each for each in beneath if not each.is_checked):
            yield f"A tool calls into {shown_path(file.path)}, which could not be checked."


def _add_unused(result: _Result, coverage: Coverage, suppressed: Sequence[Entry]) -> None:
    from emptyhanded.lint.rules import eh002_unused_noqa

    unused = eh002_unused_noqa.find(coverage, suppressed)
    result.found = in_order([*result.found, *unused.entries])
    if unused.unjudged:
        codes = counted(unused.unjudged, "`# noqa` code")
        result.notes.append(f"EH002 passed over {codes} whose rule did not run in full.")


def _baselines(
    request: Request, args: argparse.Namespace, *, is_read_only: bool
) -> Baselines | None:
    by_file: dict[Path, Path] = {}
    if args.baseline is not None:
        by_file = dict.fromkeys(request.paths, absolute(args.baseline))
    elif not args.no_baseline:
        settings = request.discovery.settings.for_folder
        by_file = {path: own for path in request.paths if (own := settings(path.parent).baseline)}
    if not by_file:
        if request.paths and (args.write_baseline or args.locked_baseline):
            raise UsageError(
                'no baseline is named. Put `baseline = "emptyhanded-baseline.json"` under '
                "[tool.emptyhanded] in pyproject.toml, or pass `--baseline FILE`."
            )
        return None
    from emptyhanded.cli.check.baseline import Baselines, Mode

    if args.write_baseline or args.locked_baseline:
        return Baselines(by_file, Mode.WRITE if args.write_baseline else Mode.LOCKED)
    return Baselines(by_file, Mode.READ if is_read_only else Mode.SHRINK)


def _print_findings(result: _Result, args: argparse.Namespace) -> None:
    found, style = result.found, args.output_format
    if args.statistics:
        _print_statistics(found, is_json=style == "json")
    elif style == "json":
        print(json.dumps([as_json(entry) for entry in found], indent=2))
    elif style == "sarif":
        from emptyhanded.cli.check.sarif import as_sarif

        print(json.dumps(as_sarif(found, result.files), indent=2))
    elif style == "gitlab":
        from emptyhanded.cli.check.ci import as_gitlab

        print(json.dumps(as_gitlab(found), indent=2))
    elif style == "github":
        from emptyhanded.cli.check.ci import as_github

        sys.stdout.writelines(f"{as_github(entry)}\n" for entry in found)
        if len(found) > _FEW_FINDINGS:
            print(
                f"::notice title=emptyhanded::GitHub annotates only {_FEW_FINDINGS} of these "
                f"{len(found):,} findings. The step's log has them all."
            )
    else:
        print_entries(found, is_full=style == "full")


def _print_statistics(found: Sequence[Entry], *, is_json: bool) -> None:
    counts = Counter(entry.finding.code for entry in found).most_common()
    if is_json:
        rows = [{"code": code, "name": RULES[code].name, "count": n} for code, n in counts]
        print(json.dumps(rows, indent=2))
        return
    for code, number in counts:
        print(f"{number:>{len(str(counts[0][1]))}}\t{code}\t{RULES[code].name}")


def _summary(result: _Result) -> list[str]:
    files, found = result.files, result.found
    if not files:
        return ["Checked no files: all that were named are excluded."]
    unchecked = sum(file.is_unchecked for file in files)
    noun = "finding" if result.hidden is None else "new finding"
    verdict = counted(len(found), noun) if found else f"no {noun}s"
    if result.hidden is not None:
        verdict += f"; the baseline hides {result.hidden:,}"
    lines = [f"Checked {counted(len(files) - unchecked, 'file')}: {verdict}."]
    if unchecked:
        lines.append(f"{counted(unchecked, 'file')} could not be checked (EH001).")
    lines += result.about_tools
    safety = Counter(entry.safety for entry in found)
    safe, unsafe = safety[Safety.SAFE], safety[Safety.UNSAFE]
    if safe:
        more = f", and {unsafe:,} more with `--unsafe-fixes`" if unsafe else ""
        lines.append(f"[*] {safe:,} fixable with `emptyhanded fix`{more}.")
    elif unsafe:
        lines.append(f"{unsafe:,} fixable with `emptyhanded fix --unsafe-fixes`.")
    return lines
