"""Each failure that a function can meet, and what the caller gets when it happens."""

from collections.abc import Iterator

import libcst as cst

from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.failure_pass import Exit, FailurePass, losing
from emptyhanded.lint.analysis.fragment import Fragment
from emptyhanded.lint.analysis.handlers import caught_by, weigh
from emptyhanded.lint.analysis.normal_pass import Guard, NormalPass
from emptyhanded.lint.analysis.outcomes import ExitClassifier, Failure, Outcome
from emptyhanded.lint.analysis.replies import FailureMode, ReplyFailure, possible_faults
from emptyhanded.lint.analysis.values import BLANK, ERROR, Channel, Value
from emptyhanded.lint.index.effects import Effect
from emptyhanded.lint.index.exceptions import Caught
from emptyhanded.lint.index.model import Gives
from emptyhanded.lint.source.cst import Handler, dotted_name, statements, walk


class Analysis:
    def __init__(self, fragment: Fragment, context: Context) -> None:
        self.fragment = fragment
        self.context = context
        self.function = context.function
        self._normal = NormalPass(context, fragment.node)
        self.results = self._normal.results
        self._classifier = ExitClassifier(self.function, self.results)
        # The calls whose None on failure this function turns into empty, as `fetch() or []` does.
        self.collapsed: set[str] = set()
        found = [*self._exceptions(), *self._failed_replies()] if self._gives_data() else []
        self.failures = [failure for failure in found if failure.exits]

    @property
    def gives(self) -> list[Gives]:
        """What a caller may get in place of an exception, and has to test for."""
        found: set[Gives] = {"none"} if any(f.returns_none for f in self.failures) else set()
        if any(failure.returns_error_dict for failure in self.failures):
            found.add("error")
        return sorted(found)

    def value_returned_in(self, name: cst.Name | cst.Attribute) -> Value | None:
        """Return what a variable holds in the `return` that mentions it."""
        for node, state in self._normal.returning.items() if type(name) is cst.Name else ():
            if name in walk(node):
                return state.variables.get(dotted_name(name))
        return None

    def _gives_data(self) -> bool:
        if self.function.is_generator:
            return not self.function.has_decorator(
                "contextmanager", "asynccontextmanager", "fixture"
            )
        return any(value.kind not in BLANK for _, value in self.results)

    def _exceptions(self) -> Iterator[Failure]:
        for guard in self._normal.guards:
            node = guard.node
            for catcher in [node] if isinstance(node, cst.With) else node.handlers:
                if evidence := weigh(catcher, guard, self.context):
                    exits = self._classifier.outcomes(self._catch(guard, catcher), evidence)
                    yield Failure(catcher, guard, exits=exits)
            if not isinstance(node, cst.With) and node.finalbody and guard.effect:
                caught = [
                    kind
                    for handler in node.handlers
                    for _, kind in caught_by(handler, self.context)
                ]
                if Caught.ANYTHING not in caught:
                    exits = self._classifier.outcomes(
                        self._unwind(guard, node.finalbody), guard.effect
                    )
                    yield Failure(node.finalbody, guard, exits=exits)

    def _unwind(self, guard: Guard, block: cst.Finally) -> list[Exit]:
        walker = FailurePass(self.context, guard.trail)
        walker.react(block, statements(block), losing(guard.state, [guard.node.body]))
        # Falling out of the block raises again. Only a jump out of it drops the failure.
        return walker.carry_on(None)

    def _catch(self, guard: Guard, catcher: Handler | cst.With) -> list[Exit]:
        node, walker = guard.node, FailurePass(self.context, guard.trail)
        if isinstance(node, cst.With) or isinstance(catcher, cst.With):
            return walker.carry_on(losing(guard.state, [node.body]))
        state = losing(guard.state, [node.body, *statements(node.orelse)])
        if catcher.name:
            state = state.setting({dotted_name(catcher.name.name): ERROR})
        handled = walker.react(catcher, statements(catcher.body), state)
        return walker.carry_on(walker.finish_try(node, handled))

    def _failed_replies(self) -> list[Failure]:
        failures: dict[cst.CSTNode, Failure] = {}
        for reply, place in self._normal.origins.items():
            in_loop = any(isinstance(frame.owner, cst.For) for frame in place.trail)
            explained: set[cst.Return | None] = set()
            for fault in possible_faults(reply):
                walker = FailurePass(self.context, place.trail, fault)
                found = walker.carry_on(place.state, repeat=True)
                is_weak = fault.mode is FailureMode.WRONG_TYPE
                exits = self._classifier.outcomes(
                    found, Effect.POSSIBLE if is_weak else Effect.CERTAIN
                )
                for way_out, outcome in exits:
                    blamed = way_out.state.blamed
                    if way_out.node in explained or not self._counts(
                        fault, way_out, outcome, in_loop=in_loop
                    ):
                        continue
                    if blamed is not None:
                        failure = failures.setdefault(blamed, Failure(blamed, fault=fault))
                        failure.exits.append((way_out, outcome))
                        explained.add(way_out.node)
                    elif fault.mode is FailureMode.NONE_FROM_HELPER:
                        self.collapsed.add(dotted_name(reply.node).removesuffix(".()"))
        return list(failures.values())

    @staticmethod
    def _counts(fault: ReplyFailure, way_out: Exit, outcome: Outcome, *, in_loop: bool) -> bool:
        if fault.mode is FailureMode.NONE_FROM_HELPER:
            # Such a helper is meant to have its None passed along, or done without.
            is_item = outcome is Outcome.PARTIAL and in_loop
            is_answer = way_out.node is not None and (
                way_out.state.reacting or not way_out.state.blamed
            )
            return is_item or (is_answer and outcome in (Outcome.EMPTY, Outcome.ABSENCE))
        if fault.mode is FailureMode.WRONG_TYPE:
            # `x if isinstance(x, list) else []` is mostly there to satisfy a type checker.
            return isinstance(way_out.state.blamed, cst.If) and way_out.state.reacting
        if isinstance(way_out.state.blamed, cst.If | cst.IfExp | cst.Match):
            return True
        # With no test to go by, only a reply that is known not to raise can be called unchecked.
        return (
            fault.reply.channel is not Channel.OTHER or fault.mode is FailureMode.ERROR_FROM_HELPER
        )
