"""Each failure that a function can meet, and what the caller gets when it happens."""

from collections.abc import Iterator
from functools import cached_property

import libcst as cst

from emptyhanded.lint.analysis.attributes import left_empty
from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.failure_pass import Exit, FailurePass, losing
from emptyhanded.lint.analysis.fates import flows
from emptyhanded.lint.analysis.fragment import Fragment
from emptyhanded.lint.analysis.handlers import catches_unknown, caught_by, is_for_parsing, weigh
from emptyhanded.lint.analysis.normal_pass import Guard, NormalPass
from emptyhanded.lint.analysis.outage_pass import OutagePass
from emptyhanded.lint.analysis.outcomes import ExitClassifier, Failure, Outcome
from emptyhanded.lint.analysis.readiness import guards_any
from emptyhanded.lint.analysis.replies import FailureMode, ReplyFailure, possible_faults
from emptyhanded.lint.analysis.statements import Branch, Frame
from emptyhanded.lint.analysis.values import Channel, Depth, Reply, Value
from emptyhanded.lint.index.effects import Effect, is_logging
from emptyhanded.lint.index.exceptions import Caught
from emptyhanded.lint.index.model import Gives
from emptyhanded.lint.names import CACHING, has_word, names_local_store, names_lookup, words
from emptyhanded.lint.source.cst import Handler, called, dotted_name, statements, walk


class Analysis:
    def __init__(self, fragment: Fragment, context: Context) -> None:
        self.fragment = fragment
        self.context = context
        self.function = context.function
        self._normal = NormalPass(context, fragment.node)
        self.results = self._normal.results
        self._classifier = ExitClassifier(self.function, self.results)
        gives_data = self._classifier.gives_data
        found = (
            [*self._exceptions(), *self._failed_replies(), *self._unready()] if gives_data else []
        )
        found += self._emptied_attributes() if self.function.is_loader else ()
        by_node = {failure.node: failure for failure in reversed(found) if failure.exits}
        self.failures = list(reversed(by_node.values()))
        self._find_total_losses()
        self.flows = flows(context, fragment.node, self._normal.origins, self._classifier)

    @property
    def gives(self) -> set[Gives]:
        """What a caller may get in place of an exception, and has to test for."""
        found: set[Gives] = {"none"} if any(f.returns_none for f in self.failures) else set()
        replies = (v.reply for _, v in self.results if v.reply and v.depth is Depth.WHOLE)
        passes_error = any(r.gives_error and not r.fields and not r.passed_on for r in replies)
        if passes_error or any(failure.returns_error_record for failure in self.failures):
            found.add("error")
        return found

    def value_returned_in(self, name: cst.Name | cst.Attribute) -> Value | None:
        """Return what a variable holds in the `return` that mentions it."""
        for node, state in self._normal.returning.items() if type(name) is cst.Name else ():
            if name in walk(node):
                return state.variables.get(dotted_name(name))
        return None

    @cached_property
    def _reads_local_store(self) -> bool:
        function = self.function
        topic = "".join(words(function.module.name)[:1])
        is_cache = has_word(f"{function.module.name}.{function.qualified_name}", CACHING)
        return is_cache or names_local_store(function.name) or names_local_store(topic)

    def _is_remote(self, guard: Guard) -> bool:
        return any(map(self.context.is_remote, guard.replies))

    def _exceptions(self) -> Iterator[Failure]:
        for guard in self._normal.guards:
            if self._reads_local_store and not self._is_remote(guard):
                continue
            node = guard.node
            for catcher in [node] if isinstance(node, cst.With) else node.handlers:
                if evidence := weigh(catcher, guard, self.context):
                    exits = self._classifier.outcomes(self._catch(guard, catcher), evidence)
                    yield Failure(catcher, guard, exits=exits)
                elif catches_unknown(catcher, guard, self.context):
                    exits = self._classifier.outcomes(self._catch(guard, catcher), Effect.UNKNOWN)
                    exits = [(e, o) for e, o in exits if o is Outcome.ABSENCE and e.is_worded]
                    yield Failure(catcher, guard, exits=exits)
                elif is_for_parsing(catcher, guard, self.context):
                    exits = self._classifier.outcomes(self._catch(guard, catcher), Effect.POSSIBLE)
                    yield Failure(catcher, guard, exits=exits, is_unparsed=True)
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

    def _emptied_attributes(self) -> Iterator[Failure]:
        for guard in self._normal.guards if self.context.empty_attributes else ():
            for handler in getattr(guard.node, "handlers", ()):
                if weigh(handler, guard, self.context) and self._is_remote(guard):
                    exits = left_empty(self._catch(guard, handler), self.context)
                    yield Failure(handler, guard, exits=[(each, Outcome.EMPTY) for each in exits])

    def _unwind(self, guard: Guard, block: cst.Finally) -> list[Exit]:
        walker = FailurePass(self.context, guard.trail)
        walker.react(block, statements(block), losing(guard.state, [guard.node.body]))
        # Falling out of the block raises again. Only a jump out of it drops the failure.
        return walker.carry_on(None)

    def _catch(self, guard: Guard, catcher: Handler | cst.With) -> list[Exit]:
        node, walker = guard.node, FailurePass(self.context, guard.trail)
        if isinstance(node, cst.With) or isinstance(catcher, cst.With):
            return walker.carry_on(losing(guard.state, [node.body]))
        return walker.carry_on(walker.caught(node, catcher, guard.state))

    def _find_total_losses(self) -> None:
        """Mark each failure that drops one item, but in an outage leaves the result empty."""
        if not any(failure.outcome is Outcome.PARTIAL for failure in self.failures):
            return
        catchers: dict[cst.CSTNode, Handler | cst.With] = {
            failure.guard.node: failure.node
            for failure in reversed(self.failures)
            if failure.guard and self._is_remote(failure.guard)
            if isinstance(failure.node, Handler | cst.With)
        }
        node = self.fragment.node
        for failure in self.failures:
            if failure.outcome is Outcome.PARTIAL and not (failure.fault and failure.fault.blank):
                walker = OutagePass(self.context, {} if failure.fault else catchers, failure.fault)
                walker.trail.append(Frame(node, statements(node.body), 0))
                exits = walker.carry_on(self._normal.start, repeat=True)
                failure.can_be_empty = any(
                    self._classifier.outcome(each) in (Outcome.EMPTY, Outcome.ABSENCE)
                    and failure.node in (each.state.blamed, *walker.reached)
                    for each in exits
                )

    def _unready(self) -> Iterator[Failure]:
        """Yield each guard that skips the function's I/O for want of a connection."""
        tests = self._normal.readiness_tests if names_lookup(self.function.name) else {}
        for node, place in tests.items():
            if not guards_any(node.test, filter(self.context.is_remote, self._normal.origins)):
                continue
            walker = FailurePass(self.context, place.trail)
            state = place.state._replace(blamed=node, branch=Branch(True, True, bool(walker.loops)))
            walker.react(node, statements(node.body), state)
            fault = ReplyFailure(Reply(node.test, Effect.POSSIBLE), FailureMode.NOT_READY)
            exits = self._classifier.outcomes(walker.exits, Effect.POSSIBLE)
            yield Failure(node, fault=fault, exits=exits)

    def _failed_replies(self) -> list[Failure]:
        failures: dict[cst.CSTNode, Failure] = {}
        for reply, place in self._normal.origins.items():
            in_loop = any(isinstance(frame.owner, cst.For) for frame in place.trail)
            explained: set[cst.Return | None] = set()
            for fault in possible_faults(reply, self.context):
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
            blamed = way_out.state.blamed
            if not (isinstance(blamed, cst.If) and way_out.state.reacting):
                return False
            # So is a quiet test of what the project's own function has fetched and checked.
            return fault.reply.helper is None or any(map(is_logging, called(blamed)))
        if isinstance(way_out.state.blamed, cst.If | cst.IfExp | cst.Match):
            return True
        # With no test to go by, only a reply that is known not to raise can be called unchecked.
        is_known = fault.mode in (FailureMode.ERROR_FROM_HELPER, FailureMode.GRAPHQL_ERRORS)
        return is_known or fault.reply.channel is not Channel.OTHER
