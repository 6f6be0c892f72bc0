"""What a rule is given, and what it gives back."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import libcst as cst

from emptyhanded.lint.flow.analysis import Analysis, Failure, Outcome
from emptyhanded.lint.flow.faults import Trouble
from emptyhanded.lint.index.tools import Tool

_TROUBLES = {
    Trouble.HTTP_STATUS: "A bad HTTP status",
    Trouble.EXIT_STATUS: "A bad exit code",
    Trouble.ERROR_BODY: "An error in the reply",
    Trouble.WRONG_TYPE: "A malformed reply",
    Trouble.GATHERED_EXCEPTION: "A failed task",
    Trouble.NONE_FROM_HELPER: "A helper's failure",
}
_LONGEST_QUOTE = 40


class Report(NamedTuple):
    node: cst.CSTNode
    message: str
    failure: Failure | None = None


@dataclass(frozen=True)
class Subject:
    """One function, analysed."""

    analysis: Analysis
    tool: Tool | None
    wrapper: cst.Decorator | None  # Our own `@tool`.
    is_collapsed: bool  # A caller in this file turns its None into empty.

    @property
    def name(self) -> str:
        return self.analysis.function.name

    def failures(self, outcome: Outcome) -> Iterator[Failure]:
        return (each for each in self.analysis.failures if each.outcome is outcome)

    def cause(self, failure: Failure) -> str:
        return (
            f"{_TROUBLES[failure.fault.trouble] if failure.fault else 'A failure'} in `{self.name}`"
        )

    def returned(self, failure: Failure) -> str:
        """Name what the caller gets: the code itself, if it is short and speaks for itself."""
        if self.analysis.function.is_generator:
            return "an early end to its items"
        way_out = failure.worst_exits[0]
        value = way_out.node.value if way_out.node else None
        if failure.outcome is Outcome.FALSY and not isinstance(way_out.value.literal, tuple):
            if way_out.value.truth is False and way_out.value.literal in (None, "", 0):
                return f"`{way_out.value.literal!r}`".replace("'", '"')
        if isinstance(value, cst.List | cst.Dict | cst.Tuple | cst.Call | cst.BaseString):
            code = self.analysis.fragment.code(value)
            is_literal = way_out.state.reacting and not way_out.value.lost
            if is_literal and len(code) <= _LONGEST_QUOTE and code.isprintable():
                return f"`{code}`"
        return "a claim of absence" if failure.outcome is Outcome.ABSENCE else "an empty result"
