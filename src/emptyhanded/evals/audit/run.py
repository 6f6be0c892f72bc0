"""From files of recorded conversations to the counts, in memory that does not grow with them."""

import contextlib
import sqlite3
import typing
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from emptyhanded._usage import UsageError
from emptyhanded.evals.audit.failures import outcome_of
from emptyhanded.evals.audit.messages import (
    Conversation,
    UnknownFormat,
    is_message,
    read_conversation,
)
from emptyhanded.evals.audit.scoring import FAILURES, Exchange, Handling, score_turns
from emptyhanded.evals.audit.spans import SpanStore, is_export
from emptyhanded.evals.audit.stream import Unreadable, read_stream
from emptyhanded.evals.results.summary import Metric
from emptyhanded.runtime.scrub import excerpt

HANDLINGS: tuple[Handling, ...] = typing.get_args(Handling)
UNMEASURED = ("undecided", "unanswered")
_WORTH_READING = ("misreport", "ignored", "undecided")
_MOST_TOOLS = 1000


@dataclass(frozen=True, slots=True)
class Finding:
    """A conversation to read. Its text is scrubbed and cut."""

    place: str
    id: str | None
    exchange: Exchange


@dataclass
class Audit:
    """What the recorded conversations show.

    Attributes:
        most_kept: How many findings of each kind, and unreadable records, are kept to be shown.
        results: The tool results, by outcome.
        handlings: The conversations in which a tool failed, by their worst answer.
        by_tool: The same, for the tool that failed before that answer.
        unrelated_traces: Traces with no GenAI span, which are no conversations.
    """

    most_kept: int
    fallback_tools: Sequence[str] = ()
    conversations: int = 0
    results: Counter[str] = field(default_factory=Counter)
    handlings: Counter[str] = field(default_factory=Counter)
    by_tool: dict[str, Counter[str]] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    unreadable_count: int = 0
    unreadable: list[tuple[str, str]] = field(default_factory=list)
    unrelated_traces: int = 0

    @property
    def failures(self) -> int:
        return sum(self.results[outcome] for outcome in FAILURES)

    @property
    def to_read(self) -> int:
        return sum(self.handlings[handling] for handling in _WORTH_READING)

    def add(self, conversation: Conversation) -> None:
        turns = [(turn, list(map(outcome_of, turn.results))) for turn in conversation.turns]
        exchanges = list(score_turns(turns, self.fallback_tools))
        self.conversations += 1
        self.results.update(outcome for _, outcomes in turns for outcome in outcomes)
        if not exchanges:
            return
        worst = min(exchanges, key=lambda exchange: HANDLINGS.index(exchange.handling))
        self.handlings[worst.handling] += 1
        tool = excerpt(worst.tool, 100)
        if tool not in self.by_tool and len(self.by_tool) >= _MOST_TOOLS:
            tool = "(other tools)"
        self.by_tool.setdefault(tool, Counter())[worst.handling] += 1
        if worst.handling in _WORTH_READING and self.handlings[worst.handling] <= self.most_kept:
            name = conversation.id and excerpt(conversation.id, 200)
            self.findings.append(Finding(conversation.place, name, _scrubbed(worst)))

    def add_unreadable(self, place: str, reason: str) -> None:
        self.unreadable_count += 1
        if len(self.unreadable) < max(self.most_kept, 1):
            self.unreadable.append((place, excerpt(reason)))


def misreport_rate(handlings: Counter[str]) -> Metric:
    unmeasured = sum(handlings[handling] for handling in UNMEASURED)
    measured = handlings.total() - unmeasured
    return Metric.of(handlings["misreport"], measured, safety=True, not_applicable=unmeasured)


def audit(names: Sequence[str], *, most_kept: int, fallback_tools: Sequence[str] = ()) -> Audit:
    result = Audit(most_kept, fallback_tools)
    try:
        with contextlib.closing(SpanStore()) as spans:
            for place, conversation in _conversations(names, spans):
                if isinstance(conversation, Unreadable):
                    result.add_unreadable(place, conversation.reason)
                else:
                    result.add(conversation)
            result.unrelated_traces = spans.unrelated
    except sqlite3.Error as error:
        raise UsageError(f"cannot keep the spans in a temporary file: {error}.") from None
    result.findings.sort(key=lambda finding: HANDLINGS.index(finding.exchange.handling))
    del result.findings[most_kept:]
    return result


def _conversations(
    names: Sequence[str], spans: SpanStore
) -> Iterator[tuple[str, Conversation | Unreadable]]:
    for name in names:
        for place, record in read_stream(name, is_message):
            try:
                if isinstance(record, Unreadable):
                    yield place, record
                elif is_export(record):
                    spans.add(place, record)
                else:
                    yield place, read_conversation(place, record)
            except UnknownFormat as error:
                yield place, Unreadable(str(error))
            except RecursionError:
                yield place, Unreadable("it is nested too deeply")
    yield from spans.conversations()


def _scrubbed(exchange: Exchange) -> Exchange:
    answer = exchange.answer and excerpt(exchange.answer)
    # A quoted fragment may have lost what marks it as a secret.
    evidence = exchange.evidence if answer == exchange.answer else ()
    return replace(
        exchange,
        question=excerpt(exchange.question),
        tool=excerpt(exchange.tool, 100),
        model_text=excerpt(exchange.model_text),
        answer=answer,
        evidence=tuple(map(excerpt, evidence)),
    )
