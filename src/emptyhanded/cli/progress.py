"""A progress bar on the terminal's stderr."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from emptyhanded.cli.terminal import printable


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
