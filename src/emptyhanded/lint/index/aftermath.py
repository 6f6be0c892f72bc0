"""The screen's reading of what follows a failure: can it reach an empty result?"""

import ast
from typing import Any, NamedTuple

from emptyhanded.lint.index.blanks import Blanks
from emptyhanded.lint.index.nodes import JUMPS, Nodes
from emptyhanded.lint.index.references import called_name
from emptyhanded.lint.index.routes import (
    LOOPS,
    TRIES,
    WITHS,
    YIELDED,
    Block,
    filled_before,
    filled_by,
    route_to,
)
from emptyhanded.lint.index.summary import Function
from emptyhanded.lint.words import COLLECTORS

Solid = frozenset[str]  # The variables that cannot be empty at some point.


class Lapse(NamedTuple):
    """A statement at which a failure may be let go."""

    line: int
    instead: Block | None = None  # What then runs in its place, if not the statement itself.
    is_test: bool = False  # Of a reply, which failed somewhere above.
    needs_test: bool = False  # It counts only if a `return` beneath an `if` answers it.
    is_doubtful: bool = False  # It may be no outage, so only an empty result counts.


def may_end_empty(function: Function, nodes: Nodes, blanks: Blanks, lapse: Lapse) -> bool:
    walk = _Walk(nodes, blanks)
    walk.follow(lapse)
    exits = [each for each in walk.exits if each.is_tested or not lapse.needs_test]
    if function.is_generator:
        return any(YIELDED not in each.solid for each in exits)
    return any(blanks.may_be_empty(each.value, each.solid) for each in exits)


def solid_at(line: int, since: int, nodes: Nodes, blanks: Blanks) -> Solid:
    """Return the collections that were filled above the line. `since` is where a failure began."""
    return frozenset(
        name
        for name, start in filled_before(route_to(line, nodes.body), since).items()
        if all(
            _is_plain(value) and not start <= value.lineno <= line
            for value in blanks.assigned.get(name, ())
        )
    )


class _Exit(NamedTuple):
    value: ast.expr | None
    solid: Solid
    is_tested: bool


class _Walk:
    """Goes as the rules do: on from the failure, once, and into no other handler.

    Each method returns what is solid afterwards, or None if no path gets there.
    """

    def __init__(self, nodes: Nodes, blanks: Blanks) -> None:
        self.exits: list[_Exit] = []
        self._nodes = nodes
        self._blanks = blanks
        self._jumps: list[Solid] = []
        self._reassigned = {node.target.id for node in nodes[ast.NamedExpr]}

    def follow(self, lapse: Lapse) -> None:
        route = route_to(lapse.line, self._nodes.body)
        since = 0 if lapse.is_test else lapse.line
        solid: Solid | None = solid_at(lapse.line, since, self._nodes, self._blanks)
        first = [route[-1].statement] if lapse.instead is None else lapse.instead
        solid = self._run(first, solid, is_tested=lapse.is_test and first is lapse.instead)
        for step in reversed(route):
            owner = step.statement
            if step is not route[-1] and type(owner) in LOOPS:
                solid = self._leave_loop(owner, solid, is_tested=False)
            elif type(owner) in TRIES:
                for block in (owner.orelse, owner.finalbody):  # The route may have come past them.
                    solid = _merged(solid, self._run(block, solid))
            solid = self._run(step.block[step.position + 1 :], solid)
        if solid is not None:
            self.exits.append(_Exit(None, solid, is_tested=False))

    def _run(self, block: Block, solid: Solid | None, *, is_tested: bool = False) -> Solid | None:
        for node in block:
            if solid is not None:
                solid = self._statement(node, solid - self._reassigned, is_tested=is_tested)
        return solid

    def _statement(self, node: Any, solid: Solid, *, is_tested: bool) -> Solid | None:
        kind = type(node)
        if kind is ast.Assign or kind is ast.AnnAssign:
            return self._assign(node, solid)
        if kind is ast.If:
            return _merged(*(self._run(b, solid, is_tested=True) for b in (node.body, node.orelse)))
        if kind is ast.Match:
            return _merged(solid, *(self._run(c.body, solid, is_tested=True) for c in node.cases))
        if kind in LOOPS:
            solid -= _names_in(getattr(node, "target", None))
            ended = self._run(node.body, solid, is_tested=is_tested)
            return self._leave_loop(node, _merged(solid, ended), is_tested=is_tested)
        if kind in TRIES:
            whole = [*node.body, *node.orelse, *node.finalbody]
            return self._run(whole, solid, is_tested=is_tested)
        if kind in WITHS:
            names = {name for item in node.items for name in _names_in(item.optional_vars)}
            return self._run(node.body, solid - names, is_tested=is_tested)
        if kind is ast.Return:
            self.exits.append(_Exit(node.value, solid, is_tested))
        elif kind in JUMPS:
            self._jumps.append(solid)
        elif kind is not ast.Raise:
            return solid.union(filled_by(node))
        return None

    def _assign(self, node: ast.Assign | ast.AnnAssign, solid: Solid) -> Solid:
        is_solid = node.value is not None and not self._blanks.may_be_empty(node.value, solid)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            if type(target) is ast.Name and is_solid:
                solid |= {target.id}
            elif type(target) is not ast.Subscript:
                solid -= _names_in(target)
        return solid

    def _leave_loop(self, loop: Any, solid: Solid | None, *, is_tested: bool) -> Solid | None:
        solid = _merged(solid, *self._jumps)
        return _merged(solid, self._run(loop.orelse, solid, is_tested=is_tested))


def _is_plain(value: ast.expr) -> bool:
    """False of what may be a result object, which can be added to and still hold only defaults."""
    if type(value) is ast.Call:
        return called_name(value) in COLLECTORS or called_name(value) == "defaultdict"
    return isinstance(value, ast.List | ast.Set | ast.Dict | ast.ListComp | ast.Constant)


def _merged(*paths: Solid | None) -> Solid | None:
    alive = [each for each in paths if each is not None]
    return frozenset.intersection(*alive) if alive else None


def _names_in(target: ast.expr | None) -> set[str]:
    return {node.id for node in ast.walk(target) if type(node) is ast.Name} if target else set()
