"""Progress, on the terminal's stderr."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from emptyhanded._text import printable


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int, str], None]]:
    """Yields a function of how much is done, of how much, and what is being done now."""
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total, doing: bar.update(
            task, completed=done, total=total or None, description=printable(doing)
        )


@contextmanager
def progress_if_slow() -> Iterator[Callable[[int, int, str], None] | None]:
    """Show a plain line once a second has passed. The bar's thread must not be forked."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield None
        return
    due, width = time.monotonic() + 1, 0

    def show(done: int, total: int, doing: str) -> None:
        nonlocal due, width
        if time.monotonic() >= due:
            text = f"{doing} {done:,} of {total:,} files"
            due, width = time.monotonic() + 0.1, max(width, len(text))
            print(f"\r{text:{width}}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if width:
            print(f"\r{'':{width + 2}}\r", end="", file=sys.stderr, flush=True)  # Ctrl-C adds two.
