"""What a rule is given, and what it gives back."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import libcst as cst

from emptyhanded.lint.analysis.collections import returns_collection
from emptyhanded.lint.analysis.function import Analysis
from emptyhanded.lint.analysis.outcomes import Failure, Outcome
from emptyhanded.lint.analysis.replies import FailureMode
from emptyhanded.lint.index.tools import Tool
from emptyhanded.lint.names import CACHING, has_word, vocabulary
from emptyhanded.lint.source.cst import dotted_name, keyword, text_of

_FAILURE_MODES = {
    FailureMode.HTTP_STATUS: "A bad HTTP status",
    FailureMode.EXIT_STATUS: "A bad exit code",
    FailureMode.ERROR_BODY: "An error in the reply",
    FailureMode.ERROR_TEXT: "An error in the reply",
    FailureMode.GRAPHQL_ERRORS: "A GraphQL error",
    FailureMode.NOT_READY: "A dependency that is not ready",
    FailureMode.WRONG_TYPE: "A malformed reply",
    FailureMode.GATHERED_EXCEPTION: "A failed task",
    FailureMode.ERROR_FROM_HELPER: "A helper's failure",
    FailureMode.NONE_FROM_HELPER: "A helper's failure",
}
_RETRY_OR_CACHE = CACHING | vocabulary("retry retries backoff circuit breaker")
_LONGEST_QUOTE = 40


class Violation(NamedTuple):
    node: cst.CSTNode
    message: str
    failure: Failure | None = None
    is_latent: bool = False  # It counts only if a caller makes an empty answer of it.


@dataclass(frozen=True)
class RuleContext:
    """One function, analysed."""

    analysis: Analysis
    tool: Tool | None
    wrapper: cst.Decorator | None  # Our own `@tool`.

    @property
    def name(self) -> str:
        return self.analysis.function.name

    @property
    def has_no_result(self) -> bool:
        """Whether a `return` in it only ends it."""
        return self.analysis.function.is_generator or self.analysis.function.is_loader

    @cached_property
    def returns_collection(self) -> bool:
        return returns_collection(self.analysis)

    @property
    def declares_empty(self) -> bool:
        call = self.wrapper.decorator if self.wrapper else None
        if not isinstance(call, cst.Call):
            return False
        is_never_empty = any(
            dotted_name(keyword(call, flag)) not in ("?", "False")
            for flag in ("never_empty", "side_effects")
        )
        return is_never_empty or bool(keyword(call, "empty_when")) or any(a.star for a in call.args)

    @property
    def wanted_delivery(self) -> str | None:
        if self.tool is None or self.tool.is_only_ours:
            return None
        return self.tool.framework.deliver if self.tool.framework else "text"

    @property
    def has_wrong_delivery(self) -> bool:
        given = text_of(keyword(self.wrapper.decorator, "deliver")) if self.wrapper else None
        is_known = self.tool is not None and self.tool.framework is not None
        return is_known and given not in (None, "text", self.wanted_delivery)

    @property
    def is_wrapper_above_framework(self) -> bool:
        if self.wrapper is None or self.tool is None or self.tool.decorator is None:
            return False
        return self.analysis.fragment.node.decorators.index(self.wrapper) < self.tool.decorator

    @cached_property
    def needs_exceptions(self) -> int | None:
        """Return the position of the first retry or cache decorator inside the framework's."""
        inside = 0 if self.tool is None or self.tool.decorator is None else self.tool.decorator + 1
        decorators = list(enumerate(self.analysis.function.decorators))[inside:]
        return next(
            (at for at, call in decorators if has_word(call.reference, _RETRY_OR_CACHE)), None
        )

    @property
    def is_wrapper_beneath_retry(self) -> bool:
        if self.wrapper is None or self.needs_exceptions is None:
            return False
        return self.analysis.fragment.node.decorators.index(self.wrapper) > self.needs_exceptions

    def failures(self, outcome: Outcome) -> Iterator[Failure]:
        return (f for f in self.analysis.failures if f.outcome is outcome and not f.is_err_result)

    def cause(self, failure: Failure) -> str:
        cause = _FAILURE_MODES[failure.fault.mode] if failure.fault else "A failure"
        return f"{cause} in `{self.name}`"

    def returned(self, failure: Failure) -> str:
        """Name what the caller gets: the code itself, if it is short and speaks for itself."""
        if self.analysis.function.is_generator:
            return "an early end to its items"
        way_out = failure.worst_exits[0]
        value = way_out.node.value if way_out.node else None
        literal = way_out.value.literal
        if failure.outcome is Outcome.FALSY and literal in (None, "", 0):
            return '`""`' if literal == "" else f"`{literal}`"
        if isinstance(value, cst.List | cst.Dict | cst.Tuple | cst.Call | cst.BaseString):
            code = self.analysis.fragment.code(value)
            is_literal = way_out.state.reacting and not way_out.value.lost
            if is_literal and len(code) <= _LONGEST_QUOTE and code.isprintable():
                return f"`{code}`"
        return "a claim of absence" if failure.outcome is Outcome.ABSENCE else "an empty result"
