"""`emptyhanded rule`"""

import argparse
import sys

from emptyhanded._terminal import wants_colour
from emptyhanded.lint.catalogue import RULES, Rule, find_rule


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "rule",
        nargs="?",
        metavar="CODE",
        help="a code such as EH101, or a name (default: list every rule)",
    )


def run(args: argparse.Namespace) -> int:
    if args.rule is None:
        for rule in RULES.values():
            print(f"{rule.code}  {rule.name:<25} {rule.summary}{_when_on(rule)}")
    elif wants_colour(sys.stdout):
        from rich.console import Console
        from rich.markdown import Markdown

        Console().print(Markdown(find_rule(args.rule).page()))
    else:
        print(find_rule(args.rule).page(), end="")
    return 0


def _when_on(rule: Rule) -> str:
    if rule.is_default:
        return ""
    return " (opt-in, unless it empties a whole answer)" if rule.is_promotable else " (opt-in)"
