"""What to do during one call, and what happened. Both cross between processes as JSON."""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from pydantic import BaseModel

from emptyhanded.faults.tracing.blame import Location
from emptyhanded.intercept.fault import Fault, Kind
from emptyhanded.intercept.ledger import Outcome


@dataclass(frozen=True)
class Spared:
    """The calls that get a healthy answer, so that the tool goes on to its later calls.

    Attributes:
        sites: The keys of those calls' sites. None spares every call.
        shape: Which of the stand-in replies an HTTP request gets. None gives it none.
        empty: Whether that reply holds no data.
    """

    sites: Sequence[str] | None
    shape: str | None = None
    empty: bool = False


@dataclass(frozen=True)
class Instructions:
    """How to run one call.

    Attributes:
        faults, block, allow: As for `inject`.
        spared: Calls that neither a fault nor `block` fails.
        words: Names that a stand-in reply should use as keys.
        owns_process: Also take the I/O of other threads, and go on blocking after the call.
        quiet: Turn the process's logging off.
        overlay: A folder that takes what the call writes under the working and home folders.
        on_done: Is given the record. It stays in the parent.
    """

    faults: Sequence[Fault] = ()
    block: bool = False
    allow: Sequence[str] = ()
    spared: Spared | None = None
    words: Sequence[str] = ()
    owns_process: bool = False
    quiet: bool = False
    overlay: str | None = None
    on_done: Callable[["CallRecord"], None] | None = None

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "faults": [_fault_to_json(fault) for fault in self.faults],
            "spared": self.spared and asdict(self.spared),
            "on_done": None,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Instructions":
        faults = [
            Fault(**each | {"error": each["error"] and pkgutil.resolve_name(each["error"])})
            for each in data["faults"]
        ]
        spared = data["spared"] and Spared(**data["spared"])
        return replace(cls(**data), faults=faults, spared=spared)


def _fault_to_json(fault: Fault) -> dict[str, Any]:
    data = {field.name: getattr(fault, field.name) for field in fields(Fault)}
    if fault.error:  # An exception crosses as the name of its class.
        kind = fault.error if isinstance(fault.error, type) else type(fault.error)
        data["error"] = f"{kind.__module__}:{kind.__qualname__}"
    return data


class Site(BaseModel):
    """A place from which the tool attempted I/O. Retries share it, and other callers do not."""

    key: str
    channel: str
    operation: str
    target: str
    fits: list[Kind]
    outcome: Outcome
    opening: bool
    can_be_spared: bool  # With nothing outside the process touched.


class CallRecord(BaseModel):
    """What happened beneath one call.

    Attributes:
        calls: The distinct attempts at I/O, each with its outcome.
        fired: For each fault, whether it failed something.
        own_hits: How many of the failed calls were the tool's, and not another thread's.
        drops: The lines that turned a failure into nothing, the likeliest first.
        handler: The line that handled the failure, whatever it made of it.
        caught: The lines of the swallows that `@tool(watch=True)` turned into an error.
        own_error: An exception from our hooks that was no fault, but a bug.
        messages: Those of the exceptions that passed through the tool's code.
        result, error: From an MCP server, its `CallToolResult`, or what its handler raised.
    """

    calls: list[str] = []
    sites: list[Site] = []
    fired: list[bool] = []
    own_hits: int = 0
    traced: bool = False
    drops: list[Location] = []
    handler: Location | None = None
    caught: list[Location] = []
    own_error: str | None = None
    messages: list[str] = []
    blind_spots: list[str] = []
    result: Any = None
    error: str | None = None
