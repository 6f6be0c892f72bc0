"""The screen's reading of `try` statements: what could come of an exception that one catches?"""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from emptyhanded.lint.index.aftermath import Lapse
from emptyhanded.lint.index.blanks import Blanks, is_own_text
from emptyhanded.lint.index.effects import Effect, Effects
from emptyhanded.lint.index.exceptions import Caught, caught
from emptyhanded.lint.index.nodes import JUMPS, YIELDS, Nodes
from emptyhanded.lint.index.quiet import may_be_request
from emptyhanded.lint.index.references import last_name, spell
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.routes import TRIES
from emptyhanded.lint.index.shapes import ends
from emptyhanded.lint.index.summary import Function
from emptyhanded.lint.words import DECODERS, has_word, names_existence_check


@dataclass
class Handlers:
    function: Function
    nodes: Nodes
    blanks: Blanks
    resolver: Resolver
    effects: Effects

    def lapses(self) -> Iterator[Lapse]:
        for node in self.nodes.of(*TRIES):
            if self.nodes.within(node.finalbody, ast.Return, *JUMPS):
                yield Lapse(node.lineno, [])
            for handler in node.handlers:
                if self._may_hide(node, handler) and (evidence := self._evidence(node, handler)):
                    yield Lapse(node.lineno, handler.body, is_doubtful=evidence < Effect.LIKELY)

    def _may_hide(self, node: ast.Try, handler: ast.ExceptHandler) -> bool:
        returns = self.nodes.within(handler.body, ast.Return)
        goes_on = bool(self.nodes.within(handler.body, *JUMPS)) or not ends(handler.body)
        if (goes_on and self._leaves_mark(node, handler)) or (
            returns and self.function.is_generator
        ):
            return True
        values = [each.value for each in returns if not _shows(each.value, handler.name)]
        return not all(map(self._says_it_failed, values)) or any(
            map(self.blanks.may_be_empty, values)
        )

    def _says_it_failed(self, value: ast.expr | None) -> bool:
        if type(value) is ast.Constant and value.value is False:
            return not names_existence_check(self.function.name)
        return value is not None and is_own_text(value)

    def _leaves_mark(self, node: ast.Try, handler: ast.ExceptHandler) -> bool:
        """Whether the code after the `try` can go differently because of the failure."""
        if self.nodes.within(handler.body, *JUMPS, *YIELDS):
            return True
        skipped = [*node.body, *node.orelse]
        if any(each.value for each in self.nodes.within(skipped, ast.Return)):
            return True
        if self.nodes.within(skipped, *YIELDS):
            return True
        if handler.name in self.blanks.assigned or self.nodes.written(handler.body):
            return True
        # A variable is left short only if it had a value before.
        inside = range(node.lineno, (node.end_lineno or 0) + 1)
        is_repeated = bool(self.nodes.loops_around(node.lineno))
        return any(
            is_repeated or value.lineno < inside.start
            for name in self.nodes.written(skipped)
            for value in self.blanks.assigned.get(name, ())
        )

    def _evidence(self, node: ast.Try, handler: ast.ExceptHandler) -> Effect:
        """Return at least what the rules will find that it catches an outage."""
        types = [handler.type] if handler.type else []
        for each in types:
            types += getattr(each, "elts", None) or (
                [each.left, each.right] if type(each) is ast.BinOp else []
            )
        named = [spell(each) for each in types if not isinstance(each, ast.Tuple | ast.BinOp)]
        kinds = [caught(self.resolver, self.function, name) for name in named]
        worst = max(kinds, default=Caught.ANYTHING)
        if worst in (Caught.ANSWER, Caught.OPERATIONAL):
            return Effect.CERTAIN if worst is Caught.OPERATIONAL else Effect.NONE
        least = {Caught.ANYTHING: Effect.UNKNOWN, Caught.SPECIFIC: Effect.POSSIBLE}
        found = Effect.NONE
        for effect in self._effects(node.body):
            if effect >= Effect.LIKELY:
                return effect if worst is Caught.ANYTHING else Effect.POSSIBLE
            if effect >= least.get(worst, Effect.LIKELY):
                found = Effect.POSSIBLE
        return found

    def _effects(self, block: Sequence[ast.stmt]) -> Iterator[Effect]:
        awaited = {node.value for node in self.nodes.within(block, ast.Await)}
        for call in self.nodes.within(block, ast.Call):
            reference = spell(call.func)
            names = [reference, *self.resolver.external_names(self.function, reference)]
            if may_be_request(call) or any(has_word(last_name(n), DECODERS) for n in names):
                yield Effect.LIKELY
            yield self.effects.of_call(
                self.function, reference, awaited=call in awaited, has_keywords=bool(call.keywords)
            )


def _shows(value: ast.expr | None, exception: str | None) -> bool:
    """Whether the returned value plainly holds the exception."""
    match value:
        case ast.Name(id=name):
            return name == exception
        case ast.JoinedStr(values=parts) | ast.Dict(values=parts):
            return any(_shows(part, exception) for part in parts)
        case ast.FormattedValue(value=inner):
            return _shows(inner, exception)
        case ast.Call(args=[inner, *_]) if last_name(spell(value.func)) in ("str", "dumps"):
            return _shows(inner, exception)
    return False
