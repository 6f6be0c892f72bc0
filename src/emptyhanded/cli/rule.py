"""`emptyhanded rule`"""

import argparse
import sys

from emptyhanded._terminal import wants_colour
from emptyhanded.lint.catalogue import RULES, find_rule


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="CODE", help="such as EH101 (default: list all)")


def run(args: argparse.Namespace) -> int:
    if args.rule is None:
        for rule in RULES.values():
            note = "" if rule.is_default else " (opt-in)"
            print(f"{rule.code}  {rule.name:<25} {rule.summary}{note}")
    elif wants_colour(sys.stdout):
        from rich.console import Console
        from rich.markdown import Markdown

        Console().print(Markdown(find_rule(args.rule).page()))
    else:
        print(find_rule(args.rule).page(), end="")
    return 0
