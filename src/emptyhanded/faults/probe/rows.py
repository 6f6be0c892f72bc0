"""What a probe is asked to do, and what it finds."""

from typing import Any, Literal

from pydantic import BaseModel

from emptyhanded.faults.tracing.blame import Location
from emptyhanded.intercept.fault import Kind

Verdict = Literal["swallowed", "surfaced", "masked", "not_reached", "unverified", "skipped"]

SIDE_EFFECTS = "marked as having side effects; name it with --tool to run it"


class Launch(BaseModel):
    """How to start a server.

    Attributes:
        environment: What it gets besides our own variables.
        config, name: The file and the entry that it came from, if any.
    """

    command: list[str]
    environment: dict[str, str] = {}
    folder: str | None = None
    config: str | None = None
    name: str | None = None


class Plan(BaseModel):
    target: str
    launch: Launch | None = None
    tools: list[str] = []
    faults: list[Kind] = []  # None named means each that fits.
    excluded_faults: list[Kind] = []
    arguments: dict[str, str] = {}  # By `name` or `tool.name`, as typed.
    context: str | None = None
    raising: dict[str, str] = {}  # The dotted paths of functions, and of what they raise.
    host: str | None = None
    nth: int = 1
    once: bool = False
    no_sweep: bool = False
    restart: bool = False
    let_through: bool = False
    allow: list[str] = []
    timeout: float = 10
    verbose: bool = False


class Row(BaseModel):
    """One tool under one fault.

    Attributes:
        handled_at: The lines that dealt with a failure which the tool then reported.
        nth: Which of the tool's calls was the first to fail.
        caught: The tool swallowed the failure at `location`, and watching made it an error.
        is_tool: False for a module's helper function, which counts towards no total.
    """

    tool: str
    fault: Kind | None
    verdict: Verdict
    location: Location | None = None
    other_drops: list[Location] = []
    handled_at: list[Location] = []
    model_text: str | None = None
    reason: str | None = None
    arguments: dict[str, Any] = {}
    calls: list[str] = []
    nth: int = 1
    caught: bool = False
    is_tool: bool = True

    @property
    def drops(self) -> list[Location]:
        return [self.location, *self.other_drops] if self.location and self.location.traced else []

    @property
    def fired(self) -> bool:
        return self.verdict in ("swallowed", "surfaced", "masked")


class Run(BaseModel):
    """The probe of one target.

    Attributes:
        isolation: For a launched server, what was held back and what could really go out.
        problem: Why it could not be probed at all.
        is_remote: It is given by URL, so its problem is not the user's to fix.
    """

    plan: Plan
    rows: list[Row] = []
    isolation: str | None = None
    problem: str | None = None
    is_remote: bool = False

    def tools(self, *verdicts: Verdict) -> list[str]:
        """The tools that have a row with one of these verdicts, or with any."""
        rows = (row for row in self.rows if row.verdict in (verdicts or [row.verdict]))
        return list(dict.fromkeys(row.tool for row in rows if row.is_tool))

    @property
    def measured(self) -> list[str]:
        return self.tools("swallowed", "surfaced", "masked")

    @property
    def tried(self) -> list[str]:
        """All but the tools that were left alone because they change something."""
        left_alone = {row.tool for row in self.rows if row.reason == SIDE_EFFECTS}
        return [tool for tool in self.tools() if tool not in left_alone]
