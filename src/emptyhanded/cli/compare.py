"""`emptyhanded compare`."""

import argparse
import sys
from pathlib import Path

from emptyhanded._terminal import wants_colour
from emptyhanded._usage import UsageError
from emptyhanded.cli.eval.exit import without_waiting_for_threads
from emptyhanded.cli.eval.running import (
    FOLDER,
    add_run_options,
    default_place,
    run_options,
    say,
    shown_progress,
    the_only,
)
from emptyhanded.cli.eval.suites import loaded_suites
from emptyhanded.evals import Report
from emptyhanded.evals.comparing.comparison import SideBySide, side_by_side
from emptyhanded.evals.comparing.comparison_table import comparison_as
from emptyhanded.evals.comparing.wordings import load_wordings, never_shown, worded
from emptyhanded.evals.results.output_guard import check_replaceable

_USAGE = """%(prog)s SUITE.py --wordings FILE [options]
       %(prog)s REPORT.json REPORT.json [...]"""
_EPILOG = """\
Each run is paired with the first, case by case. The file of wordings is YAML or JSONL:

  - name: current
  - name: short
    error: The lookup failed because {reason}. Say so.
    empty: Nothing matched.

The keys are those of emptyhanded.Wording, and one that is left out stays as it is. `error`
may hold {reason}, {kind} and {retry}. Only wrapped tools have a wording, and a tool's own
wording= wins. Each report is saved as NAME.json. There is no --resume: take the finished
wordings out of the file, and compare the saved reports.

A case counts as a misreport, ignored or a false alarm if any repeat was, and as reported if
most were. Undecided answers and faults that never fired are left out. A crash counts against
reported. The JSON has `runs`, `problems` and `rows`, each with `measure`, `run`, `rate`,
`pairs`, `worse`, `better` and `p`.

Exits 1 if a run is incomplete, measured nothing, differs from the first in its cases,
repeats, judge or classifier, or never showed the model its wording."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage, parser.epilog = _USAGE, _EPILOG
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("files", metavar="FILE", nargs="+", help="a suite, or its saved reports")
    formats = ["text", "json", "markdown"]
    parser.add_argument("--output-format", choices=formats, default="text", help="what to print")
    running = parser.add_argument_group("running a suite")
    running.add_argument("--wordings", metavar="FILE", type=Path, help="run it under each of these")
    running.add_argument(
        "--output", metavar="FOLDER", type=Path, help=f"for the reports (default: {FOLDER}/SUITE)"
    )
    add_run_options(running)


def run(args: argparse.Namespace) -> int:
    return without_waiting_for_threads(lambda: _run(args))


def _run(args: argparse.Namespace) -> int:
    found = _under_wordings(args) if args.wordings else _saved(args)
    print(comparison_as(found, args.output_format, colour=wants_colour(sys.stdout)), end="")
    return int(bool(found.problems))


def _saved(args: argparse.Namespace) -> SideBySide:
    paths = list(map(Path, args.files))
    if len(paths) < 2 or len({path.resolve() for path in paths}) < len(paths):
        raise UsageError("give two or more different reports, or a suite and --wordings FILE.")
    if args.output:
        raise UsageError("--output is for the reports of --wordings. The table goes to stdout.")
    stems = [path.stem for path in paths]
    names = stems if len(set(stems)) == len(stems) else args.files
    return side_by_side(dict(zip(names, map(Report.load, paths), strict=True)))


def _under_wordings(args: argparse.Namespace) -> SideBySide:
    if len(args.files) > 1:
        raise UsageError(f"--wordings runs one suite, not {len(args.files)} files.")
    wordings = load_wordings(args.wordings)
    if args.output and args.output.is_file():
        raise UsageError(f"--output takes a folder, and {args.output} is a file.")
    here, reports = Path.cwd(), {}  # The suite's code may change folder.
    with loaded_suites(args.files[0]) as suites:
        suite = the_only(suites)
        if not suite._toolbox().wrapped:
            raise UsageError("no tool is under @emptyhanded.tool, so none has a wording.")
        folder = args.output or default_place(suite, here)
        outputs = {name: folder / f"{name}.json" for name in wordings}
        for output in outputs.values():
            check_replaceable(here / output, "json")
        for name, output in outputs.items():
            with worded(wordings[name]), shown_progress() as progress:
                options = run_options(args)
                reports[name] = suite.run(**options, output=here / output, progress=progress)
            say(f"Saved {output}.")
    found = side_by_side(reports)
    for name, report in reports.items():
        found.problems.extend(
            f"the model was never shown the `{field}` of `{name}`: no wrapped tool ended that "
            "way, or the tool's own wording= won"
            for field in never_shown(wordings[name], report)
        )
    return found
