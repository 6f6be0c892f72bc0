"""The nodes of one function, sorted by class so that no question needs another walk."""

import ast
from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from emptyhanded.lint.index.references import spell
from emptyhanded.lint.words import MUTATORS

_LINE = attrgetter("lineno")
JUMPS = (ast.Break, ast.Continue)
YIELDS = (ast.Yield, ast.YieldFrom)


class Nodes(defaultdict[type, list[Any]]):
    """Each list goes from the top down. Bare names and nested functions' nodes are left out."""

    def __init__(self, body: Sequence[ast.stmt] = ()) -> None:
        super().__init__(list)
        self.body = body

    def of(self, *kinds: type) -> list[Any]:
        return [node for kind in kinds for node in self.get(kind, ())]

    def within(self, block: Sequence[ast.stmt], *kinds: type) -> list[Any]:
        """Return the nodes of these classes that start on the block's lines."""
        if not block:
            return []
        first, last = block[0].lineno, block[-1].end_lineno or 0
        return [
            node
            for nodes in filter(None, map(self.get, kinds))
            for node in nodes[bisect_left(nodes, first, key=_LINE) : bisect(nodes, last, key=_LINE)]
        ]

    def if_testing(self, line: int) -> ast.If | None:
        """Return the `if` whose test is on this line."""
        found: list[Any] = self[ast.If]
        after = bisect(found, line, key=_LINE)
        return found[after - 1] if after and line <= found[after - 1].test.end_lineno else None

    def loops_around(self, line: int) -> list[ast.stmt]:
        loops = self.of(ast.For, ast.AsyncFor, ast.While)
        return [loop for loop in loops if loop.lineno <= line <= loop.end_lineno]

    def written(self, block: Sequence[ast.stmt]) -> set[str]:
        """Return the variables that the block may set or add to, and the objects that hold them."""
        targets = [target for node in self.within(block, ast.Assign) for target in node.targets]
        others = self.within(block, ast.AnnAssign, ast.AugAssign, ast.NamedExpr)
        targets += [node.target for node in others]
        for call in self.within(block, ast.Call):
            if type(call.func) is ast.Attribute and call.func.attr in MUTATORS:
                targets.append(call.func.value)
        found: set[str] = set()
        for target in targets:
            targets += getattr(target, "elts", ())
            steps = spell(target).split(".")
            found.update(".".join(steps[:end]) for end in range(1, len(steps) + 1))
        return found
