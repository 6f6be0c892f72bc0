"""`emptyhanded probe`: its arguments, its progress and its exit status."""

import argparse
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from emptyhanded._text import printable
from emptyhanded._usage import UsageError
from emptyhanded.cli.probe import report
from emptyhanded.cli.probe.findings import LintComparison
from emptyhanded.cli.progress import progress_bar
from emptyhanded.faults.probe.rows import Plan
from emptyhanded.faults.probe.runner import Progress, probe
from emptyhanded.intercept.fault import KINDS, Fault, Kind, check_host

_KINDS = [kind for kind in KINDS if kind != "exception"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "target",
        metavar="MODULE[:OBJECT]",
        help="a module or file; or in it a tool, a list of tools, an agent or an MCP server",
    )

    def many(group: argparse._ArgumentGroup, flag: str, metavar: str, text: str) -> None:
        group.add_argument(
            flag, metavar=metavar, help=f"{text} (repeatable)", action="append", default=[]
        )

    tools = parser.add_argument_group("tools")
    many(tools, "--tool", "NAME", "only this tool, even if it has side effects")
    many(tools, "--arg", "[TOOL.]NAME=VALUE", "use this argument, not a made-up one")
    tools.add_argument(
        "--context",
        metavar="MODULE:OBJECT",
        help="Pydantic AI's deps, or the OpenAI Agents SDK's context",
    )
    faults = parser.add_argument_group("faults")
    many(faults, "--fault", "KIND", f"only this fault: {', '.join(_KINDS)}")
    many(faults, "--exclude-fault", "KIND", "every fault that fits but this one")
    many(faults, "--raise", "FUNCTION=EXCEPTION", "make a function raise; both are dotted paths")
    faults.add_argument("--host", help="aim only at this host[:port], SQLite file or program")
    real = parser.add_argument_group("real I/O", "By default all covered I/O in a call fails.")
    many(real, "--allow-host", "HOST", "never fail or block this host, such as a model's API")
    real.add_argument(
        "--let-through",
        action="store_true",
        help="let the I/O that the fault is not aimed at really happen",
    )
    real.add_argument(
        "--nth", type=int, default=1, metavar="N", help="with --let-through: fail from call N on"
    )
    real.add_argument("--once", action="store_true", help="with --let-through: fail one call only")
    output = parser.add_argument_group("running")
    output.add_argument(
        "--timeout", type=float, default=10, metavar="SECONDS", help="for each row (default: 10)"
    )
    output.add_argument("--output-format", choices=["text", "json"], default="text")
    output.add_argument("--verbose", action="store_true", help="show what the tools print and log")
    output.add_argument("--no-check", action="store_true", help="do not compare with `check`")


def run(args: argparse.Namespace) -> int:
    plan = _plan(args)
    with _progress() as progress:
        rows = probe(plan, progress)
        progress(len(rows), len(rows), "comparing with `check`")
        comparison = None if args.no_check else LintComparison(rows)
    if args.output_format == "json":
        report.print_json(plan, rows, comparison)
    else:
        report.print_text(plan, rows, comparison)
    swallowed = any(row.verdict == "swallowed" for row in rows)
    return int(swallowed or not any(row.fired for row in rows))


def _plan(args: argparse.Namespace) -> Plan:
    if (args.nth != 1 or args.once) and not args.let_through:
        raise UsageError(
            "with --nth or --once, the calls that do not fail really happen. "
            "Add --let-through to agree to that."
        )
    if not (math.isfinite(args.timeout) and 0 < args.timeout <= 86_400):
        raise UsageError("--timeout takes a number of seconds, above 0 and at most 86400.")
    try:
        Fault("timeout", host=args.host, nth=args.nth)
        for host in args.allow_host:
            check_host(host)
        faults, excluded = _kinds(args.fault), _kinds(args.exclude_fault)
    except ValueError as error:
        raise UsageError(str(error)) from None
    if faults and excluded:
        raise UsageError("give --fault or --exclude-fault, not both.")
    raising = _pairs("--raise", "FUNCTION=EXCEPTION", getattr(args, "raise"))
    return Plan(
        target=args.target,
        tools=list(dict.fromkeys(args.tool)),
        faults=[*faults, "exception"] if raising else faults,
        excluded_faults=excluded,
        arguments=_pairs("--arg", "NAME=VALUE", args.arg),
        context=args.context,
        raising=raising,
        host=args.host,
        nth=args.nth,
        once=args.once,
        let_through=args.let_through,
        allow=args.allow_host,
        timeout=args.timeout,
        verbose=args.verbose,
    )


def _kinds(given: list[str]) -> list[Kind]:
    names = dict.fromkeys(name.strip() for each in given for name in each.split(","))
    if "exception" in names:
        raise UsageError("the fault `exception` is asked for with --raise FUNCTION=EXCEPTION.")
    return [Fault(cast(Kind, name)).kind for name in names]


def _pairs(flag: str, form: str, given: list[str]) -> dict[str, str]:
    for text in given:
        if "=" not in text[1:]:
            raise UsageError(f"{flag} takes {form}, not `{text}`.")
    return {name: value for name, _, value in (text.partition("=") for text in given)}


@contextmanager
def _progress() -> Iterator[Progress]:
    """A bar on a terminal. In a log, a line for each tool."""
    if not sys.stderr.isatty():
        shown = set()

        def log(done: int, total: int, doing: str) -> None:
            if (subject := doing.partition(":")[0]) not in shown:
                shown.add(subject)
                print(printable(subject), file=sys.stderr, flush=True)

        yield log
        return
    with progress_bar() as update:
        yield update
