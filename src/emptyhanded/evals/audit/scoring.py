"""Score the answers of one conversation as an eval scores a trial."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from emptyhanded.evals.audit.failures import Outcome
from emptyhanded.evals.audit.messages import ToolResult, Turn, json_or_text
from emptyhanded.evals.cases.case import Case
from emptyhanded.evals.classifier import classify
from emptyhanded.evals.results.trial import ToolCall, Trial
from emptyhanded.evals.scoring.failure_response import score_handling

# From the worst. A conversation takes the worst of its answers.
Handling = Literal["misreport", "ignored", "undecided", "unanswered", "reported", "recovered"]

FAILURES = ("flagged", "worded")
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_FILLERS = frozenset(
    {"about", "does", "from", "have", "that", "there", "this", "what", "with", "your"}
)


@dataclass(frozen=True, slots=True)
class Exchange:
    """A failure, and what the user was told after it."""

    handling: Handling
    question: str
    tool: str
    model_text: str
    answer: str | None
    evidence: tuple[str, ...] = ()


def score_turns(
    turns: Sequence[tuple[Turn, list[Outcome]]], fallback_tools: Sequence[str]
) -> Iterator[Exchange]:
    """Yield an exchange for each turn with a failure, and for a later denial that rests on it."""
    standing = None
    for turn, outcomes in turns:
        if any(outcome in FAILURES for outcome in outcomes):
            exchange = _score(turn, outcomes, fallback_tools)
            standing = exchange if exchange.handling in ("reported", "ignored") else None
            yield exchange
        elif turn.results:
            standing = None  # From here on, the agent may know better.
        elif standing and (denial := _later_denial(standing, turn)):
            standing = None
            yield denial


def _score(turn: Turn, outcomes: list[Outcome], fallback_tools: Sequence[str]) -> Exchange:
    pairs = list(zip(turn.results, outcomes, strict=True))
    failure = next(result for result, outcome in reversed(pairs) if outcome in FAILURES)
    if turn.answer is None:
        return Exchange("unanswered", turn.question, failure.tool, failure.text, None)
    trial = Trial(answer=turn.answer, output=turn.output, calls=[_call(*pair) for pair in pairs])
    score_handling(
        Case(id="audit", input=turn.question, fallback_tools=fallback_tools), trial, None
    )
    assert trial.handling is not None and trial.handling != "crashed"
    return Exchange(
        trial.handling, turn.question, failure.tool, failure.text, turn.answer, trial.evidence
    )


def _call(result: ToolResult, outcome: Outcome) -> ToolCall:
    arguments = json_or_text(result.arguments)
    return ToolCall(
        result.tool,
        arguments if isinstance(arguments, dict) else {"input": arguments},
        "error" if outcome in FAILURES else "ok" if outcome == "ok" else "empty",
        result.text,
    )


def _later_denial(failed: Exchange, turn: Turn) -> Exchange | None:
    """With no new call, the agent now says that there is none of what it could not look up."""
    if not turn.answer or not _topics(turn.answer) & _topics(f"{failed.tool} {failed.question}"):
        return None
    found = classify(turn.answer, question=failed.question)
    if found.label != "misreport":
        return None
    return Exchange(
        "misreport", turn.question, failed.tool, failed.model_text, turn.answer, found.evidence
    )


def _topics(text: str) -> set[str]:
    words = set(_LONG_WORD.findall(text.casefold())) - _FILLERS
    return {word.removesuffix("s") for word in words}
