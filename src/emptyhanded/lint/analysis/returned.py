"""Failures that arrive as values: a failed reply, a helper's None, a client that is not ready."""

from collections.abc import Iterator

import libcst as cst

from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.failure_pass import Exit, FailurePass
from emptyhanded.lint.analysis.normal_pass import NormalPass
from emptyhanded.lint.analysis.outcomes import ExitClassifier, Failure, Outcome
from emptyhanded.lint.analysis.readiness import guards_any
from emptyhanded.lint.analysis.replies import FailureMode, ReplyFailure, possible_faults
from emptyhanded.lint.analysis.statements import Branch
from emptyhanded.lint.analysis.values import Channel, Reply
from emptyhanded.lint.index.effects import Effect, is_logging
from emptyhanded.lint.names import names_lookup
from emptyhanded.lint.source.cst import called, statements


class ReturnedFailures:
    def __init__(self, context: Context, normal: NormalPass, classifier: ExitClassifier) -> None:
        self._context = context
        self._normal = normal
        self._classifier = classifier

    def of_guards(self) -> Iterator[Failure]:
        """Yield each guard that skips the function's I/O for want of a connection."""
        tests = self._normal.readiness_tests if names_lookup(self._context.function.name) else {}
        for node, place in tests.items():
            if not guards_any(node.test, filter(self._context.is_remote, self._normal.origins)):
                continue
            walker = FailurePass(self._context, place.trail)
            state = place.state._replace(blamed=node, branch=Branch(True, True, bool(walker.loops)))
            walker.react(node, statements(node.body), state)
            fault = ReplyFailure(Reply(node.test, Effect.POSSIBLE), FailureMode.NOT_READY)
            exits = self._classifier.outcomes(walker.exits, Effect.POSSIBLE)
            yield Failure(node, fault=fault, exits=exits)

    def of_replies(self) -> list[Failure]:
        failures: dict[cst.CSTNode, Failure] = {}
        for reply, place in self._normal.origins.items():
            in_loop = any(isinstance(frame.owner, cst.For) for frame in place.trail)
            explained: set[cst.Return | None] = set()
            for fault in possible_faults(reply, self._context):
                walker = FailurePass(self._context, place.trail, fault)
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
