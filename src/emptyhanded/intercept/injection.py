"""The way in: a `with` block in which I/O fails."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from emptyhanded.intercept.fault import Fault, Kind
from emptyhanded.intercept.hooks import installed
from emptyhanded.intercept.hooks.dotted import patched_at
from emptyhanded.intercept.ledger import Ledger
from emptyhanded.intercept.scope import Scope, entered


@contextmanager
def inject(
    *faults: Fault | Kind,
    block: bool = False,
    allow: Iterable[str] = (),
    skip_sleeps: bool = True,
) -> Iterator[Ledger]:
    """Fail the I/O made in this block, and in the tasks and threads that it starts.

    Args:
        faults: A kind stands for `Fault(kind)`. The first that is due takes a call.
        block: Also fail the covered I/O that no fault is aimed at, rather than let it happen.
        allow: Hosts that are neither faulted nor blocked, such as a model's API.
        skip_sleeps: After a failure, return from `sleep` at once, so that back-off costs nothing.
    """
    scope = Scope(map(as_fault, faults), block=block, allow=allow, skip_sleeps=skip_sleeps)
    with armed(scope):
        yield scope.ledger


def as_fault(fault: Fault | Kind) -> Fault:
    return fault if isinstance(fault, Fault) else Fault(fault)


@contextmanager
def armed(scope: Scope) -> Iterator[None]:
    with installed(), ExitStack() as stack:
        for fault in scope.faults:
            if fault.at:
                stack.enter_context(patched_at(fault.at))
        with entered(scope):
            yield
