"""An agent that ends the process must not end it with the status of a run that passed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from emptyhanded.intercept.patches import Patches


@contextmanager
def no_silent_exit() -> Iterator[None]:
    patches, process = Patches(), os.getpid()

    @patches.wrap(os, "_exit")
    def exit_failing(original: Any, status: int) -> None:
        if os.getpid() == process and status % 256 == 0:  # A forked child ends this way too.
            message = "emptyhanded: the agent called os._exit(), so the run is incomplete"
            print(message, file=sys.stderr, flush=True)
            status = 1
        original(status)

    try:
        yield
    finally:
        patches.undo()
