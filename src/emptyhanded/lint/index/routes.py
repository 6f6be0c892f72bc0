"""The screen's reading of order: the way down to a line, and what has been filled before it."""

import ast
from bisect import bisect
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from emptyhanded.lint.index.effects import is_logging
from emptyhanded.lint.index.references import spell
from emptyhanded.lint.words import MUTATORS, SPREADING

YIELDED = "<yielded>"  # A generator's items are tracked as one more list.
LOOPS = (ast.For, ast.AsyncFor, ast.While)
WITHS = (ast.With, ast.AsyncWith)
TRIES = (ast.Try, getattr(ast, "TryStar", ast.Try))

Block = Sequence[ast.stmt]
_LINE = attrgetter("lineno")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_WAYS_OUT = (ast.Return, ast.Raise, ast.Break, ast.Continue, ast.Assert, ast.Match)


class Step(NamedTuple):
    """One of the blocks around a line, and the position in it of the statement that holds it."""

    block: Block
    position: int

    @property
    def statement(self) -> Any:
        return self.block[self.position]


def route_to(line: int, body: Block) -> list[Step]:
    """Return the way down to the line. Of statements that share it, this takes the first."""
    route: list[Step] = []
    block: Block | None = body
    while block:
        position = max(bisect(block, line, key=_LINE) - 1, 0)
        while position and (block[position - 1].end_lineno or 0) >= line:
            position -= 1
        route.append(Step(block, position))
        inner = _blocks_of(block[position]) if block[position].lineno < line else []
        block = next((b for b in inner if b[0].lineno <= line <= (b[-1].end_lineno or 0)), None)
    return route


def _blocks_of(node: Any) -> list[Block]:
    if type(node) in _DEFINITIONS or not (hasattr(node, "body") or type(node) is ast.Match):
        return []
    parts = [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    own = [getattr(node, name, []) for name in ("body", "orelse", "finalbody")]
    return [block for block in (*own, *(part.body for part in parts)) if block]


def filled_before(route: Sequence[Step], since: int) -> dict[str, int]:
    """Return the collections that the rules take to hold something by now, and from which line.

    From line `since` on, the failure may steer the walk round a branch or a loop.
    """
    found: dict[str, int] = {}
    for depth, (block, position) in enumerate(route, 1):
        for node in block[:position]:
            if (node.end_lineno or 0) < since or not hasattr(node, "body"):
                found.update(dict.fromkeys(filled_by(node), node.lineno))
        owner = block[position]
        if isinstance(owner, LOOPS) and depth < len(route) and route[depth].block is owner.body:
            found.update(dict.fromkeys(_grown_in(owner.body), owner.lineno))
    return found


def filled_by(node: Any) -> list[str]:
    """The rules merge all paths, so one that fills it and goes on is enough."""
    kind = type(node)
    if kind in LOOPS:
        return list(_grown_in(node.body)) if _goes_on(node.body) else []
    if kind is ast.If:
        blocks = [node.body, node.orelse]
    elif kind in (*WITHS, *TRIES):
        blocks = [[*node.body, *getattr(node, "orelse", ())]]
    else:
        name, is_spread = _growth(node)
        return [name] if name and not is_spread else []
    filled = [([name for each in block for name in filled_by(each)], block) for block in blocks]
    return [name for names, block in filled if names and _goes_on(block) for name in names]


def _grown_in(block: Block) -> Iterator[str]:
    pending = list(block)
    for node in pending:
        pending += [each for inner in _blocks_of(node) for each in inner]
        if name := _growth(node)[0]:
            yield name


def _growth(node: Any) -> tuple[str, bool]:
    """Return the variable that a statement adds to, and whether that may add nothing."""
    kind, value = type(node), getattr(node, "value", None)
    if type(value) is ast.Yield or type(value) is ast.YieldFrom:
        return YIELDED, type(value) is ast.YieldFrom
    if kind is ast.Expr and type(value) is ast.Call and type(value.func) is ast.Attribute:
        method, owner = value.func.attr, value.func.value
        if method in MUTATORS and type(owner) is ast.Name:
            return owner.id, method in SPREADING or not value.args or is_logging(spell(value.func))
    elif kind is ast.AugAssign or kind is ast.Assign:
        target = node.target if kind is ast.AugAssign else node.targets[0]
        if type(target) is ast.Subscript:
            return getattr(target.value, "id", ""), True
        if kind is ast.AugAssign:
            return getattr(target, "id", ""), True
    return "", False


def _goes_on(block: Block) -> bool:
    """True only where it is plain that some path runs off the block's end."""
    node: Any
    for node in block:
        kind = type(node)
        if kind is ast.If:
            goes_on = _goes_on(node.body) or _goes_on(node.orelse)
        elif kind in LOOPS:
            goes_on = not node.orelse and type(getattr(node, "test", None)) is not ast.Constant
        elif kind in (*WITHS, *TRIES):
            goes_on = all(_goes_on(getattr(node, n, ())) for n in ("body", "orelse", "finalbody"))
        else:
            goes_on = kind not in _WAYS_OUT
        if not goes_on:
            return False
    if not block or type(last := block[-1]) is not ast.Expr or _growth(last)[0]:
        return True
    called = spell(last.value)  # It may never return.
    return not called.endswith("()") or is_logging(called)
