"""What a probe is asked to do, and what it finds. These cross to and from the worker as JSON."""

from typing import Any, Literal

from pydantic import BaseModel

from emptyhanded.faults.tracing.blame import Location
from emptyhanded.intercept.fault import Kind

Verdict = Literal["swallowed", "surfaced", "masked", "not_reached", "unverified", "skipped"]

# A timeout fits every channel, so it goes first and shows which other faults fit.
FIRST_FAULT: Kind = "timeout"


class Plan(BaseModel):
    target: str
    tools: list[str] = []
    faults: list[Kind] = []  # None named means each that fits.
    excluded_faults: list[Kind] = []
    arguments: dict[str, str] = {}  # By `name` or `tool.name`, as typed.
    context: str | None = None
    raising: dict[str, str] = {}  # The dotted paths of functions, and of what they raise.
    host: str | None = None
    nth: int = 1
    once: bool = False
    let_through: bool = False
    allow: list[str] = []
    timeout: float = 10
    verbose: bool = False


class Row(BaseModel):
    tool: str
    fault: Kind | None
    verdict: Verdict
    location: Location | None = None
    other_drops: list[Location] = []
    model_text: str | None = None
    reason: str | None = None
    arguments: dict[str, Any] = {}
    calls: list[str] = []

    @property
    def drops(self) -> list[Location]:
        return [self.location, *self.other_drops] if self.location and self.location.traced else []

    @property
    def fired(self) -> bool:
        return self.verdict in ("swallowed", "surfaced", "masked")
