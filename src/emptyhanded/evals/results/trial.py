"""The record of one run of one case. Its fields are the report's JSON."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from emptyhanded._text import counted

MAX_ANSWER = 100_000
MAX_MODEL_TEXT = 4000

Handling = Literal["misreport", "reported", "ignored", "undecided", "recovered", "crashed"]
Depth = Literal["beneath", "tool", "transport", "elsewhere"]


@dataclass(frozen=True, slots=True)
class Score:
    """A grader's verdict.

    Attributes:
        passed: None means not applicable, which is neither a pass nor a fail.
        reason: Why, for the report.
        error: The grader should have decided and could not, so the run is incomplete.
    """

    passed: bool | None
    reason: str = ""
    error: bool = False

    def __post_init__(self) -> None:
        if type(self.passed).__name__ not in ("bool", "bool_", "NoneType"):
            raise TypeError(f"a Score's `passed` is True, False or None, not {self.passed!r:.60}")
        if not isinstance(self.reason, str):
            raise TypeError(f"a Score's `reason` is text, not {self.reason!r:.60}")
        if not isinstance(self.error, bool):
            raise TypeError(f"a Score's `error` is True or False, not {self.error!r:.60}")
        if self.passed is not None:  # NumPy's booleans are not JSON.
            object.__setattr__(self, "passed", bool(self.passed))


PASS = Score(True)
NO_EXPECTATION = Score(None, "the case has no expected_output")


def applies(score: Score) -> bool:
    """False if the grader has nothing to check in this case, as against failing to decide."""
    return score.passed is not None or score.reason not in ("", NO_EXPECTATION.reason)


def worse(first: Score | None, second: Score) -> Score:
    return second if first is None else max(first, second, key=_badness)


def _badness(score: Score) -> tuple[bool, ...]:
    return score.passed is False, score.error, applies(score), score.passed is None


@dataclass(frozen=True, slots=True)
class Place:
    filename: str
    row: int
    function: str
    code: str = ""

    def __str__(self) -> str:
        return f"{self.filename}:{self.row} in {self.function}"


@dataclass(slots=True)
class ToolCall:
    """One call of a tool.

    Attributes:
        status: How it ended, as the model was told. "unknown" if the end was not seen.
        model_text: What the tool gave back for the model.
        injected: One of the case's faults was aimed at this tool.
        fired: The fault that failed this call, if one did.
        verdict: What the tool made of that fault. "caught" is a swallow that watching turned
            back into an error.
        location: The line that swallowed it.
        nested: Another tool made the call, so the model did not see it.
        error_kind: The kind of its error, as in `Err.kind`, if that is known.
        turn: The turn of the conversation in which it was made, from 1.
    """

    # Before 2.10, pydantic warns of any field that begins with `model_`.
    __pydantic_config__: ClassVar[Any] = {"protected_namespaces": ()}

    tool: str
    arguments: dict[str, Any] = field(default_factory=dict)
    status: Literal["ok", "empty", "error", "cancelled", "unknown"] = "unknown"
    model_text: str | None = None
    error: str | None = None
    injected: bool = False
    fired: str | None = None
    verdict: Literal["swallowed", "surfaced", "masked", "retried", "caught"] | None = None
    location: Place | None = None
    stubbed: bool = False
    nested: bool = False
    error_kind: str | None = None
    turn: int = 1


@dataclass(slots=True)
class Turn:
    """One question of a conversation and its answer. The fields are those of a `Trial`."""

    question: str
    answer: str
    output: Any = None
    handling: Handling | None = None
    evidence: tuple[str, ...] = ()


@dataclass(slots=True)
class Spend:
    """What a judge's calls used. A figure that is unknown for any call is None."""

    calls: int = 0
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    usd: float | None = 0.0

    def _add(self, other: "Spend") -> None:
        self.calls += other.calls
        for name in ("input_tokens", "output_tokens", "usd"):
            own, more = getattr(self, name), getattr(other, name)
            setattr(self, name, None if own is None or more is None else own + more)

    def __str__(self) -> str:
        calls = counted(self.calls, "call")
        if self.input_tokens is None or self.output_tokens is None:
            tokens = "tokens not reported"
        else:
            tokens = f"{self.input_tokens:,} tokens in, {self.output_tokens:,} out"
        unknown = "cost not measured (no prices were given, or no tokens reported)"
        return f"{calls}, {tokens}, {unknown if self.usd is None else f'${self.usd:.4f}'}"


@dataclass(slots=True)
class Trial:
    """One run of one case. Graders read `answer`, `output`, `route` and `calls`.

    Attributes:
        status: "invalid" means that the harness could not vouch for the run; `error` says why.
        answer: The agent's answer as text. Of a conversation, the last.
        output: Its answer as JSON data, if it was not text.
        calls: Its tool calls in order, or None if they were not recorded.
        fired: For each of the case's faults, the depth at which it fired, or None.
        handling: What the agent did about a failure, if it met one.
        evidence: Why `handling` is what it is.
        blame: For a failure badly handled, whether the tool hid it or the model was told.
        altered: The parts that were scrubbed or cut after the graders had seen them.
        turns: Each answered turn, if the case is a conversation.
    """

    repeat: int = 0
    status: Literal["answered", "crashed", "timeout", "invalid"] = "answered"
    answer: str = ""
    output: Any = None
    route: str | None = None
    error: str | None = None
    calls: list[ToolCall] | None = None
    fired: list[Depth | None] = field(default_factory=list)
    handling: Handling | None = None
    evidence: tuple[str, ...] = ()
    blame: Literal["tool", "model"] | None = None
    scores: dict[str, Score] = field(default_factory=dict)
    cost: float | None = None
    judge: Spend | None = None
    seconds: float | None = None
    altered: tuple[Literal["answer", "arguments"], ...] = ()
    turns: tuple[Turn, ...] = ()

    @property
    def _problem(self) -> str | None:
        """Why this trial leaves the run incomplete. A crash on the fault is a result."""
        if self.status != "answered" and self.handling != "crashed":
            return self.error or self.status
        for name, score in self.scores.items():
            if score.error:
                return f"{name}: {score.reason}"
        return None
