"""The walk in which everything remote fails. Does a function that skips failures end up empty?"""

from collections.abc import Mapping
from dataclasses import replace

import libcst as cst

from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.expressions import Evaluator
from emptyhanded.lint.analysis.failure_pass import FailurePass, losing
from emptyhanded.lint.analysis.replies import ReplyFailure
from emptyhanded.lint.analysis.statements import State
from emptyhanded.lint.analysis.values import Channel, Kind, Value
from emptyhanded.lint.index.effects import Effect
from emptyhanded.lint.source.cst import Handler, Loop, Try, statements


class OutagePass(FailurePass):
    def __init__(
        self,
        context: Context,
        catchers: Mapping[cst.CSTNode, Handler | cst.With],
        fault: ReplyFailure | None,
    ) -> None:
        """`catchers` gives the handler that an outage reaches, for each block that has one."""
        super().__init__(context, [], fault and replace(fault, is_total=True))
        self._catchers = catchers
        self.reached: set[cst.CSTNode] = set()

    def try_(self, node: Try, state: State) -> State | None:
        catcher = self._catchers.get(node)
        if not isinstance(catcher, Handler) or self._holds_other_catcher(node):
            return super().try_(node, state)
        self.reached.add(catcher)
        return self.caught(node, catcher, state)

    def with_(self, node: cst.With, state: State) -> State | None:
        if node not in self._catchers:
            return super().with_(node, state)
        self.reached.add(node)
        return losing(state, [node.body])

    def evaluate(self, node: cst.CSTNode | None, state: State) -> tuple[Value, State | None]:
        self._raised = False
        value, after = super().evaluate(node, state)
        # The coroutines for a `gather` do nothing until it awaits them.
        is_gathered = self.fault is not None and self.fault.reply.channel is Channel.GATHERED
        is_put_off = is_gathered and type(node) is not cst.Await
        return value, None if self._raised and not is_put_off else after

    def evaluated(self, evaluator: Evaluator, state: State) -> State:
        """I/O outside any handler raises, which is honest."""
        if self.fault is None or self.fault.reply not in evaluator.made:
            self._raised = any(
                reply.effect >= Effect.LIKELY and not reply.blanks and not _is_setup(reply.name)
                for reply in evaluator.made
            )
        return super().evaluated(evaluator, state)

    def entering(self, node: Loop, header: Value, state: State) -> State | None:
        """No earlier turn has added anything."""
        return None if header.truth is False else state

    def skipping(self, node: Loop, header: Value, state: State) -> State | None:
        return super().skipping(node, header, state) if header.kind is Kind.EMPTY else None

    def _holds_other_catcher(self, node: Try) -> bool:
        """An inner handler gets the failure first."""
        pending = list(statements(node.body))
        while pending:
            inner = pending.pop()
            if inner in self._catchers:
                return True
            if isinstance(inner, cst.For | cst.While | cst.With | cst.If):
                pending += statements(inner.body)
        return False


def _is_setup(name: str) -> bool:
    """Making a client sends nothing."""
    return name[:1].isupper() or name.lower().endswith(("client", "session"))
