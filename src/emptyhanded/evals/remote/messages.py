"""What crosses the control channel."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from emptyhanded.evals.cases.fault import Fault
from emptyhanded.evals.results.trial import Depth, ToolCall
from emptyhanded.evals.running.recorder import Recorder

TICKET = "emptyhanded/ticket"  # The key in an MCP request's `_meta`.


@dataclass
class Visit:
    """What another process saw during one outermost tool call.

    Attributes:
        fitting: The kinds of fault that its I/O could have taken.
    """

    calls: list[ToolCall] = field(default_factory=list)
    fired: list[Depth | None] = field(default_factory=list)
    fitting: set[str] = field(default_factory=set)
    invalid: str | None = None


class Eval(Protocol):
    """What an MCP client needs of the eval, whichever process that client is in."""

    def environment(self, base: Mapping[str, str]) -> dict[str, str]:
        """Add the preload to a server's environment."""

    def issue_ticket(self, recorder: Recorder) -> str | None:
        """A name for one request, by which its server joins the trial. None if no server can."""

    def collect(self, ticket: str) -> Visit | None:
        """What the server saw, or None if it never came."""


def fault_to_json(fault: Fault) -> dict[str, Any]:
    """An exception crosses as the name of its class."""
    if fault.error is None:
        return vars(fault)
    kind = fault.error if isinstance(fault.error, type) else type(fault.error)
    return vars(fault) | {"error": f"{kind.__module__}:{kind.__qualname__}"}


def fault_from_json(data: dict[str, Any]) -> Fault:
    return Fault(**data | {"error": data["error"] and pkgutil.resolve_name(data["error"])})
