"""The walk in which one thing has failed, from that place to each of the function's exits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import libcst as cst

from emptyhanded.lint.analysis import exception_tests
from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.expressions import Evaluator, target_names
from emptyhanded.lint.analysis.replies import ReplyFailure
from emptyhanded.lint.analysis.statements import Branch, Frame, LoopExits, State, Walker, merged
from emptyhanded.lint.analysis.values import (
    BLANK,
    ERROR,
    NONE,
    UNKNOWN,
    YIELDED,
    Kind,
    Reply,
    Value,
    labelled,
)
from emptyhanded.lint.analysis.writes import writes_of
from emptyhanded.lint.index.effects import is_logging
from emptyhanded.lint.names import names_error
from emptyhanded.lint.source.cst import (
    Handler,
    Loop,
    Statement,
    Try,
    dotted_name,
    elements,
    statements,
    text_of,
    walk,
)

REPORTED = "<reported>"
HANDED_OVER = "<handed over>"  # To a helper that may raise it.
_WAYS_OUT = (cst.Raise, cst.Return, cst.Break)


@dataclass(frozen=True)
class Exit:
    node: cst.Return | None  # None where the function just ends.
    value: Value
    state: State

    @property
    def is_worded(self) -> bool:
        """Whether it answers the failure itself, with text that is written out."""
        parts = walk(self.node) if self.node else ()
        return self.state.reacting and any(map(text_of, parts))


def losing(state: State, skipped: Iterable[cst.CSTNode]) -> State:
    """Mark what the skipped code would have filled in or returned."""
    writes = writes_of(skipped)
    short = {
        name: value._replace(lost=True)
        for name in writes.names
        if (value := state.variables.get(name)) is not None and not names_error(name)
        if value.kind in (*BLANK, Kind.COLLECTION) or name in writes.extended
    }
    skipped_result = state.skipped_result or writes.returns_value
    return state.setting(short)._replace(skipped_result=skipped_result)


class FailurePass(Walker):
    def __init__(self, context: Context, trail: Sequence[Frame], fault: ReplyFailure | None = None):
        super().__init__(context, fault)
        self.exits: list[Exit] = []
        self.trail = list(trail)
        self.loops = [LoopExits(f.owner) for f in trail if isinstance(f.owner, Loop)]
        self._later_replies: set[Reply] = set()
        self._is_retried = False

    def react(self, owner: cst.CSTNode, block: Sequence[Statement], state: State) -> State | None:
        """Run a block that runs only because of the failure."""
        ended = self.run(owner, block, state._replace(reacting=True))
        return ended and ended._replace(reacting=state.reacting and ended.reacting)

    def caught(self, node: Try, handler: Handler, state: State) -> State | None:
        """Run a `try` whose body has raised."""
        state = losing(state, [node.body, *statements(node.orelse)])
        if handler.name:
            state = state.setting({dotted_name(handler.name.name): ERROR})
        return self.finish_try(node, self.react(handler, statements(handler.body), state))

    def carry_on(self, state: State | None, *, repeat: bool = False) -> list[Exit]:
        """Walk on from the end of the trail. `repeat` starts with its last statement, not after."""
        jumps = [each for exits in self.loops for each in (*exits.breaks, *exits.continues)]
        if not repeat and not any(map(_bears_mark, filter(None, [state, *jumps]))):
            return self.exits
        while self.trail:
            frame = self.trail.pop()
            owner = frame.owner
            state = self.run(owner, frame.block, state, frame.position + (not repeat))
            repeat = False
            if isinstance(owner, Loop):
                state = self.leave_loop(state)
            elif isinstance(owner, cst.Try | cst.TryStar):
                orelse = self.run(owner.orelse or owner, statements(owner.orelse), state)
                state = self.finish_try(owner, orelse)
        if state is not None:
            self.returned(None, NONE, state)
        return self.exits

    def evaluated(self, evaluator: Evaluator, state: State) -> State:
        failed = self.fault.reply if self.fault else None
        fresh = [r for r in evaluator.made if r.effect and r is not failed]
        self._later_replies.update(fresh)
        if evaluator.dropped_at and not state.blamed:
            return state._replace(blamed=evaluator.dropped_at)
        return state

    def returned(self, node: cst.Return | None, value: Value, state: State) -> None:
        if state.reacting and self.loops:
            state = losing(state, [self.loops[0].loop.body])
            if node is not None:
                value = Evaluator(self.context, state.variables, self.fault).value(node.value)
        if self.context.function.is_generator:
            value = state.variables[YIELDED]
            value = value._replace(lost=value.lost or state.reacting)
        self.exits.append(Exit(node, value, state))

    def expression(self, node: cst.BaseExpression, state: State) -> State | None:
        call = node.expression if isinstance(node, cst.Await) else node
        if state.reacting and isinstance(call, cst.Call):
            if self.context.raises_for_failure(call):
                return None
            helper = self.context.helper(call)
            if helper and helper.may_raise and self._is_given_failure(call, state):
                state = state.setting({HANDED_OVER: ERROR})
            name = dotted_name(call.func)
            is_callback = name in self.context.function.parameters and not is_logging(name)
            if is_callback and self._is_given_failure(call, state):
                return state.setting({REPORTED: ERROR})
        return super().expression(node, state)

    def _is_given_failure(self, call: cst.Call, state: State) -> bool:
        evaluator = Evaluator(self.context, state.variables, self.fault)
        return any(evaluator.value(each.value).kind is Kind.ERROR for each in call.args)

    def stored(self, name: str, value: Value, state: State) -> Value:
        if not state.reacting:
            return value
        value = labelled(name, value)
        return value._replace(lost=True) if value.kind in BLANK else value

    def add(self, name: str, item: Value, state: State, *, spread: bool) -> State:
        container = state.variables.get(name, UNKNOWN)
        if state.reacting and not (spread and item.kind in BLANK):
            holder = state.variables.get(name.partition(".")[0], UNKNOWN)
            is_callers = holder.kind is Kind.GIVEN and not name.startswith("self.")
            if is_callers and (item.kind is Kind.ERROR or names_error(name)):
                return state.setting({REPORTED: ERROR})  # In the caller's own list of errors.
            if item.kind is Kind.EMPTY:  # An empty placeholder hides the gap.
                return super().add(name, item._replace(lost=True), state, spread=spread)
            # What is yielded now, or put on a list of its own, is about the failure.
            if name == YIELDED or not (container.lost or item.is_data):
                return state.setting({name: ERROR})
            state = state.setting({name: container._replace(lost=False)})  # A stand-in is added.
        return super().add(name, item, state, spread=spread)

    def if_(self, node: cst.If, state: State) -> State | None:
        test, tested = self.evaluate(node.test, state)
        if tested is None:
            return None
        evaluator = Evaluator(self.context, state.variables, self.fault)
        forced = evaluator.branch(node.test)
        # What a helper says of the exception is not known, whatever the helper is called.
        is_helpers_verdict = test.kind is Kind.ERROR and _asks_helper(node.test)
        taken = None if is_helpers_verdict and self.fault is None else test.truth
        if taken is None and test.kind is Kind.ERROR and self.fault is None:
            taken = self._failing_branch(node)
        if (
            state.reacting
            and self.loops
            and exception_tests.counts_attempts(node.test, self._counters())
        ):
            self._is_retried |= any(isinstance(n, _WAYS_OUT) for n in walk(*self.trail[-1].block))

        ends = []
        branches = {True: statements(node.body), False: statements(node.orelse)}
        for outcome, block in branches.items():
            if taken not in (None, outcome):
                continue
            if outcome is forced or (taken is not None and test.follows_failure and not self.fault):
                inside = losing(tested, branches[not outcome])
                if outcome is forced and not (test.lost and state.blamed):
                    branch = Branch(
                        outcome, evaluator.is_only_for_failure(node.test, outcome), bool(self.loops)
                    )
                    inside = inside._replace(
                        blamed=self.context.stand_ins.get(node, node), branch=branch
                    )
                ends.append(self.react(node, block, inside))
            elif taken is None and test.lost and outcome and _is_conjunction(node.test):
                # `if not visits and not calls:` is one step nearer to being true.
                ends.append(self.react(node, block, tested))
            elif taken is None and test.reply in self._later_replies:
                ends.append(self.run(node, block, _after_second_attempt(tested)))
            elif taken is None and outcome and not node.orelse:
                # A guard clause that comes later answers a question of its own.
                ended = self.run(node, block, tested._replace(skipped_result=False))
                ends.append(ended and ended._replace(skipped_result=tested.skipped_result))
            else:
                ends.append(self.run(node, block, tested))
        return merged(ends)

    def _failing_branch(self, node: cst.If) -> bool | None:
        """For a test on the exception, return the branch that a real failure takes."""
        is_negated = isinstance(node.test, cst.UnaryOperation)
        call: Any = getattr(node.test, "expression", node.test)
        tests_class = isinstance(call, cst.Call) and dotted_name(call.func) == "isinstance"
        classes = [c for each in call.args[1:] for c in elements(each.value)] if tests_class else []
        if classes and all(map(self.context.is_listed_absence, classes)):
            return is_negated
        answering = exception_tests.answering_branch(node.test)
        if answering is None:
            answering = exception_tests.singled_out_branch(node.test)
        return None if answering is None else not answering

    def _counters(self) -> frozenset[str]:
        loop = self.loops[-1].loop
        if isinstance(loop, cst.For) and dotted_name(loop.iter) == "range.()":
            return frozenset(target_names(loop.target))
        return frozenset()

    def jump(self, node: cst.Break | cst.Continue, state: State) -> None:
        if state.reacting:
            state = losing(state._replace(reacting=False), self._jumped_over(node))
        super().jump(node, state)

    def _jumped_over(self, node: cst.Break | cst.Continue) -> list[cst.CSTNode]:
        loop = self.loops[-1].loop
        if isinstance(node, cst.Break):
            return [loop.body]
        rest: list[cst.CSTNode] = []
        for frame in reversed(self.trail):
            rest += frame.block[frame.position + 1 :]
            if frame.owner is loop:
                break
        return rest

    def entering(self, node: Loop, header: Value, state: State) -> State | None:
        if header.truth is False:
            return None
        inside = super().entering(node, header, state)
        return (
            losing(inside, [node.body])._replace(skipped_result=state.skipped_result)
            if inside and header.lost
            else inside
        )

    def skipping(self, node: Loop, header: Value, state: State) -> State | None:
        if header.lost:
            return losing(state, [node.body])
        if header.reply in self._later_replies:
            return _after_second_attempt(state)
        return None if header.kind is Kind.ERROR else state

    def leave_loop(self, *ends: State | None) -> State | None:
        if self._is_retried:  # The last attempt leaves by itself, so the loop never runs out.
            self.loops[-1].continues.clear()
            ends = ()
        self._is_retried = False
        return super().leave_loop(*ends)


def _asks_helper(test: cst.BaseExpression) -> bool:
    call = test.expression if type(test) is cst.UnaryOperation else test
    return type(call) is cst.Call and dotted_name(call.func) != "isinstance"


def _is_conjunction(test: cst.BaseExpression) -> bool:
    return type(test) is cst.BooleanOperation and type(test.operator) is cst.And


def _bears_mark(state: State) -> bool:
    """Whether anything from here on can go differently because of the exception."""
    values = state.variables.values()
    return state.reacting or state.skipped_result or any(each.follows_failure for each in values)


def _after_second_attempt(state: State) -> State:
    """From here on, an empty answer is the later call's, not the failure's."""
    settled = {
        name: value._replace(lost=False)
        for name, value in state.variables.items()
        if value.lost and value.kind is Kind.FALSY
    }
    return state.setting(settled)._replace(reacting=False, skipped_result=False)
