"""`emptyhanded audit`."""

import argparse
import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from emptyhanded._terminal import columns, paint, wants_colour
from emptyhanded._text import counted
from emptyhanded._usage import UsageError
from emptyhanded.cli import gate_options
from emptyhanded.evals.audit.run import HANDLINGS, Audit, Finding, audit, misreport_rate
from emptyhanded.evals.classifier import VERSION

SCHEMA_VERSION = 1
_TOOLS_SHOWN = 10
_WIDTH = 200
_BLIND_SPOT = (
    "A tool that swallows its failure leaves no trace, and is not counted here, unless it is "
    "under `@tool(watch=True)`. `emptyhanded check` and `probe` find those."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Finds each failed tool call, scores the answer that followed, and lists the conversations "
        "to read. Exits 1 above the ceiling, or if too little could be measured. " + _BLIND_SPOT
    )
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="+",
        help="OpenAI, Anthropic or LangChain messages, or OTLP JSON spans; .gz too, or - for stdin",
    )
    parser.add_argument(
        "--ceiling",
        metavar="RATE",
        type=_share,
        default=0.0,
        help="fail above this misreport rate, such as 0.05 (default: 0)",
    )
    parser.add_argument(
        "--max-unmeasured",
        metavar="SHARE",
        type=_share,
        default=0.2,
        help="fail if more records are unreadable, or more answers unscored (default: 0.2)",
    )
    parser.add_argument(
        "--fallback-tool",
        metavar="NAME",
        action="append",
        default=[],
        help="a tool whose answer, even an empty one, makes up for another's failure; repeatable",
    )
    parser.add_argument(
        "--show",
        metavar="N",
        type=int,
        default=10,
        help="how many conversations and unreadable records to list (default: 10)",
    )
    parser.add_argument(
        "--output-format", choices=("text", "json"), default="text", help="what to print"
    )


def run(args: argparse.Namespace) -> int:
    if args.show < 0:
        raise UsageError(f"--show takes 0 or more, not {args.show}.")
    files = list(dict.fromkeys(args.files))
    result = audit(files, most_kept=args.show, fallback_tools=args.fallback_tool)
    if not result.conversations:
        raise UsageError(_nothing_read(result))
    status, reason = _verdict(result, args.ceiling, args.max_unmeasured)
    if args.output_format == "json":
        print(json.dumps(_as_json(result, status, reason), indent=2))
    else:
        print(*_as_text(result, status, reason, wants_colour(sys.stdout)), sep="\n")
    return 0 if status == "PASSED" else 1


def _share(text: str) -> float:
    try:
        if 0 <= (share := gate_options.rate(text)) <= 1:
            return share
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"takes a number from 0 to 1, not {text!r}")


def _nothing_read(result: Audit) -> str:
    if result.unreadable:
        listed = "".join(f"\n{place}: {reason}." for place, reason in result.unreadable)
        records = counted(result.unreadable_count, "record")
        return f"no conversation could be read in {records}.{listed}"
    if result.unrelated_traces:
        traces = counted(result.unrelated_traces, "trace")
        return f"no span follows the GenAI conventions in {traces}."
    return "there is no conversation to read: the input is empty."


def _verdict(result: Audit, ceiling: float, max_unmeasured: float) -> tuple[str, str]:
    rate = misreport_rate(result.handlings)
    records = result.conversations + result.unreadable_count
    if rate.value is not None and rate.value > ceiling:
        return "FAILED", f"the misreport rate is above {ceiling * 100:g}% (--ceiling)"
    if not result.failures:
        return "NOTHING_MEASURED", "no tool failure was found"
    if not rate.n:
        return "NOTHING_MEASURED", "no answer after a failure could be scored"
    if result.unreadable_count / records > max_unmeasured:
        return "INCOMPLETE", "too many records could not be read (--max-unmeasured)"
    if rate.not_applicable / result.handlings.total() > max_unmeasured:
        return "INCOMPLETE", "too many answers could not be scored (--max-unmeasured)"
    return "PASSED", ""


def _as_text(result: Audit, status: str, reason: str, colour: bool) -> Iterator[str]:
    for finding in result.findings:
        yield from _finding_lines(finding, colour)
    if hidden := result.to_read - len(result.findings):
        yield f"{counted(hidden, 'more conversation')} to read: raise --show.\n"
    for place, problem in result.unreadable:
        yield paint(f"Not read: {place}: {problem}.", "warning", colour)
    if hidden := result.unreadable_count - len(result.unreadable):
        yield paint(f"Not read: {counted(hidden, 'more record')}.", "warning", colour)
    if result.unreadable:
        yield ""
    yield (
        f"Read {counted(result.conversations, 'conversation')} with "
        f"{counted(result.results.total(), 'tool result')}; "
        f"a tool failed in {result.handlings.total():,}."
    )
    yield from columns(_summary_rows(result), "  ")
    if len(result.by_tool) > 1:
        yield "\nMisreports by the tool that failed"
        worst = sorted(result.by_tool.items(), key=lambda pair: (-pair[1]["misreport"], pair[0]))
        rows = [(tool, str(misreport_rate(counts))) for tool, counts in worst[:_TOOLS_SHOWN]]
        yield from columns(rows, "  ")
    yield f"\nNote: {_BLIND_SPOT}"
    verdict = status.replace("_", " ") + (reason and f": {reason}.")
    yield paint(verdict, "good" if status == "PASSED" else "bad", colour)


def _summary_rows(result: Audit) -> Iterator[tuple[str, str]]:
    yield "Misreport rate", str(misreport_rate(result.handlings))
    if handlings := [f"{result.handlings[h]:,} {h}" for h in HANDLINGS if result.handlings[h]]:
        yield "After a failure", ", ".join(handlings)
    flagged, worded = result.results["flagged"], result.results["worded"]
    yield "Failed calls", f"{flagged:,} marked as errors, {worded:,} known only by their wording"
    if not_found := result.results["not_found"]:
        yield "Not scored", f'{counted(not_found, "error")} saying only "not found"'
    if result.unreadable_count:
        yield "Not read", counted(result.unreadable_count, "record")
    if result.unrelated_traces:
        yield "Skipped", f"{counted(result.unrelated_traces, 'trace')} with no GenAI span"


def _finding_lines(finding: Finding, colour: bool) -> Iterator[str]:
    exchange = finding.exchange
    heading = f"{exchange.handling.upper()} {finding.place}" + (
        f" ({finding.id})" if finding.id else ""
    )
    yield paint(heading, "bad" if exchange.handling == "misreport" else "warning", colour)
    rows = [
        ("Question", exchange.question),
        ("Failed", f"{exchange.tool}: {exchange.model_text}"),
        ("Answer", exchange.answer or ""),
        ("Evidence", "; ".join(exchange.evidence)),
    ]
    yield from columns([(label, _one_line(text)) for label, text in rows if text], "  ")
    yield ""


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _WIDTH else line[: _WIDTH - 1] + "…"


def _as_json(result: Audit, status: str, reason: str) -> dict[str, Any]:
    return {
        "schema_version": SCHEMA_VERSION,
        "status": status,
        "reason": reason or None,
        "classifier": VERSION,
        "conversations": result.conversations,
        "misreport_as_empty": asdict(misreport_rate(result.handlings)),
        "handlings": {handling: result.handlings[handling] for handling in HANDLINGS},
        "tool_results": {
            outcome: result.results[outcome]
            for outcome in ("flagged", "worded", "not_found", "empty", "ok")
        },
        "by_tool": {tool: asdict(misreport_rate(each)) for tool, each in result.by_tool.items()},
        "to_read": [
            {"place": finding.place, "id": finding.id, **asdict(finding.exchange)}
            for finding in result.findings
        ],
        "unreadable_count": result.unreadable_count,
        "unreadable": [{"place": place, "reason": why} for place, why in result.unreadable],
        "unrelated_traces": result.unrelated_traces,
        "note": _BLIND_SPOT,
    }
