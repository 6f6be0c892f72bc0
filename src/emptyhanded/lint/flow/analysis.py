"""Each failure that a function can meet, and what the caller gets when it happens."""

from collections.abc import Callable, Iterator

import libcst as cst

from emptyhanded.lint.flow.context import Context
from emptyhanded.lint.flow.evidence import caught_by, weigh
from emptyhanded.lint.flow.faults import Fault, Trouble, possible_faults
from emptyhanded.lint.flow.follow import Exit, Follower, losing
from emptyhanded.lint.flow.outcomes import Failure, Judge, Outcome
from emptyhanded.lint.flow.survey import Guard, Survey
from emptyhanded.lint.flow.values import BLANK, ERROR, Channel, Value
from emptyhanded.lint.fragment import Fragment
from emptyhanded.lint.index.effects import Effect
from emptyhanded.lint.index.exceptions import Caught
from emptyhanded.lint.index.summary import Function
from emptyhanded.lint.syntax import Handler, spell, statements, walk


class Analysis:
    def __init__(self, fragment: Fragment, context: Context) -> None:
        self.fragment = fragment
        self.context = context
        self.function = context.function
        self._survey = Survey(context, fragment.node)
        self.results = self._survey.results
        self._judge = Judge(self.function, self.results)
        # Helpers whose None on failure this function turns into empty, as `fetch() or []` does.
        self.collapsed: set[Function] = set()
        self.failures: list[Failure] = []

    def follow_failures(self, fails_with_none: Callable[[Function], bool]) -> None:
        if self._gives_data():
            found = [*self._exceptions(), *self._failed_replies(fails_with_none)]
            self.failures = [failure for failure in found if failure.exits]

    def value_returned_in(self, name: cst.Name | cst.Attribute) -> Value | None:
        """Return what a variable holds in the `return` that mentions it."""
        for node, state in self._survey.returning.items() if type(name) is cst.Name else ():
            if name in walk(node):
                return state.variables.get(spell(name))
        return None

    def _gives_data(self) -> bool:
        if self.function.is_generator:
            return not self.function.has_decorator(
                "contextmanager", "asynccontextmanager", "fixture"
            )
        return any(value.kind not in BLANK for _, value in self.results)

    def _exceptions(self) -> Iterator[Failure]:
        for guard in self._survey.guards:
            node = guard.node
            for catcher in [node] if isinstance(node, cst.With) else node.handlers:
                if evidence := weigh(catcher, guard, self.context):
                    exits = self._judge.outcomes(self._catch(guard, catcher), evidence)
                    yield Failure(catcher, guard, exits=exits)
            if not isinstance(node, cst.With) and node.finalbody and guard.effect:
                caught = [
                    kind
                    for handler in node.handlers
                    for _, kind in caught_by(handler, self.context)
                ]
                if Caught.ANYTHING not in caught:
                    exits = self._judge.outcomes(self._unwind(guard, node.finalbody), guard.effect)
                    yield Failure(node.finalbody, guard, exits=exits)

    def _unwind(self, guard: Guard, block: cst.Finally) -> list[Exit]:
        follower = Follower(self.context, guard.trail)
        follower.react(block, statements(block), losing(guard.state, [guard.node.body]))
        # Falling out of the block raises again. Only a jump out of it drops the failure.
        return follower.carry_on(None)

    def _catch(self, guard: Guard, catcher: Handler | cst.With) -> list[Exit]:
        node, follower = guard.node, Follower(self.context, guard.trail)
        if isinstance(node, cst.With) or isinstance(catcher, cst.With):
            return follower.carry_on(losing(guard.state, [node.body]))
        state = losing(guard.state, [node.body, *statements(node.orelse)])
        if catcher.name:
            state = state.setting({spell(catcher.name.name): ERROR})
        handled = follower.react(catcher, statements(catcher.body), state)
        return follower.carry_on(follower.finish_try(node, handled))

    def _failed_replies(self, fails_with_none: Callable[[Function], bool]) -> list[Failure]:
        failures: dict[cst.CSTNode, Failure] = {}
        for reply, place in self._survey.origins.items():
            may_give_none = reply.helper is not None and reply.helper.may_fail_with_none
            in_loop = any(isinstance(frame.owner, cst.For) for frame in place.trail)
            explained: set[cst.Return | None] = set()
            for fault in possible_faults(reply, helper_returns_none=may_give_none):
                follower = Follower(self.context, place.trail, fault)
                found = follower.carry_on(place.state, repeat=True)
                is_weak = fault.trouble is Trouble.WRONG_TYPE
                exits = self._judge.outcomes(found, Effect.POSSIBLE if is_weak else Effect.CERTAIN)
                for way_out, outcome in exits:
                    blamed = way_out.state.blamed
                    if way_out.node in explained or not self._counts(
                        fault, way_out, outcome, in_loop=in_loop
                    ):
                        continue
                    is_none = fault.trouble is Trouble.NONE_FROM_HELPER
                    # Asked last, since it takes an analysis of the helper.
                    if is_none and not (reply.helper and fails_with_none(reply.helper)):
                        break
                    if blamed is not None:
                        failure = failures.setdefault(blamed, Failure(blamed, fault=fault))
                        failure.exits.append((way_out, outcome))
                        explained.add(way_out.node)
                    elif reply.helper and is_none:
                        self.collapsed.add(reply.helper)
        return list(failures.values())

    @staticmethod
    def _counts(fault: Fault, way_out: Exit, outcome: Outcome, *, in_loop: bool) -> bool:
        if fault.trouble is Trouble.NONE_FROM_HELPER:
            # Such a helper is meant to have its None passed along, or done without.
            is_item = outcome is Outcome.PARTIAL and in_loop
            is_answer = way_out.node is not None and (
                way_out.state.reacting or not way_out.state.blamed
            )
            return is_item or (is_answer and outcome in (Outcome.EMPTY, Outcome.ABSENCE))
        if fault.trouble is Trouble.WRONG_TYPE:
            # `x if isinstance(x, list) else []` is mostly there to satisfy a type checker.
            return isinstance(way_out.state.blamed, cst.If) and way_out.state.reacting
        if isinstance(way_out.state.blamed, cst.If | cst.IfExp | cst.Match):
            return True
        # With no test to go by, only a reply that is known not to raise can be called unchecked.
        return (
            fault.reply.channel is not Channel.OTHER or fault.trouble is Trouble.ERROR_FROM_HELPER
        )
