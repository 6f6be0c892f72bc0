"""What the commands that run a suite share: options, progress and where reports go."""

import argparse
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from emptyhanded._files import write_output
from emptyhanded._text import printable
from emptyhanded._usage import UsageError
from emptyhanded.cli.progress import progress_bar
from emptyhanded.evals import Suite
from emptyhanded.evals.running.runner import Progress

FOLDER = Path(".emptyhanded")
_SECONDS_BETWEEN_LINES = 10


def add_run_options(parser: argparse._ActionsContainer) -> None:
    add = parser.add_argument
    add("--repeats", type=int, default=1, metavar="N", help="trials of each case (default: 1)")
    add("--concurrency", type=int, default=1, metavar="N", help="trials at once (default: 1)")
    add("--timeout", type=float, default=120, metavar="SECONDS", help="per trial (default: 120)")
    add("--budget", type=float, metavar="USD", help="start no trial once a run has spent this")


def run_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("repeats", "concurrency", "timeout", "budget")}


def the_only(suites: list[Suite]) -> Suite:
    if len(suites) > 1:
        choices = ", ".join(dict.fromkeys(suite._source for suite in suites))
        raise UsageError(
            f"there are {len(suites)} suites. Give each a variable, and choose one: {choices}."
        )
    return suites[0]


def default_place(suite: Suite, here: Path, suffix: str = "") -> Path:
    """A path named after the suite, relative to `here`, which git ignores."""
    if not (here / FOLDER).exists():
        write_output(here / FOLDER / ".gitignore", b"*\n")
    return FOLDER / (re.sub(r"[^\w-]+", "-", suite.name)[:60] + suffix)


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """A bar on a terminal. In a log, a line now and then."""
    if sys.stderr.isatty():
        with progress_bar() as update:
            yield lambda done, total: update(done, total, "trials")
        return
    last = time.monotonic()

    def log(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            say(f"{done:,} of {total:,} trials")

    yield log


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)
