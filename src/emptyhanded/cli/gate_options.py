"""The gate's options, which `eval` takes too."""

import argparse
from typing import Any

from emptyhanded._usage import UsageError


def add_gate_options(parser: argparse._ActionsContainer) -> None:
    for flag, text in (
        ("--floor", "the lowest rate allowed, as in pass_rate=0.9"),
        ("--ceiling", "the highest rate allowed, as in misreport_as_empty=0"),
    ):
        parser.add_argument(
            flag, metavar="METRIC=RATE", action="append", default=[], help=f"{text} (repeatable)"
        )
    parser.add_argument(
        "--metric",
        action="append",
        default=[],
        help="a metric that may not regress (repeatable; default: misreport_as_empty, pass_rate)",
    )
    parser.add_argument(
        "--alpha",
        type=float,
        default=0.05,
        help="the significance level of that test (default: 0.05)",
    )
    add_share_option(parser)


def add_share_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--max-unmeasured",
        metavar="SHARE",
        type=rate,
        help="fail if a larger share of the cases measured nothing (default: 0.2, or the report's)",
    )


def gate_settings(args: argparse.Namespace) -> dict[str, Any]:
    return {
        "floors": _limits("--floor", args.floor),
        "ceilings": _limits("--ceiling", args.ceiling),
        "metrics": args.metric,
        "alpha": args.alpha,
        "max_unmeasured": args.max_unmeasured,
    }


def rate(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def _limits(flag: str, given: list[str]) -> dict[str, float]:
    limits = {}
    for text in given:
        name, _, number = text.rpartition("=")
        try:
            limit = rate(number)
        except ValueError:
            name = ""
        if not name:
            raise UsageError(f"{flag} takes METRIC=RATE, not `{text}`.")
        if name in limits:
            raise UsageError(f"{flag} gives `{name}` twice.")
        limits[name] = limit
    return limits
