"""Run jobs under a deadline: one by one in this thread, or side by side in others."""

import asyncio
import atexit
import gc
import signal
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Protocol

GRACE = 0.5  # How long a cancelled agent has in which to clean up.
_TICK = 0.02
_STUCK_AFTER = 5.0  # Seconds past a deadline.

# An async client is tied to the loop that first used it, so a loop outlasts its run.
_idle_loops: list[asyncio.AbstractEventLoop] = []
# Told when the calling thread is far past a deadline, and nothing can get it back.
when_stuck: list[Callable[[], None]] = []

Outcome = tuple[Any, BaseException | None]
Wait = Callable[[Awaitable[Any]], Any]


class DeadlineExceeded(BaseException):
    """Not an `Exception`, so that no tool or agent takes it for a failure of its own."""


class Job(Protocol):
    def attempt(self, wait: Wait) -> None:
        """Call the agent. Only `DeadlineExceeded` and `KeyboardInterrupt` escape."""

    def abandon(self) -> None:
        """Give up on `attempt`, whose thread cannot be stopped."""

    def finish(self, *, overdue: bool) -> None:
        """Score and store what happened. It is called once, perhaps while `attempt` goes on."""


def execute(jobs: Iterator[Job], concurrency: int, timeout: float) -> None:
    if concurrency == 1 and _can_interrupt():
        _MainThread(timeout).run(jobs)
    else:
        _Workers(jobs, timeout).run(concurrency)


def _can_interrupt() -> bool:
    with suppress(RuntimeError):
        asyncio.get_running_loop()
        return False
    return hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()


def _take_loop() -> asyncio.AbstractEventLoop:
    return _idle_loops.pop() if _idle_loops else asyncio.new_event_loop()


@atexit.register
def _close_loops() -> None:
    for loop in _idle_loops:
        if tasks := asyncio.all_tasks(loop):
            for task in tasks:
                task.cancel()
            with suppress(SystemExit):
                loop.run_until_complete(asyncio.wait(tasks, timeout=GRACE))
        loop.close()


def _interrupt_queries() -> None:
    """Python runs no signal handler until a call into C returns, as a long query may never."""
    if sqlite3 := sys.modules.get("sqlite3"):
        found = [each for each in gc.get_objects() if issubclass(type(each), sqlite3.Connection)]
        for connection in found:
            with suppress(sqlite3.Error):  # It is closed.
                connection.interrupt()


async def _caught(pending: Awaitable[Any]) -> Outcome:
    """A `SystemExit` that reached the task would stop the loop."""
    try:
        return await pending, None
    except BaseException as error:
        return None, error


def _unpacked(outcome: Outcome) -> Any:
    if outcome[1] is not None:
        raise outcome[1]
    return outcome[0]


class _MainThread:
    """Run jobs in the calling thread, since a SQLite connection, for one, is tied to it."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._armed = self._overdue = False
        self._deadline = 0.0
        self._loop: asyncio.AbstractEventLoop | None = None
        self._task: asyncio.Task[Any] | None = None

    def run(self, jobs: Iterator[Job]) -> None:
        handler = signal.signal(signal.SIGALRM, self._on_alarm)
        timer = signal.setitimer(signal.ITIMER_REAL, 0)
        over = threading.Event()
        watchdog = threading.Thread(target=self._watch, args=(over,), name="emptyhanded-deadline")
        watchdog.start()
        try:
            for job in jobs:
                self._timed(self._timeout, job.attempt, self._wait)
                overdue = self._overdue
                if self._task:
                    self._timed(GRACE, self._cancel, {self._task})
                    self._task = None
                job.finish(overdue=overdue)
        finally:
            over.set()
            watchdog.join()
            if self._loop:
                if self._task:
                    self._timed(GRACE, self._cancel, {self._task})
                _idle_loops.append(self._loop)
            signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_REAL, *timer)

    def _watch(self, over: threading.Event) -> None:
        while not over.wait(GRACE):
            late = time.monotonic() - self._deadline
            if self._armed and late > GRACE:
                _interrupt_queries()
            if self._armed and late > _STUCK_AFTER:
                for give_up in when_stuck:
                    give_up()

    def _timed(self, seconds: float, function: Callable[[Any], None], argument: Any) -> None:
        try:
            self._deadline = time.monotonic() + seconds
            self._armed, self._overdue = True, False
            # The alarm repeats, in case the agent catches BaseException.
            signal.setitimer(signal.ITIMER_REAL, seconds, GRACE)
            function(argument)
        except DeadlineExceeded:
            pass
        finally:
            self._armed = False
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _on_alarm(self, *_: Any) -> None:
        if self._armed:
            self._overdue = True
            raise DeadlineExceeded

    def _wait(self, pending: Awaitable[Any]) -> Any:
        self._loop = self._loop or _take_loop()
        task = self._task = asyncio.Task(self._until_done(pending), loop=self._loop)
        while not task.done():
            self._loop.run_forever()
        self._task = None
        return _unpacked(task.result())

    async def _until_done(self, pending: Awaitable[Any]) -> Outcome:
        """Stopping from inside saves the second turn that `run_until_complete` would take."""
        outcome = await _caught(pending)
        if self._loop:
            self._loop.stop()
        return outcome

    def _cancel(self, tasks: set[asyncio.Task[Any]]) -> None:
        if self._loop and tasks:
            for task in tasks:
                task.cancel()
            ended = self._loop.create_task(self._until_done(asyncio.wait(tasks)))
            while not ended.done():
                self._loop.run_forever()


class _LoopThread:
    def __init__(self) -> None:
        self.loop = _take_loop()
        self._thread = threading.Thread(target=self._serve, name="emptyhanded-loop", daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        while True:
            with suppress(SystemExit):  # From a task that the agent started.
                self.loop.run_forever()
                break

    def is_blocked(self) -> bool:
        answered = threading.Event()
        self.loop.call_soon_threadsafe(answered.set)
        return not answered.wait(GRACE)

    def close(self) -> None:
        """Stop the loop, and keep it for the next run unless an agent is blocking it."""
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join(GRACE)
        if not self._thread.is_alive():
            _idle_loops.append(self.loop)


class _Workers:
    """Daemon threads, which can be abandoned. Async agents share one loop in another."""

    def __init__(self, jobs: Iterator[Job], timeout: float) -> None:
        self._jobs, self._timeout = jobs, timeout
        self._lock = threading.Lock()
        self._running: dict[Job, tuple[float, list[Future[Any]]]] = {}
        self._workers = 0
        self._done = threading.Event()
        self._error: BaseException | None = None
        self._agents = _LoopThread()

    def run(self, concurrency: int) -> None:
        self._workers = concurrency
        try:
            for _ in range(concurrency):
                self._start()
            while not self._done.wait(_TICK):
                self._abandon_overdue()
        finally:
            self._done.set()
            for job in list(self._running):
                if self._claim(job):
                    job.abandon()
            self._agents.close()
        if self._error:
            raise self._error

    def _start(self) -> None:
        threading.Thread(target=self._work, name="emptyhanded-case", daemon=True).start()

    def _work(self) -> None:
        try:
            while job := self._take():
                job.attempt(self._waiter(job))
                if not self._claim(job):
                    return  # It was abandoned, and another thread has taken this one's place.
                job.finish(overdue=False)
        except BaseException as error:
            if not self._done.is_set():
                self._error = error
                self._done.set()

    def _take(self) -> Job | None:
        with self._lock:
            job = None if self._done.is_set() else next(self._jobs, None)
            if job:
                self._running[job] = (time.monotonic() + self._timeout, [])
            else:
                self._workers -= 1
                if not self._workers:
                    self._done.set()
            return job

    def _waiter(self, job: Job) -> Wait:
        def wait(pending: Awaitable[Any]) -> Any:
            future = asyncio.run_coroutine_threadsafe(_caught(pending), self._agents.loop)
            self._running[job][1].append(future)
            return _unpacked(future.result())

        return wait

    def _claim(self, job: Job) -> bool:
        """Take the job from the running ones. Only the caller that gets True may finish it."""
        claimed = self._running.pop(job, None)
        for future in claimed[1] if claimed else ():
            future.cancel()
        return claimed is not None

    def _abandon_overdue(self) -> None:
        now = time.monotonic()
        for job, (deadline, futures) in list(self._running.items()):
            if deadline <= now and self._claim(job):
                job.abandon()
                job.finish(overdue=True)
                if futures and self._agents.is_blocked():
                    blocked, self._agents = self._agents.loop, _LoopThread()
                    blocked.call_soon_threadsafe(blocked.call_later, GRACE, blocked.stop)
                self._start()
