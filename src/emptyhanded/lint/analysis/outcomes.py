"""What the caller gets at each exit that a failure reaches."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

import libcst as cst

from emptyhanded.knowledge.fields import ERROR_FIELDS, flat_name
from emptyhanded.lint.analysis.failure_pass import HANDED_OVER, REPORTED, Exit
from emptyhanded.lint.analysis.normal_pass import Guard
from emptyhanded.lint.analysis.replies import FailureMode, ReplyFailure
from emptyhanded.lint.analysis.values import BLANK, Kind, Value
from emptyhanded.lint.index.effects import Effect
from emptyhanded.lint.index.model import Function, Gives, Scope
from emptyhanded.lint.names import (
    is_plural,
    names_default,
    names_lookup,
    names_machinery,
    names_result_class,
    names_write,
)
from emptyhanded.lint.source.cst import Handler, dotted_name, elements, text_of, walk


class Outcome(Enum):
    """What the caller gets, the worst first."""

    ABSENCE = auto()
    EMPTY = auto()
    PARTIAL = auto()
    FALSY = auto()
    DEFAULT = auto()  # Whatever the caller asked to get on failure.
    REPORTED = auto()


_GIVES: dict[Outcome, Gives] = {
    Outcome.ABSENCE: "absence",
    Outcome.EMPTY: "empty",
    Outcome.PARTIAL: "partial",
    Outcome.FALSY: "falsy",
    Outcome.DEFAULT: "default",
    Outcome.REPORTED: "error",
}
_OFTEN_MEANT = (Outcome.PARTIAL, Outcome.FALSY, Outcome.REPORTED)


def gives_of(way_out: Exit, outcome: Outcome) -> Gives:
    if outcome is Outcome.FALSY and way_out.value.literal is None:
        return "none"
    if outcome is Outcome.EMPTY and way_out.value.truth:
        return "envelope"
    return _GIVES[outcome]


@dataclass
class Failure:
    """A place where a failure is let go: an `except`, `with`, `finally`, `if` or default."""

    node: cst.CSTNode
    guard: Guard | None = None  # For an exception.
    fault: ReplyFailure | None = None  # For a failed reply.
    exits: list[tuple[Exit, Outcome]] = field(default_factory=list)
    is_unparsed: bool = False  # An argument would not parse. It may have been a reply.
    can_be_empty: bool = False  # It drops one item, but an outage makes it drop them all.

    @property
    def outcome(self) -> Outcome:
        return min((outcome for _, outcome in self.exits), key=lambda outcome: outcome.value)

    @property
    def worst_exits(self) -> list[Exit]:
        return [way_out for way_out, outcome in self.exits if outcome is self.outcome]

    @property
    def lying_exits(self) -> list[Exit]:
        return [
            way_out for way_out, o in self.exits if o is not Outcome.REPORTED
        ] or self.worst_exits

    @property
    def needs_caller(self) -> bool:
        """Whether only a caller's arguments can show that an outage becomes an empty answer."""
        return self.is_unparsed or self.outcome is Outcome.DEFAULT

    @property
    def is_err_result(self) -> bool:
        return self.fault is not None and self.fault.mode is FailureMode.ERR_RESULT

    @property
    def is_answered_in_handler(self) -> bool:
        """Whether the handler holds the `return` itself."""
        if not isinstance(self.node, Handler):
            return False
        inside = set(walk(self.node.body))
        return any(way_out.node in inside for way_out in self.worst_exits)

    @property
    def is_unchecked(self) -> bool:
        """Whether a failed reply gets by because nothing tests its status."""
        return self.fault is not None and not self.fault.is_tested

    @property
    def gives(self) -> Gives:
        if self.is_unparsed:
            return "unparsed"
        if self.can_be_empty:
            return "empty"
        if self.outcome is Outcome.FALSY and self.returns_none:
            return "none"
        return gives_of(self.worst_exits[0], self.outcome)

    @property
    def returns_error_record(self) -> bool:
        """True of `return {"error": ...}`, `return Reply(error=...)` and `return None, error`."""
        nodes = (e.node.value for e, o in self.exits if e.node and o is Outcome.REPORTED)
        return any(map(_has_error_field, nodes))

    @property
    def returns_none(self) -> bool:
        return any(o is Outcome.FALSY and e.value.literal is None for e, o in self.exits)


class ExitClassifier:
    """Reads an exit beside what the function returns when all goes well."""

    def __init__(self, function: Function, results: list[tuple[cst.Return, Value]]) -> None:
        self.function = function
        self.results = results
        if function.is_generator:
            # One that yields only now and then is a hook, a fixture or a context manager.
            is_source = function.streams or names_lookup(function.name)
            is_set_up = function.is_context_manager or function.has_decorator("fixture")
            self.gives_data = is_source and not is_set_up
        else:
            self.gives_data = not function.is_loader and any(
                value.kind not in BLANK for _, value in results
            )

    def outcomes(self, exits: list[Exit], evidence: Effect) -> list[tuple[Exit, Outcome]]:
        """Some outcomes need surer evidence that the failure is an outage."""
        doubtful = _OFTEN_MEANT if evidence < Effect.LIKELY else ()
        judged = [(each, self.outcome(each)) for each in exits]
        return [(each, outcome) for each, outcome in judged if outcome and outcome not in doubtful]

    def outcome(self, way_out: Exit) -> Outcome | None:
        value, state = way_out.value, way_out.state
        if value.kind is Kind.ERROR or REPORTED in state.variables or self._flags_failure(value):
            return Outcome.REPORTED if state.reacting else None
        if not (value.lost or state.reacting or state.skipped_result):
            return None
        if value.maker and names_write(self.function.name):
            return None  # What a command sends back is a receipt, not a finding about data.
        if value.kind is Kind.ABSENCE:
            return Outcome.ABSENCE
        if value.kind is Kind.EMPTY or self._is_default_result(way_out):
            return Outcome.EMPTY
        if value.kind is Kind.FALSY:
            # A None after a helper that raises is mostly there to satisfy a type checker.
            return None if HANDED_OVER in state.variables else Outcome.FALSY
        if state.reacting and self._is_callers_default(way_out):
            return Outcome.DEFAULT
        return Outcome.PARTIAL if value.lost or self._is_unenriched(way_out) else None

    def _is_unenriched(self, way_out: Exit) -> bool:
        """True of a handler that returns a list as it came, which success would have added to."""
        returned = way_out.node.value if way_out.node else None
        names = map(dotted_name, elements(returned)) if returned else ()
        is_given = way_out.value.kind is Kind.GIVEN and way_out.state.reacting
        has_list = any(is_plural(name) for name in names)
        return is_given and has_list and any(value.is_data for _, value in self.results)

    def _is_callers_default(self, way_out: Exit) -> bool:
        name = dotted_name(way_out.node.value if way_out.node else None)
        scope: Scope | None = self.function
        while isinstance(scope, Function) and name not in scope.parameters:
            scope = scope.parent
        return isinstance(scope, Function) and names_default(name)

    def _flags_failure(self, value: Value) -> bool:
        """True of `[], False` where success returns `rows, True`."""
        if not isinstance(value.literal, tuple):
            return False
        return any(
            ours is False and theirs is True
            for _, success in self.results
            if isinstance(success.literal, tuple)
            for ours, theirs in zip(value.literal, success.literal, strict=False)
        )

    def _is_default_result(self, way_out: Exit) -> bool:
        """True of `Page(query=query)`: the function's result type, without what was fetched."""
        maker = way_out.value.maker
        is_result_type = maker in self._result_types and not names_machinery(maker)
        if not maker or not (is_result_type or names_result_class(maker)):
            return False
        if way_out.value.kind in (Kind.GIVEN, Kind.FALSY):
            return True
        # It may hold an earlier call's data, if success passes the same and the rows as well.
        passed = _passed_to(maker, way_out.node)
        is_subset = any(passed < _passed_to(maker, node) for node, _ in self.results)
        return way_out.state.reacting and bool(passed) and "?" not in passed and is_subset

    @cached_property
    def _result_types(self) -> set[str]:
        makers = {value.maker for _, value in self.results if value.is_data}
        # If success may return the same thing with nothing fetched, that is a real answer.
        plain = {value.maker for _, value in self.results if value.kind is Kind.GIVEN}
        return (makers | set(re.findall(r"\w+", self.function.annotation))) - plain


def _has_error_field(node: cst.BaseExpression | None) -> bool:
    if isinstance(node, cst.Dict):
        names = [text_of(each.key) for each in node.elements if type(each) is cst.DictElement]
    else:
        names = [each.keyword.value for each in getattr(node, "args", ()) if each.keyword]
    return isinstance(node, cst.Tuple) or any(flat_name(n or "") in ERROR_FIELDS for n in names)


def _passed_to(maker: str, node: cst.Return | None) -> set[str]:
    """Return the arguments of `return Maker(...)` or `return Maker.from_reply(...)`."""
    call = node.value if node else None
    if isinstance(call, cst.Call) and maker in dotted_name(call.func).split("."):
        return {dotted_name(argument.value) for argument in call.args}
    return set()
