"""Running jobs on all cores, so that a job that kills its worker costs only its own result."""

import gc
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_SIZE_WORTH_A_POOL = 200_000
_SIZE_OF_A_BATCH = 200_000
_MOST_WORKERS = 16  # Each holds its own libcst and syntax trees.


def run_all(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    size: Callable[[Job], int],
    meanwhile: Callable[[], object] | None = None,
) -> Generator[Result | None, None, None]:
    """Yield each job's result in order, or None for one whose worker died.

    `meanwhile` is work of the caller's own. It is done only if there are workers to wait for.
    """
    if _cores() < 2 or sum(map(size, jobs)) < _SIZE_WORTH_A_POOL:
        yield from _each(work, jobs)
    else:
        yield from _in_pool(work, jobs, size, meanwhile)


def _in_pool(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    size: Callable[[Job], int],
    meanwhile: Callable[[], object] | None = None,
) -> Iterator[Result | None]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import active_children

    batches = list(_batches(jobs, size))
    workers = min(_cores(), len(batches), _MOST_WORKERS)
    try:
        pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(work, batches))
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        yield from _each(work, jobs)
        return
    done, others = 0, set(active_children())
    try:
        pending = pool.map(_run_batch, range(len(batches)))
        if meanwhile:
            meanwhile()
        for results in pending:
            yield from results
            done += len(results)
    except BrokenExecutor:  # noqa: EH105 - the rest is run again below
        pass
    except (KeyboardInterrupt, GeneratorExit):
        for worker in set(active_children()) - others:
            worker.terminate()  # It may be in the middle of a large file.
        raise
    finally:
        pool.shutdown(cancel_futures=True)
    # Halve what is left, until the job that killed a worker is alone.
    rest = jobs[done:]
    if rest and len(jobs) == 1:
        yield None
    else:
        for half in filter(None, (rest[: len(rest) // 2], rest[len(rest) // 2 :])):
            yield from _in_pool(work, half, size)


def _batches(jobs: Sequence[Job], size: Callable[[Job], int]) -> Iterator[list[Job]]:
    batch: list[Job] = []
    total = 0
    limit = min(_SIZE_OF_A_BATCH, sum(map(size, jobs)) // (4 * _cores()))
    for job in jobs:
        batch.append(job)
        total += size(job)
        if total > limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


# Workers get all batches at the start, and each task is only a number: on Python 3.10 a pool hangs
# if a worker dies while a large task is being sent.
_given: list[Any] = []


def _start_worker(work: Callable[[Job], Result], batches: list[list[Job]]) -> None:
    _given[:] = work, batches
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C for all.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.freeze()
    gc.disable()


def _end_with_parent() -> None:
    """A worker whose parent is killed would otherwise wait for its next task for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run_batch(number: int) -> list[Any]:
    work, batches = _given
    return list(_each(work, batches[number]))


def _each(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    for job in jobs:
        yield work(job)
        gc.collect(0)  # The collector is off, and a job leaves cycles.


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
