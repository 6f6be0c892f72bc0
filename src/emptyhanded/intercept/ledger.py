"""The record of what I/O was attempted in a scope, and what became of it."""

from dataclasses import dataclass
from typing import Literal

from emptyhanded.intercept.fault import Fault

Outcome = Literal["faulted", "blocked", "passed", "late", "answered"]

# A retry loop with its sleeps skipped makes calls without end.
MAX_CALLS = 10_000


@dataclass(frozen=True)
class Call:
    """One attempt at I/O. It holds no query string, SQL text, key or program argument."""

    channel: str
    target: str
    operation: str
    outcome: Outcome
    fault: Fault | None = None

    def __str__(self) -> str:
        return f"{self.channel} {self.operation} {self.target}".rstrip()


class Ledger:
    """Filled in while the scope is open, and complete once it has closed."""

    def __init__(self, faults: tuple[Fault, ...]) -> None:
        self._faults = faults
        self.calls: list[Call] = []
        self._hits_by_fault = [0] * len(faults)

    @property
    def hits(self) -> list[Call]:
        """The calls that a fault failed."""
        return [call for call in self.calls if call.outcome == "faulted"]

    @property
    def unfired(self) -> list[Fault]:
        """The faults that failed nothing. They have tested nothing."""
        counts = zip(self._faults, self._hits_by_fault, strict=True)
        return [fault for fault, hits in counts if not hits]

    def __str__(self) -> str:
        seen = list(dict.fromkeys(f"{call} ({call.outcome})" for call in self.calls))
        if not seen:
            return "no I/O on a covered channel"
        more = f", and {len(seen) - 3} more" if len(seen) > 3 else ""
        return ", ".join(seen[:3]) + more

    def __repr__(self) -> str:
        return f"<Ledger: {self}>"
