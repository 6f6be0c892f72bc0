"""`emptyhanded eval`."""

import argparse
import dataclasses
import json
import re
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
from emptyhanded.cli.eval.suites import TARGET_HELP, loaded_suites
from emptyhanded.cli.gate_options import add_gate_options, gate_settings
from emptyhanded.cli.report import FORMATS, format_for, print_report
from emptyhanded.evals import Report, Suite, gate
from emptyhanded.evals.comparing.gate_result import gate_as
from emptyhanded.evals.comparing.gating import check_settings
from emptyhanded.evals.results.output_guard import check_replaceable
from emptyhanded.evals.results.run_result import MAX_UNMEASURED
from emptyhanded.evals.results.schema import SCHEMA_VERSION
from emptyhanded.evals.results.summary import Metric
from emptyhanded.evals.scoring.judge import Agreement


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite", metavar="SUITE.py", help=TARGET_HELP)
    running = parser.add_argument_group("running")
    add_run_options(running)
    add = running.add_argument
    add("--case", metavar="ID", action="append", default=[], help="only this case (repeatable)")
    add("--shard", metavar="I/N", help="run the I-th of N shares of the cases")
    add("--resume", action="store_true", help="go on from the journal of a run that was cut short")
    add = parser.add_argument_group("without the agent").add_mutually_exclusive_group().add_argument
    add("--answers", metavar="FILE", help="score a saved report, or a JSONL file of answers")
    add("--judge-agreement", metavar="FILE", help="compare the suite's judge with labelled answers")
    add = parser.add_argument_group("output").add_argument
    add(
        "--output",
        metavar="REPORT.json",
        type=Path,
        help=f"where to save the report (default: {FOLDER}/SUITE.json)",
    )
    add("--output-format", choices=FORMATS, default="text", help="what to print (default: text)")
    add("--verbose", action="store_true", help="show every failing case")
    gating = parser.add_argument_group(
        "exit status",
        "It exits 1 if a case fails or too little was measured. With a baseline or a limit, "
        "the gate decides instead.",
    )
    gating.add_argument(
        "--baseline", metavar="REPORT.json", type=Path, help="fail on a regression from this report"
    )
    add_gate_options(gating)
    gating.add_argument(
        "--exit-zero", action="store_true", help="exit 0 anyway, for a later `gate` to decide"
    )


def run(args: argparse.Namespace) -> int:
    return without_waiting_for_threads(lambda: _run(args))


def _run(args: argparse.Namespace) -> int:
    settings = gate_settings(args)
    _check_combination(args)
    baseline = args.baseline and Report.load(args.baseline)
    here = Path.cwd()  # The suite's code may change folder.
    with loaded_suites(args.suite) as suites:
        suite = the_only(suites)
        check_settings(suite._safety(), **settings)
        outcome = (_agreement if args.judge_agreement else _report)(suite, args, here)
    if isinstance(outcome, Agreement):
        return _print_agreement(outcome, args.output_format)
    print_report(outcome, args.output_format, verbose=args.verbose)
    passed = outcome.passed
    if baseline or args.floor or args.ceiling:
        result = gate(baseline, outcome, **settings)
        stream = sys.stdout if args.output_format == "text" else sys.stderr
        print(
            "", gate_as(result, "text", colour=wants_colour(stream)), sep="\n", end="", file=stream
        )
        passed = result.passed
    return int(not (passed or args.exit_zero))


def _check_combination(args: argparse.Namespace) -> None:
    if args.metric and not args.baseline:
        raise UsageError("--metric chooses what to compare, so it needs --baseline.")
    if args.output and format_for(args.output) not in ("json", "text"):
        raise UsageError(
            f"--output saves the JSON report. Make {args.output} from that with "
            f"`emptyhanded report REPORT.json --output {args.output}`."
        )
    if args.output and args.baseline and args.output.resolve() == args.baseline.resolve():
        raise UsageError("--output is the baseline, which would be overwritten.")
    if args.output:
        check_replaceable(args.output, "json")
    if args.answers or args.judge_agreement:
        for option in ("case", "shard", "resume", "budget"):
            if getattr(args, option):
                raise UsageError(f"--{option} is for running the agent, which this does not do.")


def _report(suite: Suite, args: argparse.Namespace, here: Path) -> Report:
    allowed = MAX_UNMEASURED if args.max_unmeasured is None else args.max_unmeasured
    if args.answers:
        report = suite.score(here / args.answers)
        report.max_unmeasured = allowed
        if args.output:
            report.save(here / args.output)
        return report
    shard = _shard(args.shard)
    share = f"-{shard[0]}-of-{shard[1]}" if shard[1] > 1 else ""
    # A rerun of one case is not to replace the report that it came from.
    output = args.output or (None if args.case else default_place(suite, here, f"{share}.json"))
    try:
        with shown_progress() as progress:
            report = suite.run(
                **run_options(args),
                only=args.case,
                shard=shard,
                output=output and here / output,
                resume=args.resume,
                progress=progress,
                max_unmeasured=allowed,
            )
    except KeyboardInterrupt:
        if output:
            say(f"What was done is in {output}. Add --resume to go on.")
        raise
    if output:
        say(f"Saved {output}." + (" Add --resume to go on." if report.stopped else ""))
    return report


def _shard(text: str | None) -> tuple[int, int]:
    if text is None:
        return 1, 1
    if not (match := re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)):
        raise UsageError(f"--shard takes I/N, as in 2/4, not `{text}`.")
    return int(match[1]), int(match[2])


def _agreement(suite: Suite, args: argparse.Namespace, here: Path) -> Agreement:
    if suite.judge is None:
        raise UsageError("the suite has no judge: Suite(judge=Judge(...)).")
    return suite.judge.agreement(here / args.judge_agreement)


def _print_agreement(found: Agreement, output_format: str) -> int:
    if output_format == "json":
        print(json.dumps({"schema_version": SCHEMA_VERSION, **dataclasses.asdict(found)}, indent=2))
    else:
        print(f"Agreement      {Metric.of(found.agreed, found.n, safety=False)}")
        print(f"Cohen's kappa  {'not measured' if found.kappa is None else f'{found.kappa:.2f}'}")
        print(f"Unanswered     {found.unanswered:,}")
        print(f"Spend          {found.spend}")
    return int(found.kappa is None or found.unanswered > 0)
