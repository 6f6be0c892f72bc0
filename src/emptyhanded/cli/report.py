"""`emptyhanded report`."""

import argparse
import sys
import typing
from pathlib import Path

from emptyhanded._files import write_output
from emptyhanded._terminal import wants_colour
from emptyhanded.cli.gate_options import add_share_option
from emptyhanded.evals.formats.text import CHAINS_SHOWN, as_text
from emptyhanded.evals.report import Format, Report
from emptyhanded.evals.results.output_guard import check_replaceable
from emptyhanded.evals.results.run_result import check_share

FORMATS = typing.get_args(Format)
_BY_SUFFIX = {".json": "json", ".md": "markdown", ".html": "html", ".xml": "junit"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits 0 whatever the report says. To pass or fail it, use `emptyhanded gate`."
    parser.add_argument(
        "reports", metavar="REPORT.json", nargs="+", help="a report, or its shards to merge"
    )
    parser.add_argument(
        "--output-format",
        choices=FORMATS,
        help="what to write (default: by the suffix of --output, or text)",
    )
    parser.add_argument("--output", metavar="FILE", type=Path, help="write here, not to stdout")
    parser.add_argument("--verbose", action="store_true", help="in text, show every failing case")
    add_share_option(parser)


def run(args: argparse.Namespace) -> int:
    report = Report.load(*args.reports)
    if args.max_unmeasured is not None:
        check_share(args.max_unmeasured)
        report.max_unmeasured = args.max_unmeasured
    output_format = args.output_format or format_for(args.output)
    if args.output is None:
        print_report(report, output_format, verbose=args.verbose)
        return 0
    check_replaceable(args.output, output_format)
    write_output(args.output, _rendered(report, output_format, args.verbose, False).encode())
    return 0


def format_for(path: Path | None) -> str:
    return _BY_SUFFIX.get(path.suffix.lower(), "text") if path else "text"


def print_report(report: Report, output_format: str, *, verbose: bool) -> None:
    text = _rendered(report, output_format, verbose, wants_colour(sys.stdout))
    if output_format == "text" or not hasattr(sys.stdout, "buffer"):
        print(text, end="")
    else:  # These formats are UTF-8, whatever the terminal is.
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())


def _rendered(report: Report, output_format: str, verbose: bool, colour: bool) -> str:
    if output_format == "text":
        return as_text(report, colour=colour, most=None if verbose else CHAINS_SHOWN)
    return report.render(typing.cast(Format, output_format))
