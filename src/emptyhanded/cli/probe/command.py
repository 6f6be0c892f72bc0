"""`emptyhanded probe`: its arguments, its progress and its exit status."""

import argparse
import math
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from emptyhanded._files import write_output
from emptyhanded._text import printable
from emptyhanded._usage import UsageError
from emptyhanded.cli.gate_options import rate
from emptyhanded.cli.probe import report, targets
from emptyhanded.cli.probe.findings import LintComparison
from emptyhanded.cli.progress import progress_bar
from emptyhanded.faults.probe.rows import Plan
from emptyhanded.faults.probe.runner import Progress
from emptyhanded.intercept.fault import KINDS, Fault, Kind, check_host

_KINDS = [kind for kind in KINDS if kind != "exception"]
_FORMATS = ("text", "json", "markdown", "junit", "sarif")
_ESCAPES = re.compile(r"\x1b\[[\d;]*m")  # Colours are for the terminal alone.
_USAGE = """%(prog)s [OPTIONS] -- COMMAND...
       %(prog)s [OPTIONS] --config FILE [--server NAME]
       %(prog)s [OPTIONS] MODULE[:OBJECT]"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = _USAGE
    parser.epilog = "Exits 1 if a tool swallowed a failure, or if too little was measured."

    def many(group: argparse._ArgumentGroup, flag: str, metavar: str, text: str) -> None:
        group.add_argument(
            flag, metavar=metavar, help=f"{text} (repeatable)", action="append", default=[]
        )

    what = parser.add_argument_group(
        "what to probe", "Put an MCP server's launch command after `--`, or give one of these."
    )
    what.add_argument(
        "target",
        nargs="?",
        metavar="MODULE[:OBJECT]",
        help="a module or file; or in it a tool, a list of tools, an agent, a server or a factory",
    )
    what.add_argument("--config", metavar="FILE", help="the servers in this mcp.json")
    many(what, "--server", "NAME", "with --config: only this server")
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
    faults.add_argument(
        "--no-sweep", action="store_true", help="do not fail each of a tool's later calls in turn"
    )
    real = parser.add_argument_group("real I/O", "By default all covered I/O in a call fails.")
    many(real, "--allow-host", "HOST", "never fail or block this host, such as a model's API")
    real.add_argument(
        "--let-through",
        action="store_true",
        help="let the calls that are not failed really happen, to reach the later ones",
    )
    real.add_argument(
        "--nth", type=int, default=1, metavar="N", help="with --let-through: fail from call N on"
    )
    real.add_argument("--once", action="store_true", help="with --let-through: fail one call only")
    output = parser.add_argument_group("running")
    output.add_argument(
        "--timeout", type=float, default=10, metavar="SECONDS", help="for each call (default: 10)"
    )
    output.add_argument(
        "--restart", action="store_true", help="use a new process for every call; slow"
    )
    output.add_argument(
        "--min-measured",
        metavar="SHARE",
        type=rate,
        help="fail if a smaller share of the tools was measured, such as 0.8 or 80%%",
    )
    output.add_argument("--output-format", choices=_FORMATS, default="text")
    output.add_argument(
        "--output", metavar="FILE", type=Path, help="write that format here, and print the text"
    )
    output.add_argument("--verbose", action="store_true", help="show what the tools print and log")
    output.add_argument("--no-check", action="store_true", help="do not compare with `check`")


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """Everything after `--` is the server's."""
    end = words.index("--") if "--" in words else len(words)
    options, command = words[:end], words[end + 1 :]
    if len(command) == 1 and "-" not in command[0] and not shutil.which(command[0]):
        options, command = [*options, *command], []  # It is no program, so it names a module.
    args = parser.parse_intermixed_args(options)
    args.command = command
    return args


def run(args: argparse.Namespace) -> int:
    plan = _plan(args)
    with _progress() as progress:
        runs = targets.probe_all(plan, args.command, args.config, args.server, progress)
        rows = [row for run in runs for row in run.rows]
        progress(1, 1, "comparing with `check`")
        comparison = None if args.no_check else LintComparison(rows)
    result = report.Report(plan.target or runs[0].plan.target, runs, comparison, args.min_measured)
    if args.output:
        formatted = _formatted(result, args.output_format)
        write_output(args.output, _ESCAPES.sub("", formatted).encode(errors="backslashreplace"))
    print(_formatted(result, "text" if args.output else args.output_format), end="")
    if any(run.problem and not run.is_remote for run in runs):
        return 2
    return int(any(row.verdict == "swallowed" for row in rows) or bool(result.shortfall))


def _formatted(result: report.Report, form: str) -> str:
    if form in ("text", "json"):
        return report.as_text(result) if form == "text" else report.as_json(result)
    from emptyhanded.cli.probe import ci  # It loads the eval harness.

    return {"markdown": ci.as_markdown, "junit": ci.as_junit, "sarif": ci.as_sarif}[form](result)


def _plan(args: argparse.Namespace) -> Plan:
    if (args.nth != 1 or args.once) and not args.let_through:
        raise UsageError(
            "with --nth or --once, the calls that do not fail really happen. "
            "Add --let-through to agree to that."
        )
    if not (math.isfinite(args.timeout) and 0 < args.timeout <= 86_400):
        raise UsageError("--timeout takes a number of seconds, above 0 and at most 86400.")
    if args.min_measured is not None and not 0 <= args.min_measured <= 1:
        raise UsageError("--min-measured takes a share from 0 to 1, or from 0% to 100%.")
    if [bool(args.target), bool(args.config), bool(args.command)].count(True) != 1:
        raise UsageError("give one thing to probe: `-- COMMAND`, --config FILE, or a module.")
    if args.server and not args.config:
        raise UsageError("--server names an entry of the file that --config gives.")
    if (args.context or getattr(args, "raise")) and not args.target:
        raise UsageError("--context and --raise are for a module, not a launched server.")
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
        target=args.target or args.config or "",
        tools=list(dict.fromkeys(args.tool)),
        faults=[*faults, "exception"] if raising else faults,
        excluded_faults=excluded,
        arguments=_pairs("--arg", "NAME=VALUE", args.arg),
        context=args.context,
        raising=raising,
        host=args.host,
        nth=args.nth,
        once=args.once,
        restart=args.restart,
        no_sweep=args.no_sweep,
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
