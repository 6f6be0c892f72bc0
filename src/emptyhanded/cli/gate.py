"""`emptyhanded gate`."""

import argparse
import sys
from pathlib import Path

from emptyhanded._terminal import wants_colour
from emptyhanded.cli.gate_options import add_gate_options, gate_settings
from emptyhanded.evals import Report, gate
from emptyhanded.evals.comparing.gate_result import Reason, gate_as
from emptyhanded.evals.running.journal import journal_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exits 1, with the reasons, for a significant regression, a broken limit, a swallowed "
        "fault, a failed must-pass case, a run that measured too little, or runs that cannot be "
        "compared. Exits 2 for an unknown metric or an unreadable report."
    )
    parser.add_argument("baseline", metavar="BASELINE.json", help="the committed report")
    parser.add_argument(
        "candidate", metavar="CANDIDATE.json", nargs="+", help="the new report, or all its shards"
    )
    add_gate_options(parser)
    formats = ["text", "json", "markdown"]
    parser.add_argument("--output-format", choices=formats, default="text", help="what to print")


def run(args: argparse.Namespace) -> int:
    result = gate(Report.load(args.baseline), Report.load(*args.candidate), **gate_settings(args))
    for path in map(Path, args.candidate):
        if (journal := journal_of(path)).exists():
            stale = f"{journal} is an unfinished run's, so {path} may be an older run's report"
            result.reasons.append(Reason("incomplete", f"{stale}. Finish that run, or delete it"))
    print(gate_as(result, args.output_format, colour=wants_colour(sys.stdout)), end="")
    return int(not result.passed)
