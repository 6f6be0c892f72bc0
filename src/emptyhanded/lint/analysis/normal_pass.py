"""The walk in which all goes well. It notes where things can fail, and what is returned."""

from dataclasses import dataclass, field

import libcst as cst

from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.expressions import Evaluator
from emptyhanded.lint.analysis.readiness import missing_dependency
from emptyhanded.lint.analysis.statements import Frame, State, Walker, merged
from emptyhanded.lint.analysis.values import (
    EMPTY,
    ERROR,
    YIELDED,
    Kind,
    Reply,
    Value,
)
from emptyhanded.lint.index.effects import Effect
from emptyhanded.lint.source.cst import Statement, Try, dotted_name, statements


@dataclass
class Point:
    """A statement, with the way to it and the state before it."""

    trail: list[Frame]
    state: State


@dataclass
class Guard(Point):
    """A `try` or `with`, and what its body does."""

    node: Try | cst.With
    effect: Effect = Effect.NONE  # The strongest among its calls.
    replies: list[Reply] = field(default_factory=list)
    decodes_reply: bool = False
    decodes_argument: bool = False

    def is_remote(self, context: Context) -> bool:
        return any(map(context.is_remote, self.replies))


class NormalPass(Walker):
    def __init__(self, context: Context, function: cst.FunctionDef) -> None:
        super().__init__(context)
        self.guards: list[Guard] = []
        self.origins: dict[Reply, Point] = {}
        self.results: list[tuple[cst.Return, Value]] = []
        self.returning: dict[cst.Return, State] = {}
        self.readiness_tests: dict[cst.If, Point] = {}
        self._open: list[Guard] = []

        body = statements(function.body)
        given = function.params
        parameters = [*given.posonly_params, *given.params, *given.kwonly_params]
        variables = {
            p.name.value: Value(Kind.GIVEN, reply=context.parameter(p)) for p in parameters
        }
        if context.function.is_loader:
            variables |= dict.fromkeys(context.empty_attributes, EMPTY)
        self._before = self.start = start = State({**variables, YIELDED: EMPTY})
        for parameter in parameters:
            self.origins[context.parameter(parameter)] = Point([Frame(function, body, 0)], start)
        self.run(function, body, start)

    def statement(self, node: Statement, state: State) -> State | None:
        self._before = state._replace(reacting=False) if state.reacting else state
        return super().statement(node, state)

    def evaluated(self, evaluator: Evaluator, state: State) -> State:
        for reply in evaluator.made:
            self.origins.setdefault(reply, Point(list(self.trail), self._before))
        for guard in self._open:
            unknown = Effect.UNKNOWN if evaluator.called_unknown else Effect.NONE
            guard.effect = max(guard.effect, unknown, *(reply.effect for reply in evaluator.made))
            guard.replies += evaluator.made
            guard.decodes_reply |= evaluator.decoded_reply
            guard.decodes_argument |= evaluator.decoded_argument
        return state

    def returned(self, node: cst.Return | None, value: Value, state: State) -> None:
        if node is not None and not state.reacting:
            self.results.append((node, value))
            self.returning[node] = state

    def if_(self, node: cst.If, state: State) -> State | None:
        subject = missing_dependency(node.test)
        # An optional argument that the caller left out is no outage.
        if subject and subject not in self.context.function.parameters:
            self.readiness_tests[node] = Point(list(self.trail), state._replace(reacting=False))
        return super().if_(node, state)

    def try_(self, node: Try, state: State) -> State | None:
        self._begin(node, state)
        ended = self.run(node, statements(node.body), state)
        self._open.pop()
        ended = self.run(node.orelse or node, statements(node.orelse), ended)
        handled = []
        for handler in node.handlers:
            caught = {dotted_name(handler.name.name): ERROR} if handler.name else {}
            inside = state.setting(caught)._replace(reacting=True)
            handled.append(self.run(handler, statements(handler.body), inside))
        recovered = merged(handled)
        after = ended or (recovered and recovered._replace(reacting=state.reacting))
        finished = self.finish_try(node, after or state)
        return finished if after else None

    def with_(self, node: cst.With, state: State) -> State | None:
        self._begin(node, state)
        ended = super().with_(node, state)
        self._open.pop()
        return ended or (state if self.context.drops_exceptions(node) else None)

    def _begin(self, node: Try | cst.With, state: State) -> None:
        guard = Guard(list(self.trail), state._replace(reacting=False), node)
        self.guards.append(guard)
        self._open.append(guard)
