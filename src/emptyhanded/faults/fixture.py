"""What the pytest fixture `fault` gives a test."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from emptyhanded.intercept.fault import Fault, Kind
from emptyhanded.intercept.injection import inject
from emptyhanded.intercept.ledger import Ledger


class FaultFixture:
    def __init__(self) -> None:
        self._open = ExitStack()
        self._ledgers: list[Ledger] = []

    def __call__(
        self,
        kind: Fault | Kind,
        *,
        block: bool = False,
        allow: Iterable[str] = (),
        skip_sleeps: bool = True,
        **aim: Any,
    ) -> AbstractContextManager[Ledger]:
        """Arm the fault now. It lasts to the end of the `with` block, or else of the test."""
        fault = replace(kind, **aim) if isinstance(kind, Fault) else Fault(kind, **aim)
        scope = self._open.enter_context(ExitStack())
        ledger = scope.enter_context(
            inject(fault, block=block, allow=allow, skip_sleeps=skip_sleeps)
        )
        self._ledgers.append(ledger)
        return _until_exit(scope, ledger)

    def _close(self) -> None:
        self._open.close()

    def _complaint(self) -> str:
        return "\n".join(
            f"the fault {fault} never fired, so it tested nothing. Seen: {ledger}."
            for ledger in self._ledgers
            for fault in ledger.unfired
        )


@contextmanager
def _until_exit(scope: ExitStack, ledger: Ledger) -> Iterator[Ledger]:
    with scope:
        yield ledger
