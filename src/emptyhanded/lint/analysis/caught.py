"""Failures that arrive as exceptions: each handler, `suppress` and `finally` that drops one."""

from collections.abc import Iterator
from functools import cached_property

import libcst as cst

from emptyhanded.lint.analysis.attributes import left_empty
from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.failure_pass import Exit, FailurePass, losing
from emptyhanded.lint.analysis.handlers import catches_unknown, caught_by, is_for_parsing, weigh
from emptyhanded.lint.analysis.normal_pass import Guard, NormalPass
from emptyhanded.lint.analysis.outcomes import ExitClassifier, Failure, Outcome
from emptyhanded.lint.index.effects import Effect
from emptyhanded.lint.index.exceptions import Caught
from emptyhanded.lint.names import CACHING, has_word, names_local_store, words
from emptyhanded.lint.source.cst import Handler, statements


class CaughtFailures:
    def __init__(self, context: Context, normal: NormalPass, classifier: ExitClassifier) -> None:
        self._context = context
        self._normal = normal
        self._classifier = classifier

    def of_result(self) -> Iterator[Failure]:
        for guard in self._normal.guards:
            if self._reads_local_store and not guard.is_remote(self._context):
                continue
            node = guard.node
            for catcher in [node] if isinstance(node, cst.With) else node.handlers:
                if evidence := weigh(catcher, guard, self._context):
                    exits = self._classifier.outcomes(self._catch(guard, catcher), evidence)
                    yield Failure(catcher, guard, exits=exits)
                elif catches_unknown(catcher, guard, self._context):
                    exits = self._classifier.outcomes(self._catch(guard, catcher), Effect.UNKNOWN)
                    exits = [(e, o) for e, o in exits if o is Outcome.ABSENCE and e.is_worded]
                    yield Failure(catcher, guard, exits=exits)
                elif is_for_parsing(catcher, guard, self._context):
                    exits = self._classifier.outcomes(self._catch(guard, catcher), Effect.POSSIBLE)
                    yield Failure(catcher, guard, exits=exits, is_unparsed=True)
            if not isinstance(node, cst.With) and node.finalbody and guard.effect:
                caught = [
                    kind
                    for handler in node.handlers
                    for _, kind in caught_by(handler, self._context)
                ]
                if Caught.ANYTHING not in caught:
                    exits = self._classifier.outcomes(
                        self._unwind(guard, node.finalbody), guard.effect
                    )
                    yield Failure(node.finalbody, guard, exits=exits)

    def of_attributes(self) -> Iterator[Failure]:
        for guard in self._normal.guards if self._context.empty_attributes else ():
            for handler in getattr(guard.node, "handlers", ()):
                if weigh(handler, guard, self._context) and guard.is_remote(self._context):
                    exits = left_empty(self._catch(guard, handler), self._context)
                    yield Failure(handler, guard, exits=[(each, Outcome.EMPTY) for each in exits])

    def _unwind(self, guard: Guard, block: cst.Finally) -> list[Exit]:
        walker = FailurePass(self._context, guard.trail)
        walker.react(block, statements(block), losing(guard.state, [guard.node.body]))
        # Falling out of the block raises again. Only a jump out of it drops the failure.
        return walker.carry_on(None)

    def _catch(self, guard: Guard, catcher: Handler | cst.With) -> list[Exit]:
        node, walker = guard.node, FailurePass(self._context, guard.trail)
        if isinstance(node, cst.With) or isinstance(catcher, cst.With):
            return walker.carry_on(losing(guard.state, [node.body]))
        return walker.carry_on(walker.caught(node, catcher, guard.state))

    @cached_property
    def _reads_local_store(self) -> bool:
        function = self._context.function
        topic = "".join(words(function.module.name)[:1])
        is_cache = has_word(f"{function.module.name}.{function.qualified_name}", CACHING)
        return is_cache or names_local_store(function.name) or names_local_store(topic)
