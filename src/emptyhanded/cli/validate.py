"""`emptyhanded validate`."""

import argparse
import json
import sys
from pathlib import Path

from emptyhanded._files import write_output
from emptyhanded._terminal import wants_colour
from emptyhanded.cli.eval.exit import without_waiting_for_threads
from emptyhanded.cli.eval.suites import TARGET_HELP, loaded_suites
from emptyhanded.cli.gate_options import rate
from emptyhanded.evals.results.output_guard import check_replaceable
from emptyhanded.evals.validation.findings import as_data
from emptyhanded.evals.validation.text import validation_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Runs each case's graders on a known-good output, then on known-bad ones. Exits 1 if a "
        "known-good output fails, or no case could be validated. A grader that accepts a known-bad "
        "output, or a case with no reference, is a warning. The JSON has `status`, `passed` and "
        "`suites`."
    )
    add = parser.add_argument
    add("suite", metavar="SUITE.py", help=TARGET_HELP)
    add("--judges", action="store_true", help="also run judge graders, which makes model calls")
    add("--no-contrast", action="store_true", help="do not try the graders on known-bad outputs")
    add("--strict", action="store_true", help="turn warnings into failures")
    add(
        "--min-coverage",
        type=rate,
        default=0,
        metavar="RATE",
        help="fail if a smaller share of the cases has a reference, as in 0.8",
    )
    add("--output-format", choices=["text", "json"], default="text", help="what to print")
    add("--output", metavar="FILE.json", type=Path, help="also save the JSON here")


def run(args: argparse.Namespace) -> int:
    return without_waiting_for_threads(lambda: _run(args))


def _run(args: argparse.Namespace) -> int:
    output = args.output and args.output.absolute()  # The suite's code may change folder.
    if output:
        check_replaceable(args.output, "validation")
    with loaded_suites(args.suite) as suites:
        validations = [
            suite.validate(
                include_judges=args.judges,
                contrast=not args.no_contrast,
                strict=args.strict,
                min_coverage=args.min_coverage,
            )
            for suite in suites
        ]
    data = json.dumps(as_data(validations), indent=2) + "\n"
    if args.output_format == "json":
        print(data, end="")
    else:
        colour = wants_colour(sys.stdout)
        print("\n".join(validation_text(each, colour=colour) for each in validations), end="")
    if output:
        write_output(output, data.encode())
    return int(not all(each.passed for each in validations))
