"""What the probe asks of a running target, wherever that runs. These cross pipes as JSON."""

from typing import Any, Protocol

from pydantic import BaseModel

from emptyhanded.faults.probe.rows import Plan
from emptyhanded.faults.recording.messages import CallRecord, Instructions, Spared
from emptyhanded.faults.tracing.blame import Location
from emptyhanded.faults.verdicts.replies import Answer
from emptyhanded.intercept.fault import Fault, Kind

STARTUP_SECONDS = 120

# Forced failures do not belong in anyone's traces, and an exporter's I/O is not the tool's.
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
}


class ToolInfo(BaseModel):
    """A tool, as far as the probe needs to know it.

    Attributes:
        doubt: Why it should run only if it is named.
        hidden: Why it cannot be called at all.
        unusable: The types of the parameters for which no value can be made, by name.
        is_named: Whether the target is this very tool.
    """

    name: str
    parameters: dict[str, Any]
    description: str = ""
    side_effects: bool = False
    read_only: bool = False
    doubt: str | None = None
    hidden: str | None = None
    unusable: dict[str, str] = {}
    definition: Location | None = None
    is_named: bool = False
    is_tool: bool = True


class Trial(BaseModel):
    """One call of a tool. With no fault, it shows how the tool answers when all is well."""

    tool: str
    arguments: dict[str, Any]
    fault: Kind | None
    spared: Spared | None = None
    words: list[str] = []


class Observation(BaseModel):
    """What came of a trial.

    Attributes:
        fits: The faults that fit the I/O which the tool attempted, even if it never returned.
        lost: Why there is no answer.
    """

    answer: Answer | None = None
    record: CallRecord = CallRecord()
    fits: set[Kind] = set()
    lost: str | None = None


class Session(Protocol):
    """A target that can be started, called and stopped.

    Attributes:
        first_fault: A fault that fits all I/O and takes no time, to show which others fit.
    """

    alive: bool
    first_fault: Kind
    isolation: str | None

    def start(self) -> list[ToolInfo]:
        """Start afresh, whether for the first time or after `stop`."""

    def run(self, trial: Trial) -> Observation: ...

    def stop(self) -> None: ...

    def close(self) -> None:
        """Stop for good."""


def instructions_for(plan: Plan, trial: Trial, overlay: str | None) -> Instructions:
    faults = []
    if trial.fault and trial.fault != "exception":
        faults = [Fault(trial.fault, host=plan.host, nth=plan.nth, once=plan.once)]
    return Instructions(
        faults,
        block=not plan.let_through,
        allow=plan.allow,
        spared=trial.spared,
        words=trial.words,
        owns_process=True,
        quiet=not plan.verbose,
        overlay=overlay,
    )
