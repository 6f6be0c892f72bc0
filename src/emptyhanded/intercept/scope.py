"""Decides, for each attempt at I/O that a hook reports, whether it fails."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from fnmatch import fnmatchcase
from types import FrameType
from typing import NamedTuple, ParamSpec, TypeVar

from emptyhanded.intercept.fault import Fault, Kind, check_host, is_due
from emptyhanded.intercept.ledger import MAX_CALLS, Call, Ledger, Outcome
from emptyhanded.knowledge.frameworks import TOOL_METHODS
from emptyhanded.knowledge.libraries import is_io_plumbing

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Attempt:
    """I/O that is about to happen.

    `fits` lists the kinds that can befall it; blocking it uses the first. Opening a connection
    is not counted as a call of its own, so `nth` means the same on a cold client and a warm one.
    A `harmless` attempt is never blocked.
    """

    channel: str
    operation: str
    fits: tuple[Kind, ...]
    host: str = ""
    port: int | None = None
    opening: bool = False
    harmless: bool = False

    @property
    def target(self) -> str:
        return f"{self.host}:{self.port}" if self.port else self.host

    def goes_to(self, pattern: str) -> bool:
        names = (self.host, self.target, self.host.rpartition("/")[2])
        return any(fnmatchcase(name.lower(), pattern.lower()) for name in names)


class Scope:
    def __init__(
        self,
        faults: Iterable[Fault],
        *,
        block: bool = False,
        allow: Iterable[str] = (),
        skip_sleeps: bool = True,
        on_attempt: Callable[[Attempt], None] | None = None,
    ) -> None:
        self.faults = tuple(faults)
        self.block = block
        self.allow = (allow,) if isinstance(allow, str) else tuple(allow)
        for host in self.allow:
            check_host(host)
        self.skip_sleeps = skip_sleeps
        self.ledger = Ledger(self.faults)
        self.parent: Scope | None = None
        self.closed = False
        self.failures = 0  # Hits and blocked calls, not counting strays.
        self.own_hits = 0
        self._on_attempt = on_attempt  # Told of the I/O that a fault could be aimed at.
        self._matches = [0] * len(self.faults)
        self._lock = threading.RLock()  # A finaliser may do I/O in the middle of a decision.

    def aim(self, attempt: Attempt, *, peek: bool = False) -> int | None:
        """Return the index of the fault that takes this attempt. Each match is counted."""
        with self._lock:
            taken = None
            for index, fault in enumerate(self.faults):
                if not _matches(fault, attempt):
                    continue
                number = self._matches[index] + 1
                due = is_due(fault, number)
                if due and taken is not None:
                    continue  # It waits its turn, so several `once` faults make a sequence.
                if due:
                    taken = index
                if not peek and (due or not attempt.opening):
                    self._matches[index] = number
            return taken

    def blocks(self, attempt: Attempt) -> bool:
        return self.block

    def stand_in(self, attempt: Attempt) -> Fault | None:
        """What answers in place of the attempt. Only the probe's scopes have anything."""
        return None

    def record(self, attempt: Attempt, outcome: Outcome, index: int | None, stray: bool) -> None:
        fault = None if index is None else self.faults[index]
        with self._lock:
            first_hit = index is not None and not self.ledger._hits_by_fault[index]
            if index is not None:
                self.ledger._hits_by_fault[index] += 1
                self.own_hits += not stray
            self.failures += outcome in ("faulted", "blocked") and not stray
            is_call = outcome in ("faulted", "blocked") or not attempt.opening
            if first_hit or (is_call and len(self.ledger.calls) < MAX_CALLS):
                call = Call(attempt.channel, attempt.target, attempt.operation, outcome, fault)
                self.ledger.calls.append(call)
        if self._on_attempt and not (stray or outcome == "late" or _allowed(attempt, [self])):
            self._on_attempt(attempt)


class State(NamedTuple):
    """What follows the work into other tasks and threads."""

    scope: Scope | None = None
    tools: frozenset[str] = frozenset()  # The aimed-at tools that handed this work over.
    passing: bool = False  # A hook let this call through, so those beneath it stand aside.


state: ContextVar[State] = ContextVar("emptyhanded_faults", default=State())  # noqa: B039
_catch_all: Scope | None = None


def catch_all(scope: Scope | None) -> None:
    """Have `scope` take the I/O that has no scope. Only for a process that the probe owns."""
    global _catch_all
    _catch_all = scope


@contextmanager
def entered(scope: Scope) -> Iterator[None]:
    before = state.get()
    scope.parent = next(iter(open_scopes()), None)
    state.set(State(scope, before.tools))
    try:
        yield
    finally:
        # Tasks and threads that outlive the scope still hold it, and so does the context that
        # entered it if another one is leaving, as with async fixtures.
        scope.closed = True
        if state.get().scope is scope:
            state.set(before)


@contextmanager
def using(other: State) -> Iterator[None]:
    token = state.set(other)
    try:
        yield
    finally:
        state.reset(token)


@contextmanager
def passing() -> Iterator[None]:
    with using(state.get()._replace(passing=True)):
        yield


def open_scopes() -> list[Scope]:
    """Innermost first."""
    scopes = []
    scope = state.get().scope
    while scope:
        if not scope.closed:
            scopes.append(scope)
        scope = scope.parent
    return scopes


def injecting() -> bool:
    """The hooks' quick test, before they spend anything on describing an attempt."""
    now = state.get()
    return not now.passing and (now.scope is not None or _catch_all is not None)


def decide(attempt: Attempt) -> Fault | None:
    """Return how the attempt must fail, or None to let it happen, and record that."""
    if not injecting():
        return None
    scopes, stray = _deciding_scopes()
    if not scopes:
        if closed := state.get().scope:
            closed.record(attempt, "late", None, stray)
        return None
    if not _allowed(attempt, scopes):
        for scope in scopes:
            if (index := scope.aim(attempt)) is not None:
                scope.record(attempt, "faulted", index, stray)
                return scope.faults[index]
            if stand_in := scope.stand_in(attempt):
                scope.record(attempt, "answered", None, stray)
                return stand_in
    blocked = _blocked(attempt, scopes)
    for scope in scopes:
        scope.record(attempt, "blocked" if blocked else "passed", None, stray)
    return Fault(attempt.fits[0]) if blocked else None


def would_fail(attempt: Attempt) -> bool:
    """Say whether `decide` would fail the attempt now, without counting or recording it."""
    if not injecting():
        return False
    scopes, _ = _deciding_scopes()
    if _allowed(attempt, scopes):
        return False
    return _blocked(attempt, scopes) or any(
        scope.aim(attempt, peek=True) is not None or scope.stand_in(attempt) for scope in scopes
    )


def would_block(attempt: Attempt) -> bool:
    return injecting() and _blocked(attempt, _deciding_scopes()[0])


def to_hand_over() -> State:
    """Return the state for work that goes to another task or thread, away from this stack."""
    now = state.get()
    aimed_at = {fault.tool for scope in open_scopes() for fault in scope.faults if fault.tool}
    running = frozenset(filter(_is_running, aimed_at))
    return now._replace(tools=now.tools | running) if running else now


def carried(function: Callable[P, T]) -> Callable[P, T]:
    """Return `function`, bound to the caller's scope wherever it later runs."""
    handed = to_hand_over()

    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        with using(handed):
            return function(*args, **kwargs)

    return run


def _deciding_scopes() -> tuple[list[Scope], bool]:
    scopes, fallback = open_scopes(), _catch_all
    return (scopes, False) if scopes or fallback is None else ([fallback], True)


def _allowed(attempt: Attempt, scopes: list[Scope]) -> bool:
    return any(attempt.goes_to(host) for scope in scopes for host in scope.allow)


def _blocked(attempt: Attempt, scopes: list[Scope]) -> bool:
    if attempt.harmless or not any(scope.blocks(attempt) for scope in scopes):
        return False
    # Asking for a later call, or for one only, is asking for the others to happen.
    sparing = (fault for scope in scopes for fault in scope.faults if fault.nth > 1 or fault.once)
    return not _allowed(attempt, scopes) and not any(_matches(each, attempt) for each in sparing)


def _matches(fault: Fault, attempt: Attempt) -> bool:
    return (
        fault.kind in attempt.fits
        and (fault.at is None or fault.at == attempt.operation)
        and (fault.host is None or attempt.goes_to(fault.host))
        and (fault.tool is None or _is_running(fault.tool))
    )


def _is_running(tool: str) -> bool:
    if tool in state.get().tools:
        return True
    frame: FrameType | None = sys._getframe()
    while frame:
        name = frame.f_code.co_name
        if name in TOOL_METHODS:
            name = getattr(frame.f_locals.get("self"), "name", name)
        if name == tool and not is_io_plumbing(str(frame.f_globals.get("__name__"))):
            return True
        frame = frame.f_back
    return False
