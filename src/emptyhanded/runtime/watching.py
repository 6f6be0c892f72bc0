"""Keep the record of the I/O that failed during one call of a watched tool."""

import dataclasses
import functools
import os
import threading
from contextlib import AbstractContextManager
from typing import Any, Literal

from emptyhanded.intercept.observing import Request, observer, restore
from emptyhanded.knowledge.codes import ANSWERING_STATUSES
from emptyhanded.runtime import errors, locations
from emptyhanded.runtime.results import ErrorKind

Mode = Literal[False, True, "log"]

MAX_FAILURES = 100

_MODES: dict[str, Mode] = {
    **dict.fromkeys(("0", "false", "no", "off"), False),
    **dict.fromkeys(("1", "true", "yes", "on"), True),
    "log": "log",
}
# One lock for all calls: only failures take it. A finaliser may do I/O while it is held.
_lock = threading.RLock()


@dataclasses.dataclass(frozen=True)
class Failure:
    """I/O that failed during a watched call. It holds no URL path, SQL, key or message.

    Attributes:
        channel: Such as "http", "postgres" or "subprocess".
        operation: Such as "GET", "statement" or "run".
        target: The host and port, SQLite file or program, where it is known.
        status: The HTTP status or the exit status.
        cause: The name of the exception's class.
        retried: The same request succeeded later in the call.
        swallowed: No retry succeeded, and the tool returned nothing.
        called_at: The file and line, outside the I/O libraries, that made the call.
        dropped_at: For a swallowed failure, the handler around that call, if there is one.
    """

    kind: ErrorKind
    retryable: bool
    channel: str
    operation: str
    target: str
    status: int | None = None
    cause: str | None = None
    retried: bool = False
    swallowed: bool = False
    called_at: locations.Line | None = None
    dropped_at: locations.Line | None = None

    def __str__(self) -> str:
        status = "exit status" if self.channel == "subprocess" else "HTTP"
        problem = self.cause if self.status is None else f"{status} {self.status}"
        call = " ".join(filter(None, [self.channel, self.operation, self.target]))
        called = f", called at {self.called_at}" if self.called_at else ""
        dropped = f", dropped at {self.dropped_at}" if self.dropped_at else ""
        return f"{call} failed ({problem}){called}{dropped}"


@dataclasses.dataclass
class _Seen:
    failure: Failure
    stack: locations.Stack
    retried: bool = False


class Watch:
    """The observer of one call, and of the work that the call hands to tasks and threads."""

    __slots__ = ("_is_over", "_outer", "_pending", "_seen", "_token", "has_failures", "swallowed")

    def __init__(self) -> None:
        _hook_libraries()  # A tool that was unpickled has not been decorated in this process.
        outer = observer.get()  # Of a watched tool that called this one
        self._outer: Watch | None = outer if type(outer) is Watch and not outer._is_over else None
        self.has_failures: bool = self._outer is not None and self._outer.has_failures
        self.swallowed = False
        self._seen: list[_Seen] = []
        self._pending: dict[Request | None, _Seen] = {}

    def begin(self) -> "Watch":
        self._is_over: bool = False
        self._token = observer.set(self)
        return self

    def end(self) -> None:
        """Work that outlives the call may still report, but nobody reads that."""
        self._is_over = True
        restore(self._token)

    def failed(self, request: Request, problem: BaseException | int) -> None:
        if self._outer is not None:
            self._outer.failed(request, problem)
        if (diagnosis := _diagnosis(request, problem)) is None:
            self.succeeded(request)
            return
        if request.channel == "asyncio" and self._has_timed_out():
            return  # The call that this wait cancelled is on record, and a retry can clear that.
        if request in self._pending or (stack := locations.callers()) is None:
            return
        is_status = isinstance(problem, int)
        failure = Failure(
            diagnosis.kind,
            diagnosis.retryable,
            *request[:3],
            status=problem if isinstance(problem, int) else diagnosis.http_status,
            cause=None if is_status else type(problem).__name__,
            called_at=stack[0] if stack else None,
        )
        with _lock:
            self.has_failures = True
            seen = _Seen(failure, stack)
            # Past the limit, one entry that no retry can clear stands for all the rest.
            self._pending.setdefault(request if len(self._pending) < MAX_FAILURES else None, seen)
            if len(self._seen) < MAX_FAILURES:
                self._seen.append(seen)

    def succeeded(self, request: Request) -> None:
        if self._outer is not None:
            self._outer.succeeded(request)
        if seen := self._pending.pop(request, None):
            seen.retried = True

    def _has_timed_out(self) -> bool:
        return any(each.failure.kind == "timeout" for each in [*self._pending.values()])

    def is_in_doubt(self) -> bool:
        """Whether there was a failure that no retry made good."""
        return bool(self._pending)

    def worst(self) -> Failure:
        """The failure to report: the first that no retry made good."""
        failures = self.failures()
        return next((each for each in failures if not each.retried), failures[0])

    def failures(self) -> tuple[Failure, ...]:
        with _lock:
            seen = [*self._seen]
            pending = [*self._pending.values()]
        if pending and all(each.retried for each in seen):  # Those in doubt came past the limit.
            seen[-1] = pending[0]
        return tuple(_final(each, self.swallowed and not each.retried) for each in seen)


def optional() -> AbstractContextManager[None]:
    """A `with` block whose failures do not put a watched tool's answer in doubt.

    It catches nothing: an exception raised in the block still has to be handled.
    """
    return _Unobserved()


class _Unobserved:
    def __enter__(self) -> None:
        self._token = observer.set(None)

    def __exit__(self, *_: Any) -> None:
        restore(self._token)


def start(option: Mode | None) -> Mode:
    """Settle a tool's mode, and hook the libraries if it needs that."""
    mode = option or False
    if option is not False and (setting := os.environ.get("EMPTYHANDED_WATCH", "").strip()):
        if setting.lower() not in _MODES:
            raise ValueError(f"EMPTYHANDED_WATCH takes 1, log or 0, not {setting!r}.")
        mode = _MODES[setting.lower()]
    if mode:
        _hook_libraries()
    return mode


@functools.cache
def _hook_libraries() -> None:
    from emptyhanded.intercept.hooks import start_watching  # Most programs never need these.

    start_watching()


def _final(seen: _Seen, swallowed: bool) -> Failure:
    handler = locations.nearest_handler(seen.stack) if swallowed else None
    return dataclasses.replace(
        seen.failure, retried=seen.retried, swallowed=swallowed, dropped_at=handler
    )


def _diagnosis(request: Request, problem: BaseException | int) -> errors.Diagnosis | None:
    """None if the problem is a true answer, and no failure."""
    if isinstance(problem, int):
        found = errors.BROKEN if request.channel == "subprocess" else errors.for_status(problem)
    elif not isinstance(problem, Exception):
        return errors.TIMEOUT if "Cancel" in type(problem).__name__ else None
    elif errors.is_conflict(problem):
        return None
    else:
        found = errors.diagnose(problem)
    was_answered = found.http_status is not None or request.channel == "grpc"
    if found.http_status in ANSWERING_STATUSES or (was_answered and found.kind == "not_found"):
        return None
    # What was not found here is a socket or a program, and the error is the dependency's.
    return errors.BROKEN if found.kind in ("not_found", "internal") else found
