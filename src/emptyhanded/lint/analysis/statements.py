"""Stepping through statements. The normal pass and the failure pass both build on this."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast, get_args

import libcst as cst

from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.expressions import Evaluator, item_of, target_names
from emptyhanded.lint.analysis.replies import ReplyFailure
from emptyhanded.lint.analysis.values import (
    BLANK,
    COLLECTIONS,
    NONE,
    UNKNOWN,
    YIELDED,
    Channel,
    Depth,
    Kind,
    Value,
    added,
    either,
    labelled,
)
from emptyhanded.lint.analysis.writes import mutation, root_name, writes_of
from emptyhanded.lint.index.effects import is_logging
from emptyhanded.lint.names import SPREADING, is_status_field, names_error, status_field_of
from emptyhanded.lint.source.cst import Loop, Statement, Try, dotted_name, statements, text_of

Simple = cst.Return | cst.Assign | cst.AnnAssign | cst.AugAssign | cst.Expr
_SIMPLE = frozenset(get_args(Simple))


class Branch(NamedTuple):
    taken: bool
    is_only_for_failure: bool
    is_in_loop: bool


class State(NamedTuple):
    variables: Mapping[str, Value]
    reacting: bool = False  # This code runs only because of the failure.
    skipped_result: bool = False  # The failure jumped over the `return` of real data.
    blamed: cst.CSTNode | None = None  # Where a failed reply was let go.
    branch: Branch | None = None  # The way that it went there, if that is an `if`.

    def setting(self, changes: Mapping[str, Value]) -> State:
        return State({**self.variables, **changes}, *self[1:]) if changes else self


class Frame(NamedTuple):
    """A place in a function: the statement at `position` in one of `owner`'s blocks."""

    owner: cst.CSTNode
    block: Sequence[Statement]
    position: int


@dataclass
class LoopExits:
    loop: Loop
    breaks: list[State] = field(default_factory=list)
    continues: list[State] = field(default_factory=list)


def merged(states: Iterable[State | None]) -> State | None:
    """Return what holds on every path that gets here, or None if none does."""
    alive = [state for state in states if state is not None]
    if len(alive) < 2:
        return alive[0] if alive else None
    # Paths that never noticed the failed reply say nothing about those that did.
    alive = [state for state in alive if state.blamed] or alive
    variables = dict(alive[0].variables)
    for state in alive[1:]:
        if state.variables is not alive[0].variables:
            for name, value in state.variables.items():
                if (known := variables.setdefault(name, value)) is not value:
                    variables[name] = either(known, value)
    return State(
        variables,
        reacting=all(state.reacting for state in alive),
        skipped_result=all(state.skipped_result for state in alive),
        blamed=alive[0].blamed,
        branch=alive[0].branch,
    )


class Walker:
    """Each method takes the state before a statement and returns that after it, if any."""

    def __init__(self, context: Context, fault: ReplyFailure | None = None) -> None:
        self.context = context
        self.fault = fault
        self.trail: list[Frame] = []
        self.loops: list[LoopExits] = []

    def run(
        self, owner: cst.CSTNode, block: Sequence[Statement], state: State | None, start: int = 0
    ) -> State | None:
        for index in range(start, len(block)):
            if state is None:
                break
            self.trail.append(Frame(owner, block, index))
            state = self.statement(block[index], state)
            self.trail.pop()
        return state

    def statement(self, node: Statement, state: State) -> State | None:
        self.context.count_step()
        # Not `match`: libcst's classes are abstract, which makes each failed test of one slow.
        if type(node) in _SIMPLE:
            return self.simple(cast("Simple", node), state)
        if type(node) is cst.If:
            return self.if_(node, state)
        if type(node) is cst.For or type(node) is cst.While:
            return self.loop(node, state)
        if type(node) is cst.Try or type(node) is cst.TryStar:
            return self.try_(node, state)
        match node:
            case cst.Raise() | cst.Assert(test=cst.Name(value="False")):
                return None
            case cst.With():
                return self.with_(node, state)
            case cst.Match():
                return self.match(node, state)
            case cst.Break() | cst.Continue() if self.loops:
                self.jump(node, state)
                return None
            case cst.Assert():
                value, after = self.evaluate(node.test, state)
                return None if self.fault and value.truth is False else after
        return state

    def evaluate(self, node: cst.CSTNode | None, state: State) -> tuple[Value, State | None]:
        evaluator = Evaluator(self.context, state.variables, self.fault, state.reacting)
        value = evaluator.value(node)
        after = self.evaluated(evaluator, state.setting(evaluator.assigned))
        return value, None if evaluator.raised else after

    def evaluated(self, evaluator: Evaluator, state: State) -> State:
        raise NotImplementedError

    def returned(self, node: cst.Return | None, value: Value, state: State) -> None:
        raise NotImplementedError

    def if_(self, node: cst.If, state: State) -> State | None:
        _, tested = self.evaluate(node.test, state)
        branches = (statements(node.body), statements(node.orelse))
        return merged([self.run(node, branch, tested) for branch in branches])

    def simple(self, node: Simple, state: State) -> State | None:
        if type(node) is cst.AnnAssign and node.value is None:
            return state
        if type(node.value) is cst.Yield:
            return self.yield_(node.value, state)
        if isinstance(node, cst.Expr):
            is_docstring = type(node.value) is cst.SimpleString
            return state if is_docstring else self.expression(node.value, state)
        value, after = self.evaluate(node.value, state)
        if after is None:
            return None
        if isinstance(node, cst.Return):
            self.returned(node, value, after)
            return None
        if isinstance(node, cst.AugAssign):
            name = root_name(node.target)
            return self.add(name, labelled(_key_of(node.target) or name, value), after, spread=True)
        targets = (
            [t.target for t in node.targets] if isinstance(node, cst.Assign) else [node.target]
        )
        for target in targets:
            after = self.assign(target, node.value, value, after)
        return after

    def yield_(self, node: cst.Yield, state: State) -> State | None:
        spread = isinstance(node.value, cst.From)
        source = node.value.item if isinstance(node.value, cst.From) else node.value
        value, after = self.evaluate(source, state)
        return after and self.add(YIELDED, value, after, spread=spread)

    def expression(self, node: cst.BaseExpression, state: State) -> State | None:
        _, after = self.evaluate(node, state)
        call = node.expression if isinstance(node, cst.Await) else node
        if after is None or not isinstance(call, cst.Call) or is_logging(dotted_name(call.func)):
            return after
        evaluator = Evaluator(self.context, state.variables, self.fault)
        if changed := mutation(call):
            name, method = changed
            holder = name.partition(".")[0]  # `page.rows.append(row)` fills `page`.
            name = holder if after.variables.get(holder, UNKNOWN).kind in COLLECTIONS else name
            for argument in call.args[-1:] if method == "insert" else call.args:
                label = argument.keyword.value if argument.keyword else dotted_name(call.func)
                item = labelled(label, evaluator.value(argument.value))
                after = self.add(name, item, after, spread=method in SPREADING)
            return after
        # A collection that is passed to a procedure is presumably filled by it.
        for name in (dotted_name(argument.value) for argument in call.args):
            if after.variables.get(name, UNKNOWN).kind is Kind.EMPTY:
                after = self.add(name, UNKNOWN, after, spread=True)
        return after

    def assign(
        self, target: cst.BaseExpression, source: cst.CSTNode | None, value: Value, state: State
    ) -> State:
        if isinstance(target, cst.Tuple | cst.List):
            return self._unpack(target, source, value, state)
        name, root = dotted_name(target), root_name(target)
        if name != root or isinstance(target, cst.Attribute):
            owner = root if name != root else name.rpartition(".")[0]
            value = labelled(_key_of(target), value)
            if state.variables.get(owner, UNKNOWN).kind is not Kind.GIVEN:
                state = self.add(owner, value, state, spread=True)
            if name != root:
                return state
        return state.setting({name: self.stored(name, value, state)})

    def _unpack(
        self, target: cst.Tuple | cst.List, source: cst.CSTNode | None, value: Value, state: State
    ) -> State:
        ignores_error = any(name.startswith("_") for name in target_names(target)[-1:])
        for position, element in enumerate(target.elements):
            name = dotted_name(element.value)
            if value.reply and value.reply.channel is Channel.PROCESS and position < 2:
                name = ("stdout", "stderr")[position]  # From `communicate()`.
            part = self._part(value, name, state)
            if ignores_error and self.fault and self.fault.leaves_unset(value, name):
                part = NONE._replace(lost=True)
            if part.lost and not value.lost and not state.blamed:
                state = state._replace(blamed=source)
            if isinstance(source, cst.Tuple) and len(source.elements) == len(target.elements):
                part = self.evaluate(source.elements[position].value, state)[0]
            state = self.assign(element.value, None, part, state)
        return state

    def _part(self, whole: Value, name: str, state: State) -> Value:
        """Unpack `body, error = send()` as if it read `reply.error`."""
        if whole.kind is Kind.EMPTY:
            is_flag = is_status_field(name) and not names_error(name)
            return UNKNOWN if is_flag else whole._replace(truth=False)
        field = name if name in ("stdout", "stderr") else status_field_of(name)
        if whole.depth is not Depth.WHOLE or not field:
            is_failed = self.fault is not None and whole.reply is self.fault.reply
            return item_of(whole._replace(kind=Kind.UNKNOWN) if is_failed else whole)
        found = Evaluator(self.context, state.variables).field(whole, field)
        return self.fault.read(found) if self.fault else found

    def stored(self, name: str, value: Value, state: State) -> Value:
        return value

    def add(self, name: str, item: Value, state: State, *, spread: bool) -> State:
        container = state.variables.get(name, UNKNOWN)
        return state.setting({name: added(container, item, spread=spread)})

    def jump(self, node: cst.Break | cst.Continue, state: State) -> None:
        exits = self.loops[-1]
        (exits.breaks if isinstance(node, cst.Break) else exits.continues).append(state)

    def loop(self, node: Loop, state: State) -> State | None:
        value, entered = self.evaluate(node.iter if isinstance(node, cst.For) else node.test, state)
        if entered is None:
            return None
        inside = self.entering(node, value, entered)
        if inside is not None and isinstance(node, cst.For):
            inside = inside.setting(self._items(node, value, inside))
        self.loops.append(LoopExits(node))
        ended = self.run(node, statements(node.body), inside)
        return self.leave_loop(ended, self.skipping(node, value, entered))

    def _items(self, node: cst.For, source: Value, state: State) -> dict[str, Value]:
        """Bind a loop's variables. Under `zip`, each has a source of its own."""
        names, call = target_names(node.target), node.iter
        if dotted_name(call) == "zip.()" and isinstance(call, cst.Call):
            evaluator = Evaluator(self.context, state.variables, self.fault)
            items = [item_of(evaluator.value(a.value)) for a in call.args if not a.keyword]
            if len(items) == len(names):
                return dict(zip(names, items, strict=True))
        return dict.fromkeys(names, item_of(source))

    def entering(self, node: Loop, header: Value, state: State) -> State | None:
        """Allow for earlier turns of the loop, which may have added to its variables."""
        grown = writes_of([node.body]).grown & state.variables.keys()
        return state.setting({name: _grown(state.variables[name]) for name in grown})

    def skipping(self, node: Loop, header: Value, state: State) -> State | None:
        """Return the state if the body never runs."""
        return state

    def leave_loop(self, *ends: State | None) -> State | None:
        exits = self.loops.pop()
        loop = exits.loop
        is_endless = isinstance(loop, cst.While) and dotted_name(loop.test) == "True"
        finished = None if is_endless else merged([*ends, *exits.continues])
        return merged(
            [self.run(loop.orelse or loop, statements(loop.orelse), finished), *exits.breaks]
        )

    def try_(self, node: Try, state: State) -> State | None:
        ended = self.run(node, statements(node.body), state)
        return self.finish_try(node, self.run(node.orelse or node, statements(node.orelse), ended))

    def finish_try(self, node: Try, state: State | None) -> State | None:
        return self.run(node.finalbody or node, statements(node.finalbody), state)

    def with_(self, node: cst.With, state: State) -> State | None:
        current: State | None = state
        for item in node.items:
            if current is not None:
                value, current = self.evaluate(item.item, current)
                if current is not None and item.asname is not None:
                    current = self.assign(item.asname.name, None, value, current)
        return self.run(node, statements(node.body), current)

    def match(self, node: cst.Match, state: State) -> State | None:
        """Walk a `match` as the chain of `if`s that it stands for."""
        chain: cst.If | None = None
        for case in reversed(node.cases):
            test = _as_test(node.subject, case.pattern)
            if case.guard is not None:
                test = cst.BooleanOperation(test, cst.And(), cst.Name("guard"))
            chain = cst.If(test, case.body, chain)
            self.context.stand_ins[chain] = node
        return self.run(node, statements(chain), state)


def _as_test(subject: cst.BaseExpression, pattern: cst.MatchPattern) -> cst.BaseExpression:
    match pattern:
        case cst.MatchValue(value=value) | cst.MatchSingleton(value=value):
            return cst.Comparison(subject, [cst.ComparisonTarget(cst.Equal(), value)])
        case cst.MatchClass(cls=cls):
            return cst.Call(cst.Name("isinstance"), [cst.Arg(subject), cst.Arg(cls)])
        case cst.MatchAs(pattern=cst.MatchPattern() as inner):
            return _as_test(subject, inner)
        case cst.MatchAs():
            return cst.Name("True")
        case cst.MatchOr(patterns=[first, *others]):
            test = _as_test(subject, first.pattern)
            for other in others:
                test = cst.BooleanOperation(test, cst.Or(), _as_test(subject, other.pattern))
            return test
    return cst.Name("pattern")


def _grown(value: Value) -> Value:
    if value.kind is Kind.EMPTY:
        return Value(Kind.COLLECTION, lost=value.lost)
    return UNKNOWN if value.kind in (*BLANK, Kind.CONSTANT) else value._replace(truth=None)


def _key_of(target: cst.BaseExpression) -> str:
    if isinstance(target, cst.Subscript) and isinstance(target.slice[0].slice, cst.Index):
        return text_of(target.slice[0].slice.value) or ""
    return target.attr.value if isinstance(target, cst.Attribute) else ""
