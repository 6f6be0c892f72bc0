"""End the process even though the user's code has left a thread that never will."""

import atexit
import os
import sys
import threading
from collections.abc import Callable

from emptyhanded._usage import UsageError
from emptyhanded.evals.running.deadlines import when_stuck

_PATIENCE = 2.0


def without_waiting_for_threads(command: Callable[[], int]) -> int:
    before, status = set(threading.enumerate()), 1
    when_stuck.append(_give_up)
    try:
        status = command()
    except UsageError:
        status = 2
        raise
    except KeyboardInterrupt:
        status = 130
        raise
    finally:
        when_stuck.remove(_give_up)
        if set(threading.enumerate()) - before:
            _limit_the_wait(status)
    return status


def _give_up() -> None:
    print(
        "emptyhanded: the agent is past its deadline and cannot be interrupted, so the run ends "
        "here. Go on with --resume --concurrency 2, where such a trial is abandoned.",
        file=sys.stderr,
        flush=True,
    )
    os._exit(1)


def _limit_the_wait(status: int) -> None:
    exiting, joined = threading.Event(), threading.Event()

    def watch() -> None:
        exiting.wait()
        if not joined.wait(_PATIENCE):
            try:
                print("emptyhanded: not waiting for threads that the suite left", file=sys.stderr)
                sys.stdout.flush()
            finally:
                os._exit(status)

    threading.Thread(target=watch, name="emptyhanded-exit", daemon=True).start()
    # Python joins threads and pools between these two. No public hook runs before it does.
    threading._register_atexit(exiting.set)  # type: ignore[attr-defined]
    atexit.register(joined.set)
